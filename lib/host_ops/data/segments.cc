// The ops whose number of rows follows from their largest index. Only that, and where segments end,
// is found on the host; the rest is compiled, with the indices as arguments.
#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/host_ops/families.h"
#include "lib/ops/array/indexing.h"
#include "lib/ops/array/segment.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/ops/value_checks.h"
#include "lib/runtime/eager/call.h"
#include "lib/runtime/eager/inner_op.h"
#include "lib/support/widest_vectors.h"

namespace keen {
namespace {

using namespace ops;

// A table has a line for each segment, with room for the rows of the longest. Reducing its lines
// can use threads and registers, where a scatter has one thread and stores each partial result.
struct Measures {
  int64_t rows = 0;                // of the result
  int64_t table_width = 0;         // 0 if a table would not pay
  std::optional<HostTensor> ends;  // for a table: 0, and then where each segment ends
};

// The same in an expansion.
struct Layout {
  int64_t rows;
  int64_t table_width;
  Value ends;
};

using Measure = absl::StatusOr<Measures> (*)(const CompositeCall&);
using SizedExpander = std::function<void(OpContext&, const Layout&)>;

// Calls an inner op that takes the measures as more inputs. A tape follows it.
std::function<absl::Status(CompositeCall&)> Sized(Measure measure, SizedExpander expand) {
  const auto inner = std::make_shared<InnerOp>([expand = std::move(expand)](OpDef& op) {
    const int argument = static_cast<int>(op.inputs.size());
    op.inputs.push_back({.name = "sizes", .dtype = DType::kI64, .is_constant = true});
    op.inputs.push_back({.name = "ends", .dtype = DType::kI32});
    op.expand = [expand, argument](OpContext& call) {
      const Dims sizes = call.constant(argument).Ints();
      expand(call, {sizes[0], sizes[1], call.input(argument + 1)});
    };
  });
  return [inner, measure](CompositeCall& call) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(Measures measures, measure(call));
    KEEN_ASSIGN_OR_RETURN(
        HostTensor sizes,
        HostTensor::FromValues<int64_t>({DType::kI64, {2}}, {measures.rows, measures.table_width}));
    KEEN_ASSIGN_OR_RETURN(HostTensor ends, measures.ends
                                               ? *std::move(measures.ends)
                                               : HostTensor::Allocate({DType::kI32, {0}}));
    Handles inputs(call.inputs.begin(), call.inputs.end());
    inputs.push_back(HandleFromHost(std::move(sizes)));
    inputs.push_back(HandleFromHost(std::move(ends)));
    const OpRef op = BuiltinRef(inner->Of(*call.signature.op));
    return inner->Unnamed(Call(call.site, {op, call.signature.attrs, inputs}, call.outputs));
  };
}

// A table pays for many wide rows, unless most of it is empty.
template <typename Id>
absl::StatusOr<Measures> WithTable(absl::Span<const Id> ids, int64_t count, int64_t row_size) {
  constexpr int64_t kLeastRows = 1024;
  constexpr int64_t kLeastRowSize = 16;
  constexpr int64_t kMostCellsPerRow = 3;
  constexpr int64_t kWidthStep = 4;  // so that like batches share their code
  const int64_t rows = std::ssize(ids);
  if (rows < kLeastRows || rows > INT32_MAX / kMostCellsPerRow || row_size < kLeastRowSize ||
      count > rows)
    return Measures{count};
  KEEN_ASSIGN_OR_RETURN(HostTensor tensor, HostTensor::Allocate({DType::kI32, {count + 1}}));
  auto* ends = tensor.data<int32_t>();
  std::fill_n(ends, count + 1, 0);
  // A client may have written to the ids since they were checked.
  for (int32_t row = 0; row < rows; ++row)
    ends[1 + std::min<uint64_t>(ids[row], count - 1)] = row + 1;
  int32_t longest = 0;
  for (int64_t i = 1; i <= count; ++i) {
    ends[i] = std::max(ends[i], ends[i - 1]);
    longest = std::max(longest, ends[i] - ends[i - 1]);
  }
  const int64_t width = RoundUp(longest, kWidthStep);
  return count * width <= kMostCellsPerRow * rows ? Measures{count, width, std::move(tensor)}
                                                  : Measures{count};
}

// `given` is the number of segments, if the op is told it.
template <typename Id>
absl::StatusOr<Measures> CountSegments(const HostTensor& tensor, int64_t row_size,
                                       std::optional<int64_t> given) {
  const absl::Span<const Id> ids(tensor.data<Id>(), tensor.type.element_count());
  if (ids.empty()) return Measures{given.value_or(0)};
  // The usual pass has no early exit, so that it vectorises.
  const Id falls = WithWidestVectors([ids] {
    Id found = 0;
    for (size_t i = 1; i < ids.size(); ++i) found |= ids[i] < ids[i - 1] ? 1 : 0;
    return found;
  });
  if (const auto fall = falls != 0 ? std::ranges::is_sorted_until(ids) : ids.end();
      fall != ids.end()) {
    return InvalidArgument("segment_ids[", fall - ids.begin(), "] is ", *fall, ", after ", fall[-1],
                           "; expected sorted ids");
  }
  const Id last = ids.back();
  const int64_t limit = given.value_or(std::numeric_limits<Id>::max());
  if (ids.front() < 0 || last < 0 || last >= limit) {
    return InvalidArgument("segment_ids are from ", ids.front(), " to ", last, "; expected 0 to ",
                           limit - 1);
  }
  return WithTable(ids, given.value_or(int64_t{last} + 1), row_size);
}

// The data is the first input. The ids are the last, unless the number of segments follows them.
absl::StatusOr<Measures> MeasureSegments(const CompositeCall& call) {
  HandleSpan inputs = call.inputs;
  std::optional<int64_t> given;
  if (inputs.size() == 4) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor count, inputs.back()->Evaluate());
    if (count.type.rank() != 0)
      return InvalidArgument("num_segments is ", ToString(count.type), "; expected a scalar");
    given = count.At<int64_t>(0);
    if (*given < 0) return InvalidArgument("num_segments is ", *given, "; expected at least 0");
    inputs.remove_suffix(1);
  }
  KEEN_ASSIGN_OR_RETURN(const PartialShape data, inputs.front()->Shape());
  KEEN_ASSIGN_OR_RETURN(const HostTensor ids, inputs.back()->Evaluate());
  const int64_t elements = ElementCount(data.sizes);
  const int64_t row_size = data.sizes.empty() || elements == 0 ? 0 : elements / data.sizes[0];
  return ids.type.dtype == DType::kI32 ? CountSegments<int32_t>(ids, row_size, given)
                                       : CountSegments<int64_t>(ids, row_size, given);
}

