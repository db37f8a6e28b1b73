// Functions that combine the elements along axes.
#ifndef KEEN_CPP_OPS_REDUCTIONS_HPP_
#define KEEN_CPP_OPS_REDUCTIONS_HPP_

#include "keen/cpp/ops/shapes.hpp"

namespace keen {
inline namespace v1 {

// 0 to the rank of `x`, which need not be known while tracing.
inline Tensor AllAxes(const Tensor& x) {
  if (x.rank() < 0) return Op("Range", {Tensor(0), Op("Rank", {x}).Result(), Tensor(1)}).Result();
  return IntList(detail::Iota(x.rank()));
}

namespace detail {

inline Tensor BoolsAs(TF_DataType dtype, const Tensor& x) {
  return x.dtype() == TF_BOOL ? Cast(x, dtype) : x;
}

inline Tensor AlongAxis(const char* name, const Tensor& x, int axis) {
  AxisOf(name, x, axis);
  return SwapAxes(Op(name, {SwapAxes(x, axis, -1)}).Result(), axis, -1);
}

}  // namespace detail

// Over one axis, over several, or over all. With `keep_dims`, those axes stay and have size 1.
#define KEEN_REDUCTION(name, bool_dtype)                                          \
  inline Tensor name(const Tensor& x, const Axes& axes, bool keep_dims = false) { \
    return Op(#name, {detail::BoolsAs(bool_dtype, x), IntList(axes)})             \
        .Bool("keep_dims", keep_dims)                                             \
        .Result();                                                                \
  }                                                                               \
  inline Tensor name(const Tensor& x) {                                           \
    return Op(#name, {detail::BoolsAs(bool_dtype, x), AllAxes(x)}).Result();      \
  }
KEEN_REDUCTION(All, TF_BOOL)
KEEN_REDUCTION(Any, TF_BOOL)
KEEN_REDUCTION(Max, TF_BOOL)
// That of bools is the fraction that is true, in f32.
KEEN_REDUCTION(Mean, TF_FLOAT)
KEEN_REDUCTION(Min, TF_BOOL)
KEEN_REDUCTION(Prod, TF_INT64)
// That of bools is the number that is true, in i64.
KEEN_REDUCTION(Sum, TF_INT64)
#undef KEEN_REDUCTION

// The variance of floats or complex numbers. The divisor is the count minus `correction`.
inline Tensor Var(const Tensor& x, const Axes& axes, bool keep_dims = false, int correction = 0) {
  if (detail::IsInteger(x.dtype()) || x.dtype() == TF_BOOL)
    detail::Refuse("Var", "the dtype is " + DTypeName(x.dtype()) + "; Cast it to floats first");
  const bool is_complex = detail::IsComplex(x.dtype());
  const Tensor wide = detail::Widened(x);
  const Tensor centred = wide - Mean(wide, axes, true);
  Tensor variance = Mean(Square(is_complex ? Abs(centred) : centred), axes, keep_dims);
  if (correction != 0) {
    const DynamicShape shape = ShapeOf(x);
    DynamicShape sizes;
    for (const int64_t axis : axes) sizes.push_back(shape[detail::AxisOf("Var", x, axis)]);
    const Tensor count = Cast(detail::Product(sizes).ToTensor(), variance.dtype());
    variance *= count / Maximum(count - correction, 0);
  }
  return is_complex ? variance : Cast(variance, x.dtype());
}
inline Tensor Var(const Tensor& x) { return Var(Flatten(x), 0); }

// The standard deviation, which is the square root of Var.
inline Tensor Std(const Tensor& x, const Axes& axes, bool keep_dims = false, int correction = 0) {
  const Tensor deviation = Sqrt(Var(detail::Widened(x), axes, keep_dims, correction));
  return detail::IsComplex(x.dtype()) ? deviation : Cast(deviation, x.dtype());
}
inline Tensor Std(const Tensor& x) { return Std(Flatten(x), 0); }

// `Log(Sum(Exp(x)))`, without overflow.
inline Tensor LogSumExp(const Tensor& x, const Axes& axes, bool keep_dims = false) {
  const Tensor wide = detail::Widened(x);
  const Tensor peak = StopGradient(Max(wide, axes, true));
  const Tensor shift = Where(IsFinite(peak), peak, 0);
  const Tensor result = Cast(Log(Sum(Exp(wide - shift), axes, true)) + shift, x.dtype());
  return keep_dims ? result : Squeeze(result, axes);
}
inline Tensor LogSumExp(const Tensor& x) { return LogSumExp(Flatten(x), 0); }

// The index of the first largest element along an axis.
inline Tensor ArgMax(const Tensor& x, int axis, TF_DataType dtype = TF_INT64) {
  return Op("ArgMax", {x, Tensor(axis)}).Type("output_type", dtype).Result();
}
// The same among all elements, in row-major order.
inline Tensor ArgMax(const Tensor& x) { return ArgMax(Flatten(x), 0); }
// The index of the first smallest element along an axis.
inline Tensor ArgMin(const Tensor& x, int axis, TF_DataType dtype = TF_INT64) {
  return Op("ArgMin", {x, Tensor(axis)}).Type("output_type", dtype).Result();
}
// The same among all elements, in row-major order.
inline Tensor ArgMin(const Tensor& x) { return ArgMin(Flatten(x), 0); }

// The running sums along an axis, each with its own element. Bools count as i64.
inline Tensor Cumsum(const Tensor& x, int axis) {
  return Op("Cumsum", {detail::BoolsAs(TF_INT64, x), Tensor(axis)}).Result();
}
// The running products.
inline Tensor Cumprod(const Tensor& x, int axis) {
  return Op("Cumprod", {detail::BoolsAs(TF_INT64, x), Tensor(axis)}).Result();
}

// Along the last axis, or along another.
inline Tensor Softmax(const Tensor& x) { return Op("Softmax", {x}).Result(); }
inline Tensor Softmax(const Tensor& x, int axis) { return detail::AlongAxis("Softmax", x, axis); }
// The logarithm of Softmax, without its underflow.
inline Tensor LogSoftmax(const Tensor& x) { return Op("LogSoftmax", {x}).Result(); }
inline Tensor LogSoftmax(const Tensor& x, int axis) {
  return detail::AlongAxis("LogSoftmax", x, axis);
}

// The loss of each row of `logits`, given its class.
inline Tensor CrossEntropy(const Tensor& logits, const Tensor& labels) {
  return Op("SparseSoftmaxCrossEntropyWithLogits", {logits, labels}).Results(2)[0];
}

// Whether IsClose holds for all elements. This reads the values, so it cannot be traced.
inline bool AllClose(const Tensor& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8) {
  return All(IsClose(a, b, rtol, atol)).item<bool>();
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_REDUCTIONS_HPP_
