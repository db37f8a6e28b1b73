// Ops that pick elements, and give as many results as they find.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/data/flag_bits.h"
#include "lib/host_ops/families.h"
#include "lib/ops/families.h"
#include "lib/support/elements.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

// The slices of `x` at `indices` along `axis`. The Gather op would need a plan for each count.
HostTensor Take(const HostCall& call, const HostTensor& x, int axis, DimSpan indices) {
  const int64_t count = std::ssize(indices);
  Dims shape = x.type.shape;
  const int64_t size = std::exchange(shape[axis], count);
  HostTensor result = Allocate(x.type.dtype, shape);
  const int64_t elements = ElementCount(shape);
  if (elements == 0) return result;
  const int64_t run = ElementCount(DimSpan(shape).subspan(axis + 1));
  const auto copy_runs = [&](auto copy) {
    const double cost = 4.0 + run;
    const int threads = ThreadsFor(call, cost * elements / run);
    ParallelFor(elements / run, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int) {
      for (int64_t block = begin / count; begin < end; ++block) {
        for (const int64_t stop = std::min(end, (block + 1) * count); begin < stop; ++begin)
          copy(block * size + indices[begin - block * count], begin);
      }
    });
  };
  if (run == 1 && kMachineTypes.Contains(x.type.dtype)) {
    VisitMachineType(x.type.dtype, [&]<typename T>(T) {
      copy_runs([source = x.data<T>(), target = result.data<T>()](int64_t from, int64_t to) {
        target[to] = source[from];
      });
    });
  } else {
    copy_runs(
        [&](int64_t from, int64_t to) { CopyElements(x, from * run, run, result, to * run); });
  }
  return result;
}

// Gives elements codes that are equal where the elements are. No NaN equals another.
class Encoder {
 public:
  // A vector of u64. The strings of `x` must outlive the encoder.
  HostTensor Encode(const HostTensor& x) {
    const int64_t count = x.type.element_count();
    HostTensor result = Allocate(DType::kU64, {count});
    auto* codes = result.data<uint64_t>();
    if (x.type.dtype == DType::kString) {
      for (int64_t i = 0; i < count; ++i)
        codes[i] = strings_.try_emplace(StringAt(x, i), strings_.size()).first->second;
      return result;
    }
    VisitMachineType(x.type.dtype, [&]<typename T>(T) {
      std::transform(x.data<T>(), x.data<T>() + count, codes, [&](T element) {
        if constexpr (std::is_floating_point_v<Arithmetic<T>>) {
          const double value = ConvertScalar<double>(element) + 0.0;
          return std::isnan(value) ? next_nan_++ : std::bit_cast<uint64_t>(value);
        } else {
          return ConvertScalar<uint64_t>(element);
        }
      });
    });
    return result;
  }

 private:
  absl::flat_hash_map<absl::string_view, uint64_t> strings_;
  uint64_t next_nan_ = std::bit_cast<uint64_t>(std::numeric_limits<double>::quiet_NaN());
};

absl::Span<const uint64_t> Codes(const HostTensor& encoded) {
  return {encoded.data<uint64_t>(), static_cast<size_t>(encoded.type.element_count())};
}

// The codes of each slice along `axis`, one slice after another.
HostTensor EncodeSlices(const HostTensor& x, int axis) {
  HostTensor codes = Encoder().Encode(x);
  const int64_t count = x.type.element_count();
  if (axis == 0 || count == 0) return codes;
  const int64_t run = RowMajorStrides(x.type.shape)[axis];
  const int64_t block = run * x.type.shape[axis];
  HostTensor slices = Allocate(DType::kU64, {count});
  auto* next = slices.data<uint64_t>();
  for (int64_t slice = 0; slice < block; slice += run) {
    for (int64_t start = slice; start < count; start += block)
      next = std::copy_n(codes.data<uint64_t>() + start, run, next);
  }
  return slices;
}

