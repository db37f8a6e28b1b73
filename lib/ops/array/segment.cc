// The segment reductions that are told how many segments there are.
#include "lib/ops/array/segment.h"

#include <limits>

#include "lib/ops/array/indexing.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void ReduceUnsorted(OpContext& op, Combiner combiner) {
  const Value data = op.input(0);
  const int64_t count = op.constant(2).OfRank(0).Int();
  Require(count >= 0, "num_segments is ", count, "; expected at least 0");
  if (!data.is_empty()) {
    CheckWithin(op, 1, absl::StrCat("a segment id is not less than ", count), -kInfinity,
                static_cast<double>(count - 1));
  }
  const double initial = combiner == Combiner::kMax   ? -LargestFinite(data.dtype())
                         : combiner == Combiner::kMin ? LargestFinite(data.dtype())
                         : combiner == Combiner::kMul ? 1
                                                      : 0;
  op.Return(ReduceSegments(data, op.input(1), count, combiner, initial));
}

}  // namespace

Value ReduceSegments(Value data, Value ids, int64_t count, Combiner combiner, double initial) {
  Require(ids.rank() <= data.rank() && data.shape().first(ids.rank()) == ids.shape(),
          "segment_ids has shape ", ids.shape(), "; expected the start of that of data, ",
          data.shape());
  if (!kIndexTypes.Contains(ids.dtype())) ids = Convert(ids, DType::kI32);
  const Value rows = AsRows(Widen(data), ids.rank());
  const Value start = data.builder().Constant({rows.dtype(), {count, rows.size(1)}}, initial);
  return Reshape(ScatterAlongAxis(start, Reshape(ids, {rows.size(0), 1}), rows, 0, combiner),
                 Join({{count}, data.shape().subspan(ids.rank())}));
}

Value SegmentSizes(Value ids, int64_t count, int rank) {
  const Value ones = ids.builder().Constant(
      {IndexTypeFor(ids.size(0)), Join({ids.shape(), Dims(rank - 1, 1)})}, 1);
  return ReduceSegments(ones, ids, count, Combiner::kAdd, 0);
}

Value TakeRows(Value data, Value indices) {
  const Value column = Reshape(indices, Join({indices.shape(), Dims(data.rank() - 1, 1)}));
  return TakeAlongAxis(data, Broadcast(column, Join({indices.shape(), data.shape().subspan(1)})),
                       0);
}

void UnsortedSegmentShape(ShapeContext& op) {
  if (!op.shape(1).has_rank) return;
  op.Return(Concatenated({OfSizes({op.Int(2)}), Subshape(op.shape(0), *op.rank(1))}));
}

void DefineSegmentOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, Combiner combiner,
                          DTypeSet id_dtypes = kIndexTypes) {
    registry.Define(name)
        .Type("T", SegmentTypes(combiner))
        .Lacks("T", kQuantizedTypes)
        .Type("Tindices", id_dtypes)
        .Type("Tnumsegments", kIndexTypes, DType::kI32)
        .Input("data: T")
        .Input("segment_ids: Tindices")
        .ConstantInput("num_segments: Tnumsegments")
        .Output("output: T")
        .Shapes(UnsortedSegmentShape)
        .Expand([combiner](OpContext& op) { ReduceUnsorted(op, combiner); });
  };
  define("UnsortedSegmentSum", Combiner::kAdd, kIndexTypes | DType::kI16);
  define("UnsortedSegmentProd", Combiner::kMul);
  define("UnsortedSegmentMax", Combiner::kMax);
  define("UnsortedSegmentMin", Combiner::kMin);
}

}  // namespace keen::ops
