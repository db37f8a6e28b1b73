#include "lib/ops/builder/reduction.h"

#include <algorithm>

#include "lib/ir/verifier.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"

namespace keen::ops {
namespace {

Dims IncreasingAxes(const Axes& axes, int rank) {
  Dims sorted;
  for (int64_t axis : axes.list) sorted.push_back(NormalizeAxis(axis, rank));
  std::ranges::sort(sorted);
  Require(std::ranges::adjacent_find(sorted) == sorted.end(), "axes ", axes.list,
          " name an axis twice");
  return sorted;
}

// Whether each result would be just one element of `x`.
bool IsTrivial(Value x, const Axes& axes) {
  return std::ranges::all_of(axes.list, [&](int64_t axis) { return x.size(axis) == 1; });
}

Value Reduce(Opcode opcode, Value x, const Axes& axes, ReducedDims dims) {
  const Dims sorted = IncreasingAxes(axes, x.rank());
  const Dims dropped = ReducedShape(x.shape(), sorted);
  Dims kept = x.type().shape;
  for (int64_t axis : sorted) kept[axis] = 1;
  if (!IsTrivial(x, axes)) x = x.builder().Emit({opcode, {x.dtype(), dropped}, sorted}, {x});
  return Reshape(x, dims == kKeepDims ? kept : dropped);
}

Value Dot(Value a, Value b) {
  TensorType type = a.type();
  type.shape.back() = b.size(-1);
  return a.builder().Emit({Opcode::kDot, type}, {a, b});
}

}  // namespace

Value Sum(Value x, const Axes& axes, ReducedDims dims) {
  return Reduce(Opcode::kReduceSum, x, axes, dims);
}
Value Prod(Value x, const Axes& axes, ReducedDims dims) {
  return Reduce(Opcode::kReduceProd, x, axes, dims);
}
Value Max(Value x, const Axes& axes, ReducedDims dims) {
  return Reduce(Opcode::kReduceMax, x, axes, dims);
}
Value Min(Value x, const Axes& axes, ReducedDims dims) {
  return Reduce(Opcode::kReduceMin, x, axes, dims);
}

Value Mean(Value x, const Axes& axes, ReducedDims dims) {
  // In TensorFlow, only real floats give NaN for the mean of nothing.
  if (IsTrivial(x, axes) || (x.is_empty() && !IsFloat(x.dtype()))) return Sum(x, axes, dims);
  double count = 1;
  for (int64_t axis : axes.list) count *= static_cast<double>(x.size(axis));
  const DType integer = IsSigned(x.dtype()) ? DType::kI64 : DType::kU64;
  const Value wide = IsInteger(x.dtype()) ? Convert(x, integer) : Widen(x);
  return Convert(Sum(wide, axes, dims) / count, x.dtype());
}

Value MatMul(Value a, Value b) {
  Require(a.rank() >= 2 && b.rank() >= 2, "expected matrices: ", a.shape(), " x ", b.shape());
  Require(a.size(-1) == b.size(-2), "inner dimensions differ: ", a.shape(), " x ", b.shape());
  const DimSpan a_batch = a.shape().first(a.rank() - 2);
  const DimSpan b_batch = b.shape().first(b.rank() - 2);
  Require(TryBroadcastShapes(a_batch, b_batch).has_value(),
          "batch dimensions do not broadcast: ", a.shape(), " x ", b.shape());
  const Dims batch = BroadcastShapes(a_batch, b_batch);
  const Dims shape = Join({batch, {a.size(-2), b.size(-1)}});
  if (a.is_empty() || b.is_empty()) return a.builder().Constant({a.dtype(), shape}, 0);

  if (ElementCount(b_batch) == 1) {
    // One tall product reads `b` once, where a batch of them would read it for each.
    const Value rows = Reshape(a, {a.element_count() / a.size(-1), a.size(-1)});
    return Reshape(Dot(rows, Reshape(b, b.shape().last(2))), shape);
  }
  a = Broadcast(a, Join({batch, a.shape().last(2)}));
  return Dot(a, Broadcast(b, Join({batch, b.shape().last(2)})));
}

}  // namespace keen::ops
