// Ops that put a border around a tensor.
#include "lib/ops/array/pad.h"

namespace keen::ops {
namespace {

struct Borders {
  explicit Borders(const OpContext& op, int argument = 1) {
    const Dims amounts = op.constant(argument).OfShape({op.input(0).rank(), 2}).Ints();
    for (size_t i = 0; i < amounts.size(); ++i) (i % 2 == 0 ? before : after).push_back(amounts[i]);
  }

  Dims before;
  Dims after;
};

void PadWith(OpContext& op, Value fill) {
  const Borders borders(op);
  op.Return(Pad(op.input(0), fill, borders.before, borders.after));
}

// The borders that mirror a tensor.
struct Mirror : Borders {
  explicit Mirror(const OpContext& op, int argument = 1)
      : Borders(op, argument), skipped(op.attr<std::string>("mode") == "REFLECT" ? 1 : 0) {}

  bool IsBare(int axis) const { return before[axis] == 0 && after[axis] == 0; }

  void RequireFit(int axis, int64_t size) const {
    const auto fits = [&](int64_t amount) { return amount >= 0 && amount <= size - skipped; };
    Require(fits(before[axis]) && fits(after[axis]), "axis ", axis, " is padded by ", before[axis],
            " and ", after[axis], "; expected 0 to ", size - skipped);
  }

  int64_t skipped;  // how many elements at the edge are not repeated
};

// The positions [start, start + size) along an axis, backwards.
Value Backwards(Value x, int axis, int64_t start, int64_t size) {
  if (size == 0) return SliceAxis(x, axis, 0, 0);
  Dims starts(x.rank(), 0);
  Dims shape = x.type().shape;
  Dims strides(x.rank(), 1);
  starts[axis] = start + size - 1;
  shape[axis] = size;
  strides[axis] = -1;
  return Slice(x, starts, shape, strides);
}

// Adds each border to the elements that it mirrors.
void MirrorPadGrad(OpContext& op) {
  const Mirror mirror(op);
  Value x = Widen(op.input(0));
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t before = mirror.before[axis];
    const int64_t after = mirror.after[axis];
    mirror.RequireFit(axis, x.size(axis));
    const int64_t size = x.size(axis) - before - after;
    mirror.RequireFit(axis, size);
    Value inside = SliceAxis(x, axis, before, size);
    const auto fold = [&](int64_t from, int64_t amount, int64_t to) {
      if (amount == 0) return;
      Dims zeros_before(x.rank(), 0);
      Dims zeros_after(x.rank(), 0);
      zeros_before[axis] = to;
      zeros_after[axis] = size - to - amount;
      inside = inside + Pad(Backwards(x, axis, from, amount), ZeroOf(x), zeros_before, zeros_after);
    };
    fold(0, before, mirror.skipped);
    fold(before + size, after, size - mirror.skipped - after);
    x = inside;
  }
  op.Return(x);
}

// `sign` is -1 for an op that takes the borders off.
void PaddedShape(ShapeContext& op, int sign) {
  PartialShape shape = Unwrap(Merge(op.shape(0), OfRank(op.size(1, 0))));
  for (int64_t axis = 0; axis < shape.sizes.size(); ++axis) {
    const Size borders = op.input(1).Element(2 * axis) + op.input(1).Element(2 * axis + 1);
    shape.sizes[axis] = (SizeAt(shape, axis) + borders * sign).stored();
  }
  op.Return(shape);
}

}  // namespace

OpDefBuilder& WithMirrorMode(OpDefBuilder& definition) {
  return definition.Attr(
      {.name = "mode", .kind = AttrKind::kString, .allowed_strings = {"REFLECT", "SYMMETRIC"}});
}

Value MirrorPadded(const OpContext& op, Value x, int paddings_argument) {
  const Mirror mirror(op, paddings_argument);
  for (int axis = x.rank(); axis-- > 0;) {
    const int64_t size = x.size(axis);
    mirror.RequireFit(axis, size);
    if (mirror.IsBare(axis)) continue;
    const int64_t after = mirror.after[axis];
    x = Concatenate({Backwards(x, axis, mirror.skipped, mirror.before[axis]), x,
                     Backwards(x, axis, size - mirror.skipped - after, after)},
                    axis);
  }
  return x;
}

void DefinePadOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, int sign = 1) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Type("Tpaddings", kIndexTypes, DType::kI32)
        .Input("input: T")
        .ConstantInput("paddings: Tpaddings [?, 2]")
        .Output("output: T")
        .Shapes([sign](ShapeContext& op) { PaddedShape(op, sign); });
  };
  define("Pad").Expand([](OpContext& op) { PadWith(op, ZeroOf(op.input(0))); });
  define("PadV2").Input("constant_values: T").Expand([](OpContext& op) {
    RequireRank("constant_values", op.input(2).shape(), 0, 0);
    PadWith(op, op.input(2));
  });
  OpDefBuilder mirror = define("MirrorPad");
  WithMirrorMode(mirror).Expand([](OpContext& op) { op.Return(MirrorPadded(op, op.input(0), 1)); });
  OpDefBuilder mirror_grad = define("MirrorPadGrad", -1).Lacks("T", DTypeSet::All() - kNumberTypes);
  WithMirrorMode(mirror_grad).Expand(MirrorPadGrad);
}

}  // namespace keen::ops
