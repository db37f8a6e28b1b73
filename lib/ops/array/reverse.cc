// Ops that reverse or rotate a tensor along its axes.
#include <algorithm>
#include <optional>
#include <vector>

#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

// `is_reversed` has a 0 or a 1 for each axis.
Value Reversed(Value x, DimSpan is_reversed) {
  Dims starts(x.rank(), 0);
  Dims strides(x.rank(), 1);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (is_reversed[axis] == 0 || x.size(axis) < 2) continue;
    starts[axis] = x.size(axis) - 1;
    strides[axis] = -1;
  }
  return Slice(x, starts, x.shape(), strides);
}

void ReverseByMask(OpContext& op) {
  const Value x = op.input(0);
  op.Return(x.rank() == 0 ? x : Reversed(x, op.constant(1).OfShape({x.rank()}).Ints()));
}

void ReverseAxes(OpContext& op) {
  const Value x = op.input(0);
  if (x.rank() == 0 || x.is_empty()) return op.Return(x);
  Dims is_reversed(x.rank(), 0);
  for (int64_t axis : op.constant(1).OfRank(1).Ints()) {
    Require(++is_reversed[NormalizeAxis(axis, x.rank())] == 1, "axis ", axis, " is given twice");
  }
  op.Return(Reversed(x, is_reversed));
}

// A shape of the rank of `x`, which broadcasts to that of `x` and varies along one axis.
Dims Line(Value x, int64_t axis) {
  Dims shape(x.rank(), 1);
  shape[axis] = x.size(axis);
  return shape;
}

Value ReverseSequences(const OpContext& op, Value x) {
  const int64_t axis = op.attr<int64_t>("seq_dim");
  const DType dtype = IndexTypeFor(x.size(axis));
  const Value lengths =
      Reshape(Convert(op.input(1), dtype), Line(x, op.attr<int64_t>("batch_dim")));
  const Value position = x.builder().Iota({dtype, Line(x, axis)}, axis);
  return TakeAlongAxis(
      x, Broadcast(Select(position < lengths, lengths - 1 - position, position), x.shape()), axis);
}

void ReverseSequence(OpContext& op) {
  const Value x = op.input(0);
  const int64_t axis = op.attr<int64_t>("seq_dim");
  const int64_t batch_axis = op.attr<int64_t>("batch_dim");
  Require(axis != batch_axis && std::min(axis, batch_axis) >= 0 &&
              std::max(axis, batch_axis) < x.rank(),
          "seq_dim is ", axis, " and batch_dim is ", batch_axis, "; expected two axes of ",
          x.shape());
  RequireShape("seq_lengths", op.input(1).shape(), {x.size(batch_axis)});
  CheckWithin(op, 1, absl::StrCat("a length is not in [0, ", x.size(axis), "]"), 0,
              static_cast<double>(x.size(axis)));
  op.Return(ReverseSequences(op, x));
}

// Rotates an axis for each shift, from `first` on, by one gather.
Value RollAxes(Value x, int first, DimSpan shifts) {
  const int end = first + static_cast<int>(shifts.size());
  Builder& builder = x.builder();
  const DimSpan rolled = x.shape().subspan(first, end - first);
  const int64_t count = ElementCount(rolled);
  const DType dtype = IndexTypeFor(count);
  const auto sources = [&](int axis) {
    const Value source = builder.Iota({dtype, {x.size(axis)}}, 0) -
                         builder.Literal({dtype, {}}, {shifts[axis - first]});
    return Select(source < 0, source + x.size(axis), source);
  };
  Value rows = sources(first);
  for (int axis = first + 1; axis < end; ++axis)
    rows = ExpandDims(rows * x.size(axis), -1) + sources(axis);
  const Value merged = Reshape(x, Join({x.shape().first(first), {count}, x.shape().subspan(end)}));
  const Value indices = Broadcast(Reshape(rows, Line(merged, first)), merged.shape());
  return Reshape(TakeAlongAxis(merged, indices, first), x.shape());
}

// The shifts are arguments of the program. `direction` is 1, or -1 to undo the op.
Value Rolled(const OpContext& op, Value x, int direction) {
  RequireRank("input", x.shape(), 1, kMaxRank);
  RequireSameShape(op, 1, 2);
  const Dims shifts = op.constant(1).OfRank(0, 1).Ints();
  const Dims axes = op.constant(2).Ints();
  std::vector<std::optional<int64_t>> totals(x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = NormalizeAxis(axes[i], x.rank());
    const int64_t size = x.size(axis);
    if (size < 2 || x.is_empty()) continue;
    totals[axis] = static_cast<int64_t>(
        (totals[axis].value_or(0) + __int128{direction} * (shifts[i] % size) + size) % size);
  }
  // Neighbouring axes share a pass while that has far fewer indices than elements.
  constexpr int64_t kLeastRowLength = 8;
  Dims together;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::optional<int64_t> total = totals[axis];
    if (!total) continue;
    together.push_back(*total);
    const int next = axis + 1;
    if (next < x.rank() && totals[next] &&
        ElementCount(x.shape().subspan(next + 1)) >= kLeastRowLength)
      continue;
    x = RollAxes(x, next - static_cast<int>(together.size()), together);
    together.clear();
  }
  return x;
}

}  // namespace

void DefineReverseOps(OpRegistry& registry) {
  constexpr DTypeSet kReversibleTypes = kNumberTypes | DType::kBool | DType::kString;
  registry.Define("Reverse")
      .Type("T", kReversibleTypes)
      .Input("tensor: T [...s]")
      .ConstantInput("dims: bool")
      .Output("output: T [...s]")
      .Shapes([](ShapeContext& op) {
        if (!op.shape(0).has_rank) op.Return(OfRank(op.size(1, 0)));
      })
      .Expand(ReverseByMask);
  registry.Define("ReverseV2")
      .Type("Tidx", kIndexTypes, DType::kI32)
      .Type("T", kReversibleTypes)
      .Input("tensor: T [...s]")
      .ConstantInput("axis: Tidx")
      .Output("output: T [...s]")
      .Expand(ReverseAxes);
  registry.Define("ReverseSequence")
      .Attr({.name = "seq_dim", .kind = AttrKind::kInt})
      .Attr("batch_dim", int64_t{0})
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Type("Tlen", kIndexTypes, DType::kI64)
      .Input("input: T [...s]")
      .Input("seq_lengths: Tlen")
      .Output("output: T [...s]")
      .Gradient(
          [](GradientContext& op) { op.SetGradient(0, ReverseSequences(op, op.gradient(0))); })
      .Shapes([](ShapeContext& op) {
        op.Return(WithSize(OfRank(op.rank(0)), op.attr<int64_t>("batch_dim"), op.size(1, 0)));
      })
      .Expand(ReverseSequence);
  registry.Define("Roll")
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Type("Tshift", kIndexTypes)
      .Type("Taxis", kIndexTypes)
      .Input("input: T [...s]")
      .ConstantInput("shift: Tshift")
      .ConstantInput("axis: Taxis")
      .Output("output: T [...s]")
      .Gradient([](GradientContext& op) { op.SetGradient(0, Rolled(op, op.gradient(0), -1)); })
      .Expand([](OpContext& op) { op.Return(Rolled(op, op.input(0), 1)); });
}

}  // namespace keen::ops
