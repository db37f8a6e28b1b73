// Functions that make tensors from numbers.
#ifndef KEEN_CPP_OPS_CREATION_HPP_
#define KEEN_CPP_OPS_CREATION_HPP_

#include <string>

#include "keen/cpp/ops/shapes.hpp"

namespace keen {
inline namespace v1 {

inline Tensor Full(const DynamicShape& shape, double value, TF_DataType dtype = TF_FLOAT) {
  return Op("Fill", {shape.ToTensor(), Scalar(value, dtype)}).Result();
}
inline Tensor Zeros(const DynamicShape& shape, TF_DataType dtype = TF_FLOAT) {
  return Full(shape, 0, dtype);
}
inline Tensor Ones(const DynamicShape& shape, TF_DataType dtype = TF_FLOAT) {
  return Full(shape, 1, dtype);
}

// `start`, `start + step` and so on, up to but without `stop`.
inline Tensor Arange(const Operand& start, const Operand& stop, const Operand& step,
                     TF_DataType dtype) {
  // Floats count in f64, so that the length does not depend on the dtype.
  TF_DataType counter = dtype == TF_INT32 ? TF_INT32 : TF_INT64;
  for (const Operand* operand : {&start, &stop, &step}) {
    if (!detail::IsInteger(operand->dtype())) counter = TF_DOUBLE;
  }
  const auto count = [&](const Operand& operand) { return Cast(operand.Beside(counter), counter); };
  const bool is_empty = start.is_number() && stop.is_number() && step.is_number() &&
                        (stop.number() - start.number()) * step.number() < 0;
  return Cast(Op("Range", {count(start), count(is_empty ? start : stop), count(step)}).Result(),
              dtype);
}
inline Tensor Arange(const Operand& start, const Operand& stop, TF_DataType dtype) {
  return Arange(start, stop, 1, dtype);
}
inline Tensor Arange(const Operand& stop, TF_DataType dtype) { return Arange(0, stop, 1, dtype); }
// The dtype is that of a tensor among the arguments. Numbers give i32, or f32 if one is a float.
inline Tensor Arange(const Operand& start, const Operand& stop, const Operand& step = 1) {
  TF_DataType dtype = TF_INT32;
  for (const Operand* operand : {&start, &stop, &step}) {
    const bool decides = !operand->is_number() || operand->dtype() == TF_FLOAT;
    if (decides && detail::IsInteger(dtype)) dtype = operand->dtype();
  }
  return Arange(start, stop, step, dtype);
}
inline Tensor Arange(const Operand& stop) { return Arange(0, stop); }

// `count` evenly spaced numbers, of which the first is `start` and the last `stop`.
inline Tensor Linspace(double start, double stop, const DynamicInt& count,
                       TF_DataType dtype = TF_FLOAT) {
  if (count.Is(0)) return Zeros({0}, dtype);
  return Cast(Op("LinSpace", {Tensor(start), Tensor(stop), count.ToTensor()}).Result(), dtype);
}

// Adds a last axis of size `classes`, which is 1 at the index and 0 elsewhere. An index that is out
// of range gives only zeros.
inline Tensor OneHot(const Tensor& indices, const DynamicInt& classes,
                     TF_DataType dtype = TF_FLOAT) {
  return Op("OneHot", {indices, classes.ToTensor(TF_INT32), Scalar(1, dtype), Scalar(0, dtype)})
      .Result();
}

// A matrix with ones on its diagonal.
inline Tensor Eye(const DynamicInt& rows, const DynamicInt& columns, TF_DataType dtype = TF_FLOAT) {
  if (rows.number() < 0)
    detail::Refuse("Eye", "got " + std::to_string(rows.number()) + " rows; expected 0 or more");
  return OneHot(Arange(rows.ToTensor(TF_INT32)), columns, dtype);
}
inline Tensor Eye(const DynamicInt& size, TF_DataType dtype = TF_FLOAT) {
  return Eye(size, size, dtype);
}

namespace detail {

// For each element of the matrices in `x`, its column minus its row.
inline Tensor Diagonals(const char* function, const Tensor& x) {
  if (KnownRank(function, x) < 2)
    Refuse(function, "the shape is " + ToString(x.shape()) + "; expected at least 2 axes");
  return Arange(SizeOf(x, -1)) - ExpandDims(Arange(SizeOf(x, -2)), 1);
}

}  // namespace detail

// The matrices in the last two axes, with zeros above a diagonal. 1 is the one above the main one.
inline Tensor Tril(const Tensor& x, const DynamicInt& diagonal = 0) {
  return Where(detail::Diagonals("Tril", x) <= diagonal.ToTensor(TF_INT32), x, 0);
}
// The same with zeros below the diagonal.
inline Tensor Triu(const Tensor& x, const DynamicInt& diagonal = 0) {
  return Where(detail::Diagonals("Triu", x) >= diagonal.ToTensor(TF_INT32), x, 0);
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_CREATION_HPP_
