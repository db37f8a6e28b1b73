// Ops that join tensors along an axis, or take one apart.
#include <algorithm>
#include <vector>

#include "lib/ir/verifier.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// The concatenation of pieces of one shape, as an elementwise function of them all.
Value JoinBySelecting(Values pieces, int axis) {
  Dims shape = pieces[0].type().shape;
  Dims line(shape.size() + 1, 1);
  line[axis] = std::ssize(pieces);
  const Value number = pieces[0].builder().Iota({DType::kI32, line}, axis);
  Value joined = ExpandDims(pieces[0], axis);
  for (int i = 1; i < std::ssize(pieces); ++i)
    joined = Select(number == i, ExpandDims(pieces[i], axis), joined);
  shape[axis] *= std::ssize(pieces);
  return Reshape(joined, shape);
}

// Each piece of a concatenation is copied by a pass of its own, and a pass that writes a cache line
// or two in each of many long rows waits for memory. So narrow pieces share their passes. Returns
// `whole`, the concatenation of `pieces`, computed in that way.
Value InFewPasses(Value whole, Values pieces, int64_t any_axis) {
  constexpr size_t kMostPiecesInPass = 4;
  constexpr size_t kMostPieceRowBytes = 128;
  constexpr size_t kLeastRowBytes = 2048;
  constexpr int64_t kLeastRows = 256;
  if (whole.is_empty() || !kMachineTypes.Contains(whole.dtype())) return whole;
  const int axis = NormalizeAxis(any_axis, whole.rank());
  const int64_t rows = ElementCount(whole.shape().first(axis));
  const auto row_bytes = [&](Value x) { return x.element_count() / rows * ByteWidth(x.dtype()); };
  if (rows < kLeastRows || row_bytes(whole) < kLeastRowBytes) return whole;
  std::vector<Value> groups;
  while (!pieces.empty()) {
    const size_t most =
        row_bytes(pieces[0]) <= kMostPieceRowBytes ? std::min(kMostPiecesInPass, pieces.size()) : 1;
    size_t count = 1;
    while (count < most && pieces[count].shape() == pieces[0].shape()) ++count;
    groups.push_back(count == 1 ? pieces[0] : JoinBySelecting(pieces.first(count), axis));
    pieces.remove_prefix(count);
  }
  return DifferentiateAs(Concatenate(groups, axis), whole);
}

Value Concat(Values pieces, int64_t axis) {
  return InFewPasses(Concatenate(pieces, axis), pieces, axis);
}

void Pack(OpContext& op) {
  const int64_t axis = op.attr<int64_t>("axis");
  const Value whole = Stack(op.input_list(0), axis);
  std::vector<Value> pieces;
  for (const Value piece : op.input_list(0)) pieces.push_back(ExpandDims(piece, axis));
  op.Return(InFewPasses(whole, pieces, axis));
}

void Split(OpContext& op) {
  const int64_t axis = op.constant(0).OfRank(0).Int();
  const Value x = op.input(1);
  const int64_t count = op.attr<int64_t>("num_split");
  Require(x.size(axis) % count == 0, "axis ", axis, " of ", x.shape(), " does not divide into ",
          count, " equal parts");
  const int64_t size = x.size(axis) / count;
  for (int64_t i = 0; i < count; ++i) op.Return(SliceAxis(x, axis, i * size, size));
}

// One size may be -1, for what the others leave.
void SplitBySizes(OpContext& op) {
  const Value x = op.input(0);
  const Dims sizes = op.constant(1).OfShape({op.attr<int64_t>("num_split")}).Ints();
  const int64_t axis = op.constant(2).Int();
  const int64_t unknown = std::ranges::count(sizes, -1);
  Require(unknown <= 1 && std::ranges::min(sizes) >= -1, "size_splits is ", sizes,
          "; expected no negative size but one -1");
  int64_t known = 0;
  for (int64_t size : sizes) known = AddSizes(known, std::max<int64_t>(size, 0));
  const int64_t rest = x.size(axis) - known;
  Require(unknown == 1 ? rest >= 0 : rest == 0, "size_splits ", sizes, " does not add up to axis ",
          axis, " of ", x.shape());
  int64_t start = 0;
  for (int64_t size : sizes) {
    if (size == -1) size = rest;
    op.Return(SliceAxis(x, axis, start, size));
    start += size;
  }
}

// Where each of the tensors with the given shapes starts in their concatenation.
void ConcatOffset(OpContext& op) {
  const Dims first = op.constant(1).OfRank(1).Ints();
  const int rank = static_cast<int>(first.size());
  const int axis = NormalizeAxis(op.constant(0).OfRank(0).Int(), rank);
  Dims offset(rank, 0);
  for (int i = 0; i < op.attr<int64_t>("N"); ++i) {
    const Dims shape = op.constant(1, i).OfShape({rank}).Ints();
    Require(ReducedShape(shape, {axis}) == ReducedShape(first, {axis}), "shapes ", first, " and ",
            shape, " may differ only on axis ", axis);
    op.Return(op.builder().Literal({op.output_dtype(), {rank}}, offset));
    offset[axis] = AddSizes(offset[axis], shape[axis]);
  }
}

