// The ops whose number of rows follows from their largest index. Only that is found on the host;
// the rest is compiled, with the indices as arguments.
#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "lib/host_ops/families.h"
#include "lib/ops/array/indexing.h"
#include "lib/ops/array/segment.h"
#include "lib/ops/value_checks.h"
#include "lib/runtime/eager/call.h"
#include "lib/runtime/eager/inner_op.h"

namespace keen {
namespace {

using namespace ops;

using Measure = absl::StatusOr<int64_t> (*)(const CompositeCall&);
using SizedExpander = std::function<void(OpContext&, int64_t rows)>;

// Calls an inner op that takes the number of rows as one more, constant input. A tape follows it.
std::function<absl::Status(CompositeCall&)> Sized(Measure measure, SizedExpander expand) {
  const auto inner = std::make_shared<InnerOp>([expand = std::move(expand)](OpDef& op) {
    const int argument = static_cast<int>(op.inputs.size());
    op.inputs.push_back({.name = "rows", .dtype = DType::kI64, .is_constant = true});
    op.expand = [expand, argument](OpContext& call) {
      expand(call, call.constant(argument).Int());
    };
  });
  return [inner, measure](CompositeCall& call) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const int64_t rows, measure(call));
    KEEN_ASSIGN_OR_RETURN(HostTensor size,
                          HostTensor::FromValues<int64_t>({DType::kI64, {}}, {rows}));
    Handles inputs(call.inputs.begin(), call.inputs.end());
    inputs.push_back(HandleFromHost(std::move(size)));
    const OpRef op = BuiltinRef(inner->Of(*call.signature.op));
    return inner->Unnamed(Call(call.site, {op, call.signature.attrs, inputs}, call.outputs));
  };
}

template <typename Id>
absl::StatusOr<int64_t> CountSegments(const HostTensor& tensor) {
  const absl::Span<const Id> ids(tensor.data<Id>(), tensor.type.element_count());
  if (ids.empty()) return 0;
  if (const auto fall = std::ranges::is_sorted_until(ids); fall != ids.end()) {
    return InvalidArgument("segment_ids[", fall - ids.begin(), "] is ", *fall, ", after ", fall[-1],
                           "; expected sorted ids");
  }
  if (ids.front() < 0 || ids.back() == std::numeric_limits<Id>::max()) {
    return InvalidArgument("segment_ids are from ", ids.front(), " to ", ids.back(),
                           "; expected 0 to ", std::numeric_limits<Id>::max() - 1);
  }
  return int64_t{ids.back()} + 1;
}

// The ids are the last input.
absl::StatusOr<int64_t> MeasureSegments(const CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const HostTensor ids, call.inputs.back()->Evaluate());
  return ids.type.dtype == DType::kI32 ? CountSegments<int32_t>(ids) : CountSegments<int64_t>(ids);
}

// Rows of data, and the segment of each.
struct Segments {
  Value Reduce(Combiner combiner, double initial) const {
    return ReduceSegments(data, ids, count, combiner, initial);
  }

  // The number of rows in each, shaped to broadcast with a reduction.
  Value Sizes() const {
    const Value ones = data.builder().Constant(
        {IndexTypeFor(ids.size(0)), Join({ids.shape(), Dims(data.rank() - 1, 1)})}, 1);
    return ReduceSegments(ones, ids, count, Combiner::kAdd, 0);
  }

  Value data;
  Value ids;
  int64_t count;
};

using Reduction = Value (*)(const Segments&);

Value SumOf(const Segments& segments) { return segments.Reduce(Combiner::kAdd, 0); }
Value ProductOf(const Segments& segments) { return segments.Reduce(Combiner::kMul, 1); }

Value MeanOf(const Segments& segments) {
  Value sum = SumOf(segments);
  // A size may not fit in a narrow integer.
  if (IsInteger(sum.dtype())) sum = Convert(sum, IsSigned(sum.dtype()) ? DType::kI64 : DType::kU64);
  return sum / Convert(Maximum(segments.Sizes(), 1), sum.dtype());
}

Value SumOverRoot(const Segments& segments) {
  const Value sum = SumOf(segments);
  return sum / Sqrt(Convert(Maximum(segments.Sizes(), 1), sum.dtype()));
}

// An empty segment gives 0.
template <Combiner kCombiner>
Value ExtremeOf(const Segments& segments) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Value extreme =
      segments.Reduce(kCombiner, kCombiner == Combiner::kMax ? -kInfinity : kInfinity);
  return Select(Broadcast(segments.Sizes() == 0, extreme.shape()), 0, extreme);
}

