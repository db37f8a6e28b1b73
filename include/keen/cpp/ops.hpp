// Operators and the common ops, with NumPy's broadcasting. Op runs any other.
#ifndef KEEN_CPP_OPS_HPP_
#define KEEN_CPP_OPS_HPP_

#include <cmath>
#include <numeric>

#include "keen/cpp/op.hpp"

namespace keen {
inline namespace v1 {

inline Tensor Cast(const Tensor& x, TF_DataType dtype) {
  return x.dtype() == dtype ? x : Op("Cast", {x}).Type("DstT", dtype).Result();
}

// A scalar of any dtype. Its value is an argument of the kernels, so a new one compiles nothing.
template <typename Number>
Tensor Scalar(Number value, TF_DataType dtype) {
  return dtype == TF_FLOAT ? Tensor(static_cast<float>(value)) : Cast(Tensor(value), dtype);
}

inline Tensor IntList(const std::vector<int64_t>& values) {
  return {{static_cast<int64_t>(values.size())}, values};
}

// Scalar, but throws if an integer dtype cannot hold the value.
template <typename Number>
Tensor ExactScalar(Number value, TF_DataType dtype) {
  const bool is_signed =
      dtype == TF_INT8 || dtype == TF_INT16 || dtype == TF_INT32 || dtype == TF_INT64;
  if (is_signed || dtype == TF_UINT8 || dtype == TF_UINT16 || dtype == TF_UINT32 ||
      dtype == TF_UINT64) {
    const auto wide = static_cast<long double>(value);
    const int bits = static_cast<int>(8 * TF_DataTypeSize(dtype));
    const long double end = std::ldexp(1.0L, is_signed ? bits - 1 : bits);
    if (wide != std::trunc(wide) || wide >= end || wide < (is_signed ? -end : 0)) {
      throw Error(TF_INVALID_ARGUMENT, std::to_string(value) + " is beside a tensor of " +
                                           (is_signed ? "int" : "uint") + std::to_string(bits) +
                                           ", which cannot hold it; cast the tensor first");
    }
  }
  return Scalar(value, dtype);
}

// Beside a tensor, a number takes its dtype: `1 - x`.
#define KEEN_BINARY_OP(function, op_name)                                               \
  inline Tensor function(const Tensor& a, const Tensor& b) {                            \
    return Op(op_name, {a, b}).Result();                                                \
  }                                                                                     \
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>> \
  Tensor function(const Tensor& a, Number b) {                                          \
    return function(a, ExactScalar(b, a.dtype()));                                      \
  }                                                                                     \
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>> \
  Tensor function(Number a, const Tensor& b) {                                          \
    return function(ExactScalar(a, b.dtype()), b);                                      \
  }
KEEN_BINARY_OP(operator+, "AddV2")
KEEN_BINARY_OP(operator-, "Sub")
KEEN_BINARY_OP(operator*, "Mul")
KEEN_BINARY_OP(operator/, "Div")
KEEN_BINARY_OP(operator==, "Equal")
KEEN_BINARY_OP(operator!=, "NotEqual")
KEEN_BINARY_OP(operator<, "Less")
KEEN_BINARY_OP(operator<=, "LessEqual")
KEEN_BINARY_OP(operator>, "Greater")
KEEN_BINARY_OP(operator>=, "GreaterEqual")
KEEN_BINARY_OP(operator&, "LogicalAnd")
KEEN_BINARY_OP(operator|, "LogicalOr")
KEEN_BINARY_OP(Pow, "Pow")
KEEN_BINARY_OP(Maximum, "Maximum")
KEEN_BINARY_OP(Minimum, "Minimum")
#undef KEEN_BINARY_OP

inline Tensor operator-(const Tensor& x) { return Op("Neg", {x}).Result(); }
inline Tensor operator~(const Tensor& x) { return Op("LogicalNot", {x}).Result(); }

#define KEEN_UNARY_OP(name) \
  inline Tensor name(const Tensor& x) { return Op(#name, {x}).Result(); }
KEEN_UNARY_OP(Abs)
KEEN_UNARY_OP(Cos)
KEEN_UNARY_OP(Exp)
KEEN_UNARY_OP(Floor)
KEEN_UNARY_OP(Log)
KEEN_UNARY_OP(LogSoftmax)
KEEN_UNARY_OP(OnesLike)
KEEN_UNARY_OP(Relu)
KEEN_UNARY_OP(Rsqrt)
KEEN_UNARY_OP(Sigmoid)
KEEN_UNARY_OP(Sin)
KEEN_UNARY_OP(Softmax)
KEEN_UNARY_OP(Softplus)
KEEN_UNARY_OP(Sqrt)
KEEN_UNARY_OP(Square)
KEEN_UNARY_OP(StopGradient)
KEEN_UNARY_OP(Tanh)
KEEN_UNARY_OP(ZerosLike)
#undef KEEN_UNARY_OP

// 0 to the rank of `x`, which need not be known while tracing.
inline Tensor AllAxes(const Tensor& x) {
  if (x.rank() < 0) return Op("Range", {Tensor(0), Op("Rank", {x}).Result(), Tensor(1)}).Result();
  std::vector<int64_t> axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return IntList(axes);
}

// Over some axes, of which negative ones count from the end, or over all.
#define KEEN_REDUCTION(name)                                                                      \
  inline Tensor name(const Tensor& x, const std::vector<int64_t>& axes, bool keep_dims = false) { \
    return Op(#name, {x, IntList(axes)}).Bool("keep_dims", keep_dims).Result();                   \
  }                                                                                               \
  inline Tensor name(const Tensor& x) { return Op(#name, {x, AllAxes(x)}).Result(); }
KEEN_REDUCTION(Max)
KEEN_REDUCTION(Mean)
KEEN_REDUCTION(Min)
KEEN_REDUCTION(Prod)
KEEN_REDUCTION(Sum)
#undef KEEN_REDUCTION

inline Tensor ArgMax(const Tensor& x, int axis, TF_DataType dtype = TF_INT64) {
  return Op("ArgMax", {x, Tensor(axis)}).Type("output_type", dtype).Result();
}

// [...,m,k] x [...,k,n]
inline Tensor MatMul(const Tensor& a, const Tensor& b) {
  return Op("BatchMatMulV2", {a, b}).Result();
}

// On images [batch, height, width, channels]. The filter is [height, width, inputs, outputs], and
// the padding "SAME" or "VALID".
inline Tensor Conv2D(const Tensor& images, const Tensor& filter, int64_t stride = 1,
                     const char* padding = "SAME") {
  return Op("Conv2D", {images, filter})
      .Ints("strides", {1, stride, stride, 1})
      .String("padding", padding)
      .Result();
}

// Over squares of `size` that do not overlap.
inline Tensor MaxPool(const Tensor& images, int64_t size, const char* padding = "VALID") {
  const std::vector<int64_t> window = {1, size, size, 1};
  return Op("MaxPool", {images})
      .Ints("ksize", window)
      .Ints("strides", window)
      .String("padding", padding)
      .Result();
}

inline Tensor Where(const Tensor& condition, const Tensor& if_true, const Tensor& if_false) {
  return Op("SelectV2", {condition, if_true, if_false}).Result();
}

// One size may be -1.
inline Tensor Reshape(const Tensor& x, const Shape& shape) {
  return Op("Reshape", {x, IntList(shape)}).Result();
}

inline Tensor Transpose(const Tensor& x, const std::vector<int64_t>& permutation = {1, 0}) {
  return Op("Transpose", {x, IntList(permutation)}).Result();
}

// A size of -1 reaches to the end.
inline Tensor Slice(const Tensor& x, const std::vector<int64_t>& begin, const Shape& size) {
  return Op("Slice", {x, IntList(begin), IntList(size)}).Result();
}

inline Tensor Gather(const Tensor& x, const Tensor& indices, int axis = 0) {
  return Op("GatherV2", {x, indices, Tensor(axis)}).Result();
}

inline Tensor Concat(const Tensors& pieces, int axis) {
  if (pieces.size() == 1) return pieces[0];
  return Op("ConcatV2").InputList(pieces).Input(Tensor(axis)).Result();
}

inline Tensor Stack(const Tensors& pieces, int axis = 0) {
  return Op("Pack").InputList(pieces).Int("axis", axis).Result();
}

inline Tensor Full(const Shape& shape, double value, TF_DataType dtype = TF_FLOAT) {
  return Op("Fill", {IntList(shape), Scalar(value, dtype)}).Result();
}

// The loss of each row of `logits`, given its class.
inline Tensor CrossEntropy(const Tensor& logits, const Tensor& labels) {
  return Op("SparseSoftmaxCrossEntropyWithLogits", {logits, labels}).Results(2)[0];
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_HPP_