void Unpack(OpContext& op) {
  const Value x = op.input(0);
  const int axis = NormalizeAxis(op.attr<int64_t>("axis"), x.rank());
  const int64_t count = op.attr<int64_t>("num");
  Require(x.size(axis) == count, "axis ", axis, " of ", x.shape(), " does not have size ", count);
  const Dims shape = ReducedShape(x.shape(), {axis});
  for (int64_t i = 0; i < count; ++i) op.Return(Reshape(SliceAxis(x, axis, i, 1), shape));
}

void ConcatShape(ShapeContext& op, int pieces_argument, Size axis) {
  PartialShape shape;
  Size total = 0;
  for (const ValueInfo& piece : op.input_list(pieces_argument)) {
    const PartialShape others =
        axis.is_known() ? WithoutAxis(piece.shape, *axis) : OfRank(RankOf(piece.shape));
    shape = Unwrap(Merge(shape, others));
    total = total + SizeAt(piece.shape, *axis);
  }
  op.Return(axis.is_known() ? WithNewAxis(shape, *axis, total) : shape);
}

// A list of sizes may be packed from scalars of which some have no known shape.
void PackShape(ShapeContext& op) {
  PartialShape shape;
  for (const ValueInfo& piece : op.inputs()) shape = Unwrap(Merge(shape, piece.shape));
  ValueInfo& output =
      op.Return(WithNewAxis(shape, op.attr<int64_t>("axis"), std::ssize(op.inputs())));
  if (output.shape.sizes.size() != 1 || !kIndexTypes.Contains(output.dtype)) return;
  std::vector<Size> elements;
  for (const ValueInfo& piece : op.inputs()) elements.push_back(piece.Element(0));
  output = ValueInfo::Of(output.dtype, output.shape.sizes, elements);
}

void SplitShapes(ShapeContext& op) {
  const Size axis = op.Int(0);
  if (!axis.is_known()) return op.ReturnAll(OfRank(op.rank(1)));
  op.ReturnAll(WithSize(op.shape(1), *axis, op.size(1, *axis) / op.attr<int64_t>("num_split")));
}

void SplitBySizesShapes(ShapeContext& op) {
  const int64_t count = op.attr<int64_t>("num_split");
  const Size axis = op.Int(2);
  if (count == 1) return op.ReturnAll(op.shape(0));
  if (!axis.is_known()) return op.ReturnAll(OfRank(op.rank(0)));
  const ValueInfo& sizes = op.input(1);
  Size rest = op.size(0, *axis);
  for (int64_t i = 0; i < count; ++i) rest = rest - Greatest(sizes.Element(i), 0);
  for (int64_t i = 0; i < count; ++i)
    op.Return(WithSize(op.shape(0), *axis, sizes.Element(i).Is(-1) ? rest : sizes.Element(i)));
}

}  // namespace

void DefineJoinOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, absl::string_view count_attr, int64_t minimum) {
    return registry.Define(name).Count(count_attr, minimum).Type("T").Lacks("T", kHandleTypes);
  };
  define("ConcatV2", "N", 2)
      .Type("Tidx", kIndexTypes, DType::kI32)
      .Input("values: N * T")
      .ConstantInput("axis: Tidx")
      .Shapes([](ShapeContext& op) { ConcatShape(op, 0, op.Int(1)); })
      .Output("output: T")
      .Expand([](OpContext& op) {
        op.Return(Concat(op.input_list(0), op.constant(1).OfRank(0, 1).Int()));
      });
  define("Concat", "N", 2)
      .ConstantInput("concat_dim: i32")
      .Input("values: N * T")
      .Output("output: T")
      .Shapes([](ShapeContext& op) { ConcatShape(op, 1, op.Int(0)); })
      .Expand([](OpContext& op) {
        op.Return(Concat(op.input_list(1), op.constant(0).OfRank(0, 1).Int()));
      });
  registry.Define("ConcatOffset")
      .Count("N", 2)
      .Type("shape_type", kIndexTypes, DType::kI32)
      .ConstantInput("concat_dim: i32")
      .ConstantInput("shape: N * shape_type [r]")
      .Output("offset: N * shape_type [r]")
      .NoGradient()
      .Expand(ConcatOffset);
  define("Pack", "N", 1)
      .Attr("axis", int64_t{0})
      .Input("values: N * T")
      .Output("output: T")
      .Shapes(PackShape)
      .Expand(Pack);
  define("Split", "num_split", 1)
      .ConstantInput("split_dim: i32")
      .Input("value: T")
      .Output("output: num_split * T")
      .Shapes(SplitShapes)
      .Expand(Split);
  define("SplitV", "num_split", 1)
      .Type("Tlen", kIndexTypes | DType::kI8, DType::kI64)
      .Input("value: T")
      .ConstantInput("size_splits: Tlen")
      .ConstantInput("split_dim: i32")
      .Output("output: num_split * T")
      .Shapes(SplitBySizesShapes)
      .Expand(SplitBySizes);
  define("Unpack", "num", 0)
      .Attr("axis", int64_t{0})
      .Input("value: T")
      .Output("output: num * T")
      .Shapes([](ShapeContext& op) {
        op.ReturnAll(WithoutAxis(op.shape(0), op.attr<int64_t>("axis")));
      })
      .Expand(Unpack);
}

}  // namespace keen::ops