// Rows of data, and the segment of each.
struct Segments {
  // `identity` is that of the combiner.
  Value Reduce(Combiner combiner, double identity) const {
    const Value scattered =
        ReduceSegments(picks ? TakeRows(data, *picks) : data, ids, layout.rows, combiner, identity);
    if (layout.table_width == 0 || IsComplex(data.dtype())) return scattered;
    const Value lines = Table(identity);
    const Value reduced = combiner == Combiner::kAdd   ? Sum(lines, 1)
                          : combiner == Combiner::kMul ? Prod(lines, 1)
                          : combiner == Combiner::kMax ? Max(lines, 1)
                                                       : Min(lines, 1);
    return DifferentiateAs(Reshape(reduced, scattered.shape()), scattered);
  }

  // [segments, table_width, elements of a row]
  Value Table(double fill) const {
    const auto bound = [&](int64_t first) {
      return ExpandDims(SliceAxis(layout.ends, 0, first, layout.rows), 1);
    };
    const Value positions =
        bound(0) + data.builder().Iota({DType::kI32, {layout.rows, layout.table_width}}, 1);
    // Past its end a segment repeats its last row, which is in the cache.
    Value rows = Reshape(Minimum(positions, bound(1) - 1), {positions.element_count()});
    if (picks) rows = TakeRows(*picks, rows);
    const Value cells = Widen(TakeRows(AsRows(data, 1), rows));
    return Select(ExpandDims(positions < bound(1), 2),
                  Reshape(cells, Join({positions.shape(), {cells.size(1)}})), fill);
  }

  // The number of rows in each, shaped to broadcast with a reduction.
  Value Sizes() const { return SegmentSizes(ids, layout.rows, data.rank()); }

  Value data;
  std::optional<Value> picks;  // the rows of `data` to take, if not all
  Value ids;
  Layout layout;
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
      .Input("data: T [?, ...row]")
      .Input("segment_ids: Tindices [?]")
      .Output("output: T [?, ...row]")
      .Compose(Sized(MeasureSegments, [reduce](OpContext& op, const Layout& layout) {
        RequireRank("data", op.input(0).shape(), 1, kMaxRank);
        RequireRank("segment_ids", op.input(1).shape(), 1, 1);
        op.Return(reduce({op.input(0), std::nullopt, op.input(1), layout}));
      }));
}

// The indices of a sparse op.
Value Picks(OpContext& op) {
  const Value data = op.input(0);
  const Value indices = op.input(1);
  RequireRank("data", data.shape(), 1, kMaxRank);
  RequireRank("indices", indices.shape(), 1, 1);
  RequireSameShape(op, 2, 1);
  Require(data.size(0) > 0 || indices.is_empty(), "data ", data.shape(),
          " has no rows, so every index is out of range");
  CheckIndices(op, 1, data.size(0));
  return indices;
}

