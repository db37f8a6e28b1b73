// Ops that move blocks of an image between its spatial axes and its batch or its channels.
#include <algorithm>

#include "lib/ir/verifier.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// The blocks along the axes after the first, and what is padded or cropped at their ends.
struct Blocks {
  Blocks(const OpContext& op, Dims block_sizes, int margins_argument)
      : sizes(std::move(block_sizes)) {
    const Value x = op.input(0);
    RequireRank("input", x.shape(), rank() + 1, kMaxRank);
    Require(std::ranges::all_of(sizes, [](int64_t size) { return size >= 1; }),
            "the blocks have shape ", sizes, "; expected positive sizes");
    const Dims margins = op.constant(margins_argument).OfShape({rank(), 2}).Ints();
    Require(std::ranges::all_of(margins, [](int64_t size) { return size >= 0; }),
            op.input_name(margins_argument), " is ", margins, "; expected no negative amount");
    before = after = Dims(x.rank(), 0);
    for (size_t i = 0; i < margins.size(); ++i)
      (i % 2 == 0 ? before : after)[1 + i / 2] = margins[i];
    rest = x.shape().subspan(rank() + 1);
  }

  int rank() const { return static_cast<int>(sizes.size()); }

  Dims sizes;
  Dims before;  // for every axis
  Dims after;
  DimSpan rest;  // the sizes of the axes after the blocks'
};

// [batch, (count, size)..., rest] becomes [(size..., batch), count..., rest].
void SpaceToBatch(OpContext& op, const Blocks& blocks) {
  Value x = op.input(0);
  x = Pad(x, ZeroOf(x), blocks.before, blocks.after);
  Dims split = {x.size(0)};
  Dims size_axes;
  Dims count_axes;
  for (int i = 0; i < blocks.rank(); ++i) {
    Require(x.size(i + 1) % blocks.sizes[i] == 0, "axis ", i + 1, " of the padded input ",
            x.shape(), " does not divide into blocks of ", blocks.sizes[i]);
    split.insert(split.end(), {x.size(i + 1) / blocks.sizes[i], blocks.sizes[i]});
    count_axes.push_back(2 * i + 1);
    size_axes.push_back(2 * i + 2);
  }
  const int64_t batch = MultiplySizes(x.size(0), ProductOfSizes(blocks.sizes));
  split.push_back(ProductOfSizes(blocks.rest));
  x = Transpose(Reshape(x, split), Join({size_axes, {0}, count_axes, {-1}}));
  op.Return(Reshape(x, Join({{batch}, Permute(split, count_axes), blocks.rest})));
}

void BatchToSpace(OpContext& op, const Blocks& blocks) {
  Value x = op.input(0);
  const int rank = blocks.rank();
  const int64_t volume = ProductOfSizes(blocks.sizes);
  Require(x.size(0) % volume == 0, "the batch of ", x.shape(), " does not divide into blocks of ",
          blocks.sizes);
  const int64_t batch = x.size(0) / volume;
  const DimSpan counts = x.shape().subspan(1, rank);
  Dims order = {rank};
  Dims whole = Join({{batch}, counts, blocks.rest});
  Dims cropped = whole;
  for (int axis = 1; axis <= rank; ++axis) {
    order.insert(order.end(), {rank + axis, axis - 1});
    whole[axis] = MultiplySizes(whole[axis], blocks.sizes[axis - 1]);
    cropped[axis] = whole[axis] - AddSizes(blocks.before[axis], blocks.after[axis]);
    Require(cropped[axis] >= 0, "axis ", axis, " is cropped by ", blocks.before[axis], " and ",
            blocks.after[axis], "; expected at most ", whole[axis], " in all");
  }
  x = Reshape(x, Join({blocks.sizes, {batch}, counts, {ProductOfSizes(blocks.rest)}}));
  x = Reshape(Transpose(x, Join({order, {-1}})), whole);
  op.Return(Slice(x, blocks.before, cropped, Dims(x.rank(), 1)));
}

// The op's input, with its channels last.
Value Image(const OpContext& op) {
  const Value x = op.input(0);
  const auto& format = op.attr<std::string>("data_format");
  Require(format != "NCHW_VECT_C", "data_format is ", format, "; expected NHWC or NCHW");
  RequireRank("input", x.shape(), 4, 4);
  return format == "NHWC" ? x : Transpose(x, {0, 2, 3, 1});
}

// Both directions swap the two middle axes of a view with six.
void ReturnSwapped(OpContext& op, Value image, DimSpan split, DimSpan shape) {
  image = Reshape(Transpose(Reshape(image, split), {0, 1, 3, 2, 4, 5}), shape);
  op.Return(op.attr<std::string>("data_format") == "NHWC" ? image : Transpose(image, {0, 3, 1, 2}));
}

void SpaceToDepth(OpContext& op) {
  const Value x = Image(op);
  const int64_t block = op.attr<int64_t>("block_size");
  Require(x.size(1) % block == 0 && x.size(2) % block == 0, "an image of ", x.size(1), " by ",
          x.size(2), " does not divide into blocks of ", block);
  const int64_t rows = x.size(1) / block;
  const int64_t columns = x.size(2) / block;
  ReturnSwapped(op, x, {x.size(0), rows, block, columns, block, x.size(3)},
                {x.size(0), rows, columns, ProductOfSizes({block, block, x.size(3)})});
}

