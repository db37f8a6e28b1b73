// Ops that pick elements, and give as many results as they find.
#include <algorithm>
#include <bit>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/ops/families.h"
#include "lib/support/elements.h"

namespace keen {
namespace {

using namespace host_ops;

// The slices of `x` at `indices` along `axis`. The Gather op would need a plan for each count.
HostTensor Take(const HostTensor& x, int axis, DimSpan indices) {
  Dims shape = x.type.shape;
  const int64_t size = std::exchange(shape[axis], std::ssize(indices));
  HostTensor result = Allocate(x.type.dtype, shape);
  const int64_t run = ElementCount(DimSpan(shape).subspan(axis + 1));
  for (int64_t to = 0, block = 0, count = ElementCount(shape); to < count; block += size) {
    for (int64_t index : indices) {
      CopyElements(x, (block + index) * run, run, result, to);
      to += run;
    }
  }
  return result;
}

// Gives elements codes that are equal where the elements are. No NaN equals another.
class Encoder {
 public:
  // The strings of `x` must outlive the encoder.
  uint64_t Encode(const HostTensor& x, int64_t index) {
    if (x.type.dtype == DType::kString)
      return strings_.try_emplace(StringAt(x, index), strings_.size()).first->second;
    if (!IsFloat(x.type.dtype)) return x.At<uint64_t>(index);
    const double value = x.At<double>(index) + 0.0;
    return std::isnan(value) ? next_nan_++ : std::bit_cast<uint64_t>(value);
  }

 private:
  absl::flat_hash_map<absl::string_view, uint64_t> strings_;
  uint64_t next_nan_ = std::bit_cast<uint64_t>(std::numeric_limits<double>::quiet_NaN());
};

// The codes of each slice along `axis`, one slice after another.
std::vector<uint64_t> EncodeSlices(const HostTensor& x, int axis) {
  std::vector<uint64_t> codes;
  const int64_t count = x.type.element_count();
  if (count == 0) return codes;
  codes.reserve(count);
  const int64_t run = RowMajorStrides(x.type.shape)[axis];
  const int64_t block = run * x.type.shape[axis];
  Encoder encoder;
  for (int64_t slice = 0; slice < block; slice += run) {
    for (int64_t start = slice; start < count; start += block) {
      for (int64_t i = 0; i < run; ++i) codes.push_back(encoder.Encode(x, start + i));
    }
  }
  return codes;
}

int UniqueAxis(const HostCall& call) {
  const DimSpan shape = call.inputs[0]->type.shape;
  if (call.inputs.size() > 1) {
    const HostTensor axis = Input(call, 1, 1, 1);
    Require(axis.type.shape[0] <= 1, "axis has shape ", axis.type.shape, "; expected [0] or [1]");
    if (axis.type.shape[0] == 1) return ops::NormalizeAxis(axis.At<int64_t>(0), shape.size());
  }
  ops::RequireRank("x", shape, 1, 1);
  return 0;
}

void Unique(HostCall& call) {
  const int axis = UniqueAxis(call);
  const HostTensor x = Input(call, 0);
  const int64_t size = x.type.shape[axis];
  const DType index_type = call.signature.output_dtypes[1];
  RequireCountFits(size, index_type);
  const HostTensor indices = Allocate(index_type, {size});
  const std::vector<uint64_t> codes = EncodeSlices(x, axis);
  std::vector<int64_t> firsts;
  std::vector<int64_t> counts;
  const auto group_by = [&](auto key_of) {
    absl::flat_hash_map<decltype(key_of(0)), int64_t> groups;
    for (int64_t i = 0; i < size; ++i) {
      const auto [group, is_new] = groups.try_emplace(key_of(i), std::ssize(firsts));
      if (is_new) {
        firsts.push_back(i);
        counts.push_back(0);
      }
      ++counts[group->second];
      SetIndex(indices, i, group->second);
    }
  };
  if (std::ssize(codes) == size) {
    group_by([&](int64_t i) { return codes[i]; });
  } else {
    const size_t length = codes.size() / size;
    group_by([&](int64_t i) { return absl::MakeConstSpan(codes).subspan(i * length, length); });
  }
  call.Return(Take(x, axis, firsts));
  call.Return(indices);
  if (call.signature.output_dtypes.size() > 2) call.Return(IntegerVector(index_type, counts));
}

void ListDiff(HostCall& call) {
  const HostTensor x = Input(call, 0, 1, 1);
  const HostTensor y = Input(call, 1, 1, 1);
  const DType index_type = call.signature.output_dtypes[1];
  RequireCountFits(x.type.shape[0], index_type);
  Encoder encoder;
  absl::flat_hash_set<uint64_t> removed;
  for (int64_t i = 0; i < y.type.shape[0]; ++i) removed.insert(encoder.Encode(y, i));
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < x.type.shape[0]; ++i) {
    if (!removed.contains(encoder.Encode(x, i))) kept.push_back(i);
  }
  call.Return(Take(x, 0, kept));
  call.Return(IntegerVector(index_type, kept));
}

void DynamicPartition(HostCall& call) {
  HostTensor data = Input(call, 0);
  const HostTensor partitions = Input(call, 1);
  const Dims shape = data.type.shape;
  Require(partitions.type.shape == DimSpan(shape).subspan(0, partitions.type.rank()),
          "data has shape ", shape, "; expected it to start with that of partitions, ",
          partitions.type.shape);
  const int64_t count = partitions.type.element_count();
  std::vector<std::vector<int64_t>> members(call.signature.output_dtypes.size());
  for (int64_t i = 0; i < count; ++i) {
    const int32_t partition = partitions.data<int32_t>()[i];
    Require(partition >= 0 && partition < std::ssize(members), "partitions[", i, "] is ", partition,
            "; expected it in [0, ", members.size(), ")");
    members[partition].push_back(i);
  }
  data.type.shape = ops::Join({{count}, DimSpan(shape).subspan(partitions.type.rank())});
  for (const std::vector<int64_t>& rows : members) call.Return(Take(data, 0, rows));
}

// Partitions the rows' numbers, to learn where each row went.
void DynamicPartitionGradient(BackwardCall& call) {
  const GradientOps op(call);
  const Ref<Handle>& partitions = call.inputs[1];
  const Ref<Handle> count = op("Size", {partitions});
  const Ref<Handle> numbers =
      op("Reshape", {op("Range", {op.Int(0), count, op.Int(1)}), op("Shape", {partitions})});
  const auto join = [&](Handles pieces) {
    if (pieces.size() == 1) return pieces[0];
    pieces.push_back(op.Int(0));
    return op("ConcatV2", pieces);
  };
  const Ref<Handle> sources =
      join(Unwrap(CallByName(call.site, "DynamicPartition", {numbers, partitions},
                             {{"num_partitions", int64_t{std::ssize(call.outputs)}}})));
  Handles gradients;
  for (size_t i = 0; i < call.outputs.size(); ++i) gradients.push_back(op.OutputGradient(i));
  call.input_gradients[0] = op(
      "Reshape",
      {op("UnsortedSegmentSum", {join(gradients), sources, count}), op("Shape", {call.inputs[0]})});
}

void Where(HostCall& call) {
  const Tensor& input = *call.inputs[0];
  Tensor mask = input;
  if (input.type.dtype != DType::kBool) {
    const Tensor zero = Tensor::FromHost(Zeros(input.type.dtype, {}), call.device);
    mask = Unwrap(call.Apply("NotEqual", {&input, &zero}));
  }
  const HostTensor values = Unwrap(mask.Evaluate());
  const absl::Span<const uint8_t> flags(values.data<uint8_t>(), input.type.element_count());
  const int rank = input.type.rank();
  HostTensor result =
      Allocate(DType::kI64, {std::ssize(flags) - std::ranges::count(flags, 0), rank});
  auto* out = result.data<int64_t>();
  // A client may be writing to the flags, so a second pass need not find as many.
  const int64_t* end = out + result.type.element_count();
  Dims index(rank);
  for (size_t i = 0; i < flags.size() && out != end; ++i) {
    if (flags[i] != 0) out = std::ranges::copy(index, out).out;
    for (int axis = rank - 1; axis >= 0 && ++index[axis] == input.type.shape[axis]; --axis) {
      index[axis] = 0;
    }
  }
  call.Return(std::move(result));
}

}  // namespace