// Numbers the distinct slices in the order in which they appear, and writes each slice's number to
// `indices`. Returns where each first appears.
std::vector<int64_t> NumberSlices(absl::Span<const uint64_t> codes, const HostTensor& indices) {
  constexpr int64_t kMostSlotsPerElement = 8;
  const int64_t size = indices.type.element_count();
  std::vector<int64_t> firsts;
  // A slot holds one more than its slice's number, or 0.
  const auto number_by = [&](auto slot_of) {
    for (int64_t i = 0; i < size; ++i) {
      auto& slot = slot_of(i);
      if (slot == 0) {
        firsts.push_back(i);
        slot = firsts.size();
      }
      SetIndex(indices, i, slot - 1);
    }
    return std::move(firsts);
  };
  if (size == 0) return firsts;
  if (const size_t length = codes.size() / size; length != 1) {
    absl::flat_hash_map<absl::Span<const uint64_t>, int64_t> slots;
    return number_by([&](int64_t i) -> auto& { return slots[codes.subspan(i * length, length)]; });
  }
  // Codes in a narrow range, as ids and strings have, need no hashing.
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  for (const uint64_t code : codes) {
    lowest = std::min(lowest, static_cast<int64_t>(code));
    highest = std::max(highest, static_cast<int64_t>(code));
  }
  if (const uint64_t span = static_cast<uint64_t>(highest) - lowest;
      span < kMostSlotsPerElement * size && size <= INT32_MAX) {
    const HostTensor table = Zeros(DType::kI32, {static_cast<int64_t>(span) + 1});
    auto* slots = table.data<int32_t>();
    return number_by([&](int64_t i) -> auto& { return slots[codes[i] - lowest]; });
  }
  absl::flat_hash_map<uint64_t, int64_t> slots;
  return number_by([&](int64_t i) -> auto& { return slots[codes[i]]; });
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
  const std::vector<int64_t> firsts = NumberSlices(Codes(EncodeSlices(x, axis)), indices);
  call.Return(Take(call, x, axis, firsts));
  call.Return(indices);
  if (call.signature.output_dtypes.size() == 2) return;
  std::vector<int64_t> counts(firsts.size());
  for (int64_t i = 0; i < size; ++i)
    ++counts[index_type == DType::kI32 ? indices.data<int32_t>()[i] : indices.data<int64_t>()[i]];
  call.Return(IntegerVector(index_type, counts));
}

void ListDiff(HostCall& call) {
  const HostTensor x = Input(call, 0, 1, 1);
  const HostTensor y = Input(call, 1, 1, 1);
  const DType index_type = call.signature.output_dtypes[1];
  RequireCountFits(x.type.shape[0], index_type);
  Encoder encoder;
  const HostTensor unwanted = encoder.Encode(y);
  const HostTensor codes = encoder.Encode(x);
  const absl::flat_hash_set<uint64_t> removed(Codes(unwanted).begin(), Codes(unwanted).end());
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < x.type.shape[0]; ++i) {
    if (!removed.contains(codes.data<uint64_t>()[i])) kept.push_back(i);
  }
  call.Return(Take(call, x, 0, kept));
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
  for (const std::vector<int64_t>& rows : members) call.Return(Take(call, data, 0, rows));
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

// Writes the coordinates in `shape` of each bit that is set in words [begin, end). `kRank` is the
// shape's, or 0 for any.
template <int kRank>
void WriteCoordinates(const uint64_t* words, int64_t begin, int64_t end, DimSpan shape,
                      int64_t* out) {
  const size_t last = (kRank == 0 ? shape.size() : kRank) - 1;
  const int64_t width = shape[last];
  std::array<int64_t, kRank == 0 ? kMaxRank : kRank> row{};
  int64_t row_start = 0;
  for (int64_t word = begin; word < end; ++word) {
    for (uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
      const int64_t position = word * kFlagsPerWord + std::countr_zero(bits);
      if (position - row_start >= width) {
        int64_t rest = position / width;
        row_start = rest * width;
        for (size_t axis = last; axis-- > 1; rest /= shape[axis]) row[axis] = rest % shape[axis];
        row[0] = rest;
      }
      out = std::copy_n(row.begin(), last, out);
      *out++ = position - row_start;
    }
  }
}