void DepthToSpace(OpContext& op) {
  const Value x = Image(op);
  const int64_t block = op.attr<int64_t>("block_size");
  const int64_t area = MultiplySizes(block, block);
  Require(x.size(3) % area == 0, x.size(3), " channels do not divide into blocks of ", block,
          " by ", block);
  const int64_t depth = x.size(3) / area;
  ReturnSwapped(
      op, x, {x.size(0), x.size(1), x.size(2), block, block, depth},
      {x.size(0), MultiplySizes(x.size(1), block), MultiplySizes(x.size(2), block), depth});
}

using BlockExpander = void (*)(OpContext&, const Blocks&);

Expander WithBlockShape(BlockExpander expand) {
  return [expand](OpContext& op) { expand(op, Blocks(op, op.constant(1).OfRank(1).Ints(), 2)); };
}

Expander WithSquareBlocks(BlockExpander expand) {
  return [expand](OpContext& op) {
    RequireRank("input", op.input(0).shape(), 4, 4);
    expand(op, Blocks(op, Dims(2, op.attr<int64_t>("block_size")), 1));
  };
}

// The margins are the last input.
void BlockedShape(ShapeContext& op, bool to_batch) {
  const bool is_square = op.has_attr("block_size");
  const Size count = is_square ? Size(2) : op.size(1, 0);
  PartialShape shape = is_square ? Unwrap(Merge(op.shape(0), OfRank(4))) : op.shape(0);
  if (!count.is_known()) return op.ReturnAll(OfRank(RankOf(shape)));
  Size volume = 1;
  for (int64_t i = 0; i < *count && i + 1 < shape.sizes.size(); ++i) {
    const Size block = is_square ? Size(op.attr<int64_t>("block_size")) : op.input(1).Element(i);
    const Size margins = op.inputs().back().Element(2 * i) + op.inputs().back().Element(2 * i + 1);
    const Size size = SizeAt(shape, i + 1);
    shape.sizes[i + 1] = (to_batch ? (size + margins) / block : size * block - margins).stored();
    volume = volume * block;
  }
  op.Return(WithSize(shape, 0, to_batch ? op.size(0, 0) * volume : op.size(0, 0) / volume));
}

void SpaceToBatchShape(ShapeContext& op) { BlockedShape(op, /*to_batch=*/true); }
void BatchToSpaceShape(ShapeContext& op) { BlockedShape(op, /*to_batch=*/false); }

void DepthShape(ShapeContext& op, bool to_depth) {
  const auto& format = op.attr<std::string>("data_format");
  if (format == "NCHW_VECT_C") return;
  const Size block = op.attr<int64_t>("block_size");
  PartialShape shape = Unwrap(Merge(op.shape(0), OfRank(4)));
  for (int axis = 1; axis < 4; ++axis) {
    const bool is_depth = axis == (format == "NHWC" ? 3 : 1);
    const Size factor = is_depth ? block * block : block;
    const Size size = SizeAt(shape, axis);
    shape.sizes[axis] = (is_depth == to_depth ? size * factor : size / factor).stored();
  }
  op.Return(shape);
}

}  // namespace

void DefineBlockOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Input("input: T")
        .Output("output: T");
  };
  const auto define_nd = [&](absl::string_view name, absl::string_view margins) {
    return define(name)
        .Type("Tblock_shape", kIndexTypes, DType::kI32)
        .Type(absl::StrCat("T", margins), kIndexTypes, DType::kI32)
        .ConstantInput("block_shape: Tblock_shape")
        .ConstantInput(absl::StrCat(margins, ": T", margins));
  };
  const AttrDef block_size{.name = "block_size", .kind = AttrKind::kInt, .minimum = 2};
  define_nd("SpaceToBatchND", "paddings")
      .Shapes(SpaceToBatchShape)
      .Expand(WithBlockShape(SpaceToBatch));
  define_nd("BatchToSpaceND", "crops")
      .Shapes(BatchToSpaceShape)
      .Expand(WithBlockShape(BatchToSpace));
  define("SpaceToBatch")
      .Type("Tpaddings", kIndexTypes, DType::kI32)
      .Attr(block_size)
      .ConstantInput("paddings: Tpaddings")
      .Shapes(SpaceToBatchShape)
      .Expand(WithSquareBlocks(SpaceToBatch));
  define("BatchToSpace")
      .Attr(block_size)
      .Type("Tidx", kIndexTypes, DType::kI32)
      .ConstantInput("crops: Tidx")
      .Shapes(BatchToSpaceShape)
      .Expand(WithSquareBlocks(BatchToSpace));
  const std::vector<std::string> formats = {"NHWC", "NCHW", "NCHW_VECT_C"};
  define("SpaceToDepth")
      .Attr(block_size)
      .Choice("data_format", formats)
      .Shapes([](ShapeContext& op) { DepthShape(op, /*to_depth=*/true); })
      .Expand(SpaceToDepth);
  define("DepthToSpace")
      .Attr(block_size)
      .Choice("data_format", formats)
      .Shapes([](ShapeContext& op) { DepthShape(op, /*to_depth=*/false); })
      .Expand(DepthToSpace);
}

}  // namespace keen::ops