void DefineDense(OpRegistry& registry, absl::string_view name, Combiner combiner,
                 Reduction reduce) {
  registry.Define(name)
      .Type("T", SegmentTypes(combiner))
      .Lacks("T", kQuantizedTypes)
      .Type("Tindices", kIndexTypes)
      .Input("data: T")
      .Input("segment_ids: Tindices")
      .Output("output: T")
      .Compose(Sized(MeasureSegments, [reduce](OpContext& op, int64_t count) {
        RequireRank("data", op.input(0).shape(), 1, kMaxRank);
        RequireRank("segment_ids", op.input(1).shape(), 1, 1);
        op.Return(reduce({op.input(0), op.input(1), count}));
      }));
}

// The rows of the data that a sparse op's indices pick.
Value PickedRows(OpContext& op) {
  const Value data = op.input(0);
  const Value indices = op.input(1);
  RequireRank("data", data.shape(), 1, kMaxRank);
  RequireRank("indices", indices.shape(), 1, 1);
  RequireSameShape(op, 2, 1);
  Require(data.size(0) > 0 || indices.is_empty(), "data ", data.shape(),
          " has no rows, so every index is out of range");
  CheckIndices(op, 1, data.size(0));
  const Value column = Reshape(indices, Join({indices.shape(), Dims(data.rank() - 1, 1)}));
  return TakeAlongAxis(data, Broadcast(column, Join({indices.shape(), data.shape().subspan(1)})),
                       0);
}

void DefineSparse(OpRegistry& registry, absl::string_view name, DTypeSet dtypes, Reduction reduce) {
  registry.Define(name)
      .Type("T", dtypes)
      .Type("Tidx", kIndexTypes, DType::kI32)
      .Type("Tsegmentids", kIndexTypes, DType::kI32)
      .Attr("sparse_gradient", false)
      .Input("data: T")
      .Input("indices: Tidx")
      .Input("segment_ids: Tsegmentids")
      .Output("output: T")
      .Compose(Sized(MeasureSegments, [reduce](OpContext& op, int64_t count) {
        op.Return(reduce({PickedRows(op), op.input(2), count}));
      }));
}

absl::StatusOr<int64_t> MeasureStitch(const CompositeCall& call) {
  int64_t rows = 0;
  for (size_t i = 0; i < call.inputs.size() / 2; ++i) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor tensor, call.inputs[i]->Evaluate());
    const absl::Span<const int32_t> indices(tensor.data<int32_t>(), tensor.type.element_count());
    if (indices.empty()) continue;
    const auto [lowest, highest] = std::ranges::minmax(indices);
    if (lowest < 0)
      return InvalidArgument("indices[", i, "] has ", lowest, "; expected no negative index");
    rows = std::max(rows, int64_t{highest} + 1);
  }
  return rows;
}

// The last slice with an index wins, and a row that has none is zero.
void Stitch(OpContext& op, int64_t rows) {
  const Values indices = op.input_list(0);
  const Values data = op.input_list(1);
  const DimSpan slice = data[0].shape().subspan(std::min(indices[0].rank(), data[0].rank()));
  std::vector<Value> places;
  std::vector<Value> slices;
  for (size_t i = 0; i < data.size(); ++i) {
    RequireShape(absl::StrCat("data[", i, "]"), data[i].shape(), Join({indices[i].shape(), slice}));
    places.push_back(AsRows(indices[i], indices[i].rank()));
    slices.push_back(AsRows(data[i], indices[i].rank()));
  }
  const Value zeros = op.builder().Constant({data[0].dtype(), {rows, slices[0].size(1)}}, 0);
  const Value merged = ScatterAlongAxis(zeros, Concatenate(places, 0), Concatenate(slices, 0), 0,
                                        Combiner::kReplace);
  op.Return(Reshape(merged, Join({{rows}, slice})));
}

}  // namespace

void DefineSortedSegmentOps(OpRegistry& registry) {
  DefineDense(registry, "SegmentSum", Combiner::kAdd, SumOf);
  DefineDense(registry, "SegmentMean", Combiner::kAdd, MeanOf);
  DefineDense(registry, "SegmentProd", Combiner::kMul, ProductOf);
  DefineDense(registry, "SegmentMax", Combiner::kMax, ExtremeOf<Combiner::kMax>);
  DefineDense(registry, "SegmentMin", Combiner::kMin, ExtremeOf<Combiner::kMin>);
  DefineSparse(registry, "SparseSegmentSum", kRealTypes, SumOf);
  DefineSparse(registry, "SparseSegmentMean", kFloatTypes, MeanOf);
  DefineSparse(registry, "SparseSegmentSqrtN", kFloatTypes, SumOverRoot);
  registry.Define("DynamicStitch")
      .Count("N", 1)
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Input("indices: N * i32")
      .Input("data: N * T")
      .Output("merged: T")
      .Compose(Sized(MeasureStitch, Stitch));
}

}  // namespace keen