// The flags are read only once, since a client may be writing to them.
HostTensor CoordinatesOfFlags(const HostCall& call, const HostTensor& flags) {
  constexpr int64_t kWordsPerTask = 256;
  const int64_t count = flags.type.element_count();
  const int64_t word_count = CeilDiv(count, kFlagsPerWord);
  const int64_t tasks = CeilDiv(word_count, kWordsPerTask);
  const auto for_each_task = [&](auto run) {
    ParallelFor(tasks, 1, ThreadsFor(call, count, tasks), [&](int64_t begin, int64_t end, int) {
      for (int64_t task = begin; task < end; ++task)
        run(task, task * kWordsPerTask, std::min((task + 1) * kWordsPerTask, word_count));
    });
  };
  const HostTensor bits = Allocate(DType::kU64, {word_count});
  auto* words = bits.data<uint64_t>();
  std::vector<int64_t> starts(tasks + 1);
  for_each_task([&](int64_t task, int64_t begin, int64_t end) {
    int64_t found = 0;
    for (int64_t word = begin; word < end; ++word) {
      const int64_t first = word * kFlagsPerWord;
      words[word] = FlagBits(flags.data<uint8_t>() + first, count - first);
      found += std::popcount(words[word]);
    }
    starts[task + 1] = found;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const int rank = flags.type.rank();
  HostTensor result = Allocate(DType::kI64, {starts.back(), rank});
  if (rank == 0) return result;
  constexpr std::array kWriters = {WriteCoordinates<0>, WriteCoordinates<1>, WriteCoordinates<2>,
                                   WriteCoordinates<3>, WriteCoordinates<4>};
  const auto write = kWriters[rank < kWriters.size() ? rank : 0];
  for_each_task([&](int64_t task, int64_t begin, int64_t end) {
    write(words, begin, end, flags.type.shape, result.data<int64_t>() + starts[task] * rank);
  });
  return result;
}

void Where(HostCall& call) {
  const Tensor& input = *call.inputs[0];
  Tensor mask = input;
  if (input.type.dtype != DType::kBool) {
    const Tensor zero = Tensor::FromHost(Zeros(input.type.dtype, {}), call.device);
    mask = Unwrap(call.Apply("NotEqual", {&input, &zero}));
  }
  call.Return(CoordinatesOfFlags(call, Unwrap(mask.Evaluate())));
}

// Without an axis, or with an empty one, the input is a vector.
void UniqueShapes(ShapeContext& op) {
  const bool has_axis = op.inputs().size() > 1 && !op.size(1, 0).Is(0);
  const PartialShape x = has_axis ? op.shape(0) : Unwrap(Merge(op.shape(0), OfRank(1)));
  const Size axis = x.sizes.size() == 1 ? 0 : op.Int(1);
  op.Return(axis.is_known() ? WithSize(x, *axis, {}) : OfRank(RankOf(x)));
  op.Return(OfSizes({SizeAt(x, axis.value_or(kMaxRank))}));
  op.ReturnAll(OfRank(1));
}

// Graphs use it on lists of axes, for those that a reduction leaves.
void ListDiffValues(ShapeContext& op) {
  const std::optional<Dims> x = op.Ints(0);
  const std::optional<Dims> y = op.Ints(1);
  if (!x || !y || std::max(x->size(), y->size()) > kMaxRank ||
      !kIndexTypes.Contains(op.input(0).dtype))
    return;
  std::vector<Size> kept;
  std::vector<Size> positions;
  for (int64_t i = 0; i < x->size(); ++i) {
    if (std::ranges::count(*y, (*x)[i]) != 0) continue;
    kept.emplace_back((*x)[i]);
    positions.emplace_back(i);
  }
  op.outputs()[0] = ValueInfo::Of(op.outputs()[0].dtype, {std::ssize(kept)}, kept);
  op.outputs()[1] = ValueInfo::Of(op.outputs()[1].dtype, {std::ssize(kept)}, positions);
}

void DynamicPartitionShapes(ShapeContext& op) {
  if (op.shape(1).has_rank)
    op.ReturnAll(Concatenated({OfRank(1), Subshape(op.shape(0), *op.rank(1))}));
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
    op.Shapes(UniqueShapes).RunOnHost(Checked(Unique));
  }
  registry.Define("ListDiff")
      .Type("T")
      .Lacks("T", DTypeSet::All() - kRealTypes - DType::kString)
      .Type("out_idx", kIndexTypes, DType::kI32)
      .Input("x: T")
      .Input("y: T")
      .Output("out: T [?]")
      .Output("idx: out_idx [?]")
      .Shapes(ListDiffValues)
      .RunOnHost(Checked(ListDiff));
  registry.Define("DynamicPartition")
      .Count("num_partitions", 1)
      .Type("T")
      .Lacks("T", ops::kHandleTypes)
      .Input("data: T")
      .Input("partitions: i32")
      .Output("outputs: num_partitions * T")
      .Shapes(DynamicPartitionShapes)
      .HostGradient(CheckedGradient(DynamicPartitionGradient))
      .RunOnHost(Checked(DynamicPartition));
  registry.Define("Where")
      .Type("T", kNumberTypes | ops::kQuantizedTypes | DType::kBool, DType::kBool)
      .Lacks("T", ops::kQuantizedTypes)
      .Input("input: T")
      .Output("index: i64 [?, rank(input)]")
      .NoGradient()
      .RunOnHost(Checked(Where));
}

}  // namespace keen
