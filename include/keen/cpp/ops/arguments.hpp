// What the functions on tensors take: numbers, sizes and axes.
#ifndef KEEN_CPP_OPS_ARGUMENTS_HPP_
#define KEEN_CPP_OPS_ARGUMENTS_HPP_

#include <cmath>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "keen/cpp/op.hpp"

namespace keen {
inline namespace v1 {

namespace detail {

template <typename T>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<T>>;
template <typename T>
using IfInteger = std::enable_if_t<(std::is_integral_v<T> && !std::is_same_v<T, bool>) ||
                                   (std::is_enum_v<T> && std::is_convertible_v<T, int64_t> &&
                                    !std::is_same_v<T, TF_DataType>)>;
// A Tensor or a Variable.
template <typename T>
using IfTensor = std::enable_if_t<std::is_convertible_v<const T&, Tensor>>;

[[noreturn]] inline void Refuse(const char* function, const std::string& reason) {
  throw Error(TF_INVALID_ARGUMENT, function + (": " + reason));
}

inline int KnownRank(const char* function, const Tensor& x) {
  x.CheckedHandle(function);
  if (x.rank() < 0) Refuse(function, "the traced tensor's rank is unknown; Reshape it first");
  return x.rank();
}

// `axis` counted from the start.
inline int AxisOf(const char* function, const Tensor& x, int64_t axis) {
  const int rank = KnownRank(function, x);
  if (axis < -rank || axis >= rank)
    Refuse(function, "the shape " + ToString(x.shape()) + " has no axis " + std::to_string(axis));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

inline bool IsSigned(TF_DataType dtype) {
  return dtype == TF_INT8 || dtype == TF_INT16 || dtype == TF_INT32 || dtype == TF_INT64;
}
inline bool IsInteger(TF_DataType dtype) {
  return IsSigned(dtype) || dtype == TF_UINT8 || dtype == TF_UINT16 || dtype == TF_UINT32 ||
         dtype == TF_UINT64;
}
inline bool IsComplex(TF_DataType dtype) { return dtype == TF_COMPLEX64 || dtype == TF_COMPLEX128; }

}  // namespace detail

// `x` in another dtype. Floats become integers by dropping their fractions.
inline Tensor Cast(const Tensor& x, TF_DataType dtype) {
  return x.dtype() == dtype ? x : Op("Cast", {x}).Type("DstT", dtype).Result();
}

// A scalar of any dtype. Its value is an argument of the kernels, so a new one compiles nothing.
template <typename Number>
Tensor Scalar(Number value, TF_DataType dtype) {
  return dtype == TF_FLOAT ? Tensor(static_cast<float>(value)) : Cast(Tensor(value), dtype);
}

// Scalar, but throws if an integer dtype cannot hold the value.
template <typename Number>
Tensor ExactScalar(Number value, TF_DataType dtype) {
  if (detail::IsInteger(dtype)) {
    const bool is_signed = detail::IsSigned(dtype);
    const auto wide = static_cast<long double>(value);
    const int bits = static_cast<int>(8 * TF_DataTypeSize(dtype));
    const long double end = std::ldexp(1.0L, is_signed ? bits - 1 : bits);
    if (wide != std::trunc(wide) || wide >= end || wide < (is_signed ? -end : 0)) {
      throw Error(TF_INVALID_ARGUMENT, ToString(Tensor(value)) + " is beside a tensor of " +
                                           (is_signed ? "int" : "uint") + std::to_string(bits) +
                                           ", which cannot hold it; cast the tensor first");
    }
  }
  return Scalar(value, dtype);
}

// A vector of i64.
inline Tensor IntList(const std::vector<int64_t>& values) {
  return {{static_cast<int64_t>(values.size())}, values};
}

// An argument that is a tensor, or a number that takes the dtype of the tensors beside it.
class Operand {
 public:
  template <typename T, typename = detail::IfTensor<T>>
  Operand(const T& tensor) : tensor_(tensor) {}
  template <typename Number, typename = detail::IfNumber<Number>>
  Operand(Number number)
      : number_(number),
        dtype_(std::is_same_v<Number, bool> ? TF_BOOL
               : std::is_integral_v<Number> ? TF_INT32
                                            : TF_FLOAT),
        to_tensor_([](long double value, TF_DataType dtype) {
          return ExactScalar(static_cast<Number>(value), dtype);
        }) {}

  bool is_number() const { return to_tensor_ != nullptr; }
  long double number() const { return number_; }
  // That of a number alone is bool, i32 or f32.
  TF_DataType dtype() const { return is_number() ? dtype_ : tensor_.dtype(); }
  // The number as a scalar of `dtype`, or the tensor as it is.
  Tensor Beside(TF_DataType dtype) const {
    return is_number() ? to_tensor_(number_, dtype) : tensor_;
  }

 private:
  Tensor tensor_;
  long double number_ = 0;
  TF_DataType dtype_ = TF_FLOAT;
  Tensor (*to_tensor_)(long double, TF_DataType) = nullptr;
};

// A size or a position: a number, or a scalar tensor of integers, such as SizeOf gives.
class DynamicInt {
 public:
  template <typename Integer, typename = detail::IfInteger<Integer>>
  DynamicInt(Integer number) : number_(static_cast<int64_t>(number)) {}
  DynamicInt(Tensor scalar) : scalar_(std::move(scalar)) {
    if (!detail::IsInteger(scalar_.dtype()) || scalar_.rank() > 0) {
      throw Error(TF_INVALID_ARGUMENT, "a size or a position is " + DTypeName(scalar_.dtype()) +
                                           ToString(scalar_.shape()) +
                                           "; expected a scalar of integers");
    }
  }

  bool is_number() const { return scalar_.is_null(); }
  // 0 unless it is a number.
  int64_t number() const { return number_; }
  // Null if it is a number.
  const Tensor& scalar() const { return scalar_; }
  bool Is(int64_t number) const { return is_number() && number_ == number; }
  // As a scalar of i32 or i64.
  Tensor ToTensor(TF_DataType dtype = TF_INT64) const {
    if (!is_number()) return Cast(scalar_, dtype);
    const auto narrow = static_cast<int32_t>(number_);
    return dtype == TF_INT32 && narrow == number_ ? Tensor(narrow) : ExactScalar(number_, dtype);
  }

 private:
  int64_t number_ = 0;
  Tensor scalar_;
};

// A shape in which some sizes may be tensors: `{SizeOf(x, 0), 4, -1}`.
class DynamicShape : public std::vector<DynamicInt> {
 public:
  using vector::vector;
  DynamicShape(const Shape& shape) : vector(shape.begin(), shape.end()) {}

  // As a vector of i32 or i64.
  Tensor ToTensor(TF_DataType dtype = TF_INT64) const {
    Shape numbers;
    for (const DynamicInt& item : *this) {
      if (item.is_number()) numbers.push_back(item.number());
    }
    if (numbers.size() == size() && dtype == TF_INT64) return IntList(numbers);
    Tensors scalars;
    for (const DynamicInt& item : *this) scalars.push_back(item.ToTensor(dtype));
    return Op("Pack").InputList(scalars).Result();
  }
};

// One axis, or a list of them. Negative ones count from the end.
class Axes : public std::vector<int64_t> {
 public:
  using vector::vector;
  Axes(std::vector<int64_t> axes) : vector(std::move(axes)) {}
  template <typename Integer, typename = detail::IfInteger<Integer>>
  Axes(Integer axis) : vector{static_cast<int64_t>(axis)} {}
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_ARGUMENTS_HPP_