void DefineSparse(OpRegistry& registry, const std::string& name, DTypeSet dtypes,
                  Reduction reduce) {
  for (const bool is_counted : {false, true}) {
    OpDefBuilder op = registry.Define(is_counted ? name + "WithNumSegments" : name)
                          .Type("T", dtypes)
                          .Type("Tidx", kIndexTypes, DType::kI32);
    if (is_counted) op.Type("Tnumsegments", kIndexTypes, DType::kI32);
    op.Type("Tsegmentids", kIndexTypes, DType::kI32)
        .Attr("sparse_gradient", false)
        .Input("data: T [?, ...row]")
        .Input("indices: Tidx [n]")
        .Input("segment_ids: Tsegmentids [n]");
    if (is_counted) op.Input("num_segments: Tnumsegments []");
    op.Output(is_counted ? "output: T [num_segments, ...row]" : "output: T [?, ...row]")
        .Compose(Sized(MeasureSegments, [reduce](OpContext& call, const Layout& layout) {
          call.Return(reduce({call.input(0), Picks(call), call.input(2), layout}));
        }));
  }
}

absl::StatusOr<Measures> MeasureStitch(const CompositeCall& call) {
  int64_t rows = 0;
  for (size_t i = 0; i < call.inputs.size() / 2; ++i) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor tensor, call.inputs[i]->Evaluate());
    const absl::Span<const int32_t> indices(tensor.data<int32_t>(), tensor.type.element_count());
    if (indices.empty()) continue;
    const auto [lowest, highest] = WithWidestVectors([indices] {
      std::pair range(indices[0], indices[0]);
      for (const int32_t index : indices)
        range = {std::min(range.first, index), std::max(range.second, index)};
      return range;
    });
    if (lowest < 0)
      return InvalidArgument("indices[", i, "] has ", lowest, "; expected no negative index");
    rows = std::max(rows, int64_t{highest} + 1);
  }
  return Measures{rows};
}

// The last slice with an index wins, and a row that has none is zero.
void Stitch(OpContext& op, const Layout& layout) {
  const int64_t rows = layout.rows;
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
  // Joining the inputs copies them, but each scatter costs the gradient a pass over the result.
  constexpr size_t kMostScatters = 4;
  if (data.size() > kMostScatters) {
    places = {Concatenate(places, 0)};
    slices = {Concatenate(slices, 0)};
  }
  Value merged = op.builder().Constant({data[0].dtype(), {rows, slices[0].size(1)}}, 0);
  for (size_t i = 0; i < slices.size(); ++i)
    merged = ScatterAlongAxis(merged, places[i], slices[i], 0, Combiner::kReplace);
  op.Return(Reshape(merged, Join({{rows}, slice})));
}

void StitchShapes(ShapeContext& op) {
  PartialShape slice;
  Size rows = 0;
  for (int i = 0; i < std::ssize(op.input_list(0)); ++i) {
    if (const Size rank = RankOf(op.shape(0, i)); rank.is_known())
      slice = Unwrap(Merge(slice, Subshape(op.shape(1, i), *rank)));
    const ValueInfo& indices = op.input(0, i);
    if (!indices.is_constant()) rows = Size();
    for (int64_t k = 0; rows.is_known() && k < *ElementCountOf(indices.shape); ++k)
      rows = Greatest(rows, indices.Element(k) + 1);
  }
  ValueInfo& output = op.Return(Concatenated({OfSizes({rows}), slice}));
  // The gradients of reductions stitch lists of sizes.
  if (!kIndexTypes.Contains(output.dtype) || !RankOf(slice).Is(0) || !OfRank(rows).has_rank) return;
  std::vector<Size> sizes(*rows);
  for (int i = 0; i < std::ssize(op.input_list(0)); ++i) {
    const ValueInfo& indices = op.input(0, i);
    for (int64_t k = 0; k < *ElementCountOf(indices.shape); ++k) {
      if (const int64_t row = indices.Element(k).stored(); row >= 0)
        sizes[row] = op.input(1, i).Element(k);
    }
  }
  output = ValueInfo::Of(output.dtype, output.shape.sizes, sizes);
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
  for (const absl::string_view name : {"DynamicStitch", "ParallelDynamicStitch"}) {
    registry.Define(name)
        .Count("N", 1)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Input("indices: N * i32")
        .Input("data: N * T")
        .Output("merged: T")
        .Shapes(StitchShapes)
        .Compose(Sized(MeasureStitch, Stitch));
  }
}

}  // namespace keen