void DefineSelectionOps(OpRegistry& registry) {
  for (const absl::string_view name :
       {"Unique", "UniqueV2", "UniqueWithCounts", "UniqueWithCountsV2"}) {
    OpDefBuilder op = registry.Define(name);
    op.Type("T").Lacks("T", DTypeSet::All() - kMachineTypes - DType::kString).Input("x: T");
    if (absl::EndsWith(name, "V2")) op.Type("Taxis", kIndexTypes, DType::kI64).Input("axis: Taxis");
    op.Type("out_idx", kIndexTypes, DType::kI32).Output("y: T").Output("idx: out_idx");
    if (absl::StrContains(name, "Counts")) op.Output("count: out_idx");
    op.RunOnHost(Checked(Unique));
  }
  registry.Define("ListDiff")
      .Type("T")
      .Lacks("T", DTypeSet::All() - kRealTypes - DType::kString)
      .Type("out_idx", kIndexTypes, DType::kI32)
      .Input("x: T")
      .Input("y: T")
      .Output("out: T")
      .Output("idx: out_idx")
      .RunOnHost(Checked(ListDiff));
  registry.Define("DynamicPartition")
      .Count("num_partitions", 1)
      .Type("T")
      .Lacks("T", ops::kHandleTypes)
      .Input("data: T")
      .Input("partitions: i32")
      .Output("outputs: num_partitions * T")
      .HostGradient(CheckedGradient(DynamicPartitionGradient))
      .RunOnHost(Checked(DynamicPartition));
  registry.Define("Where")
      .Type("T", kNumberTypes | ops::kQuantizedTypes | DType::kBool, DType::kBool)
      .Lacks("T", ops::kQuantizedTypes)
      .Input("input: T")
      .Output("index: i64")
      .NoGradient()
      .RunOnHost(Checked(Where));
}

}  // namespace keen
