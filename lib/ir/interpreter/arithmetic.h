// Scalar arithmetic that is defined for every input.
#ifndef KEEN_LIB_IR_INTERPRETER_ARITHMETIC_H_
#define KEEN_LIB_IR_INTERPRETER_ARITHMETIC_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "lib/support/scalar.h"

namespace keen::interpreter {

// Integers wrap, which C++ promises only for unsigned types at least as wide as int.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>,
                                    std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>, T>;

// What sums and products of a stored `T` accumulate in.
template <typename T>
using Accumulator = std::conditional_t<std::is_integral_v<Arithmetic<T>>, uint64_t, double>;

template <typename T>
T Negate(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

template <typename T>
T Divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return Negate(a);
  }
  return a / b;
}

template <typename T>
T Remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <typename T>
T Power(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    Wrapping<T> power = 1;
    Wrapping<T> square = static_cast<std::make_unsigned_t<T>>(a);
    for (auto bits = static_cast<std::make_unsigned_t<T>>(b); bits != 0;
         bits >>= 1, square *= square) {
      if (bits & 1) power *= square;
    }
    return static_cast<T>(power);
  } else {
    return std::pow(a, b);
  }
}

template <typename T>
T ClampShift(T count) {
  return std::clamp<T>(count, 0, 8 * sizeof(T) - 1);
}

template <typename T>
T ShiftLeft(T a, T count) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) << ClampShift(count));
}

template <typename T>
T ShiftRight(T a, T count) {
  return static_cast<T>(a >> ClampShift(count));
}

// NaN if either is; otherwise `b` unless `a` is greater.
template <typename T>
T Maximum(T a, T b) {
  return a > b || std::isnan(a) ? a : b;
}

template <typename T>
T Minimum(T a, T b) {
  return a < b || std::isnan(a) ? a : b;
}

}  // namespace keen::interpreter

#endif  // KEEN_LIB_IR_INTERPRETER_ARITHMETIC_H_
