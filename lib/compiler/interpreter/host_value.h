// A number of the host, with the vocabulary that formulas.h uses.
#ifndef KEEN_LIB_COMPILER_INTERPRETER_HOST_VALUE_H_
#define KEEN_LIB_COMPILER_INTERPRETER_HOST_VALUE_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/ir/opcode.h"

namespace keen::compiler {

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)

// `kFma` says whether a multiply-add is rounded once.
template <typename T, bool kFma>
struct HostValue {
  template <typename Other>
  using Of = HostValue<Other, kFma>;
  using Truth = Of<bool>;
  using Wrapping = interpreter::Wrapping<T>;

  // Only that of a float is ever asked for. NOLINTNEXTLINE(readability-identifier-naming)
  static constexpr DType dtype = sizeof(T) == 4 ? DType::kF32 : DType::kF64;

  template <typename Number>
  static HostValue From(Number number) {
    return {static_cast<T>(number)};
  }
  static HostValue Like(double number) { return From(number); }
  Wrapping wrapping() const { return static_cast<Wrapping>(value); }

  HostValue operator-() const { return {-value}; }
  HostValue operator+(HostValue b) const { return From(wrapping() + b.wrapping()); }
  HostValue operator-(HostValue b) const { return From(wrapping() - b.wrapping()); }
  HostValue operator*(HostValue b) const { return From(wrapping() * b.wrapping()); }
  HostValue operator/(HostValue b) const { return {value / b.value}; }
  HostValue operator&(HostValue b) const { return From(wrapping() & b.wrapping()); }
  HostValue operator|(HostValue b) const { return From(wrapping() | b.wrapping()); }
  Truth operator~() const { return {!value}; }
  HostValue operator<<(int bits) const { return From(wrapping() << bits); }
  HostValue operator>>(int bits) const { return {value >> bits}; }
  Truth operator<(HostValue b) const { return {value < b.value}; }
  Truth operator>(HostValue b) const { return {value > b.value}; }
  Truth operator<=(HostValue b) const { return {value <= b.value}; }

  friend Truth Equal(HostValue a, HostValue b) { return {a.value == b.value}; }
  friend Truth IsNan(HostValue a) { return {std::isnan(a.value)}; }
  friend HostValue Lesser(HostValue a, HostValue b) { return a.value < b.value ? a : b; }
  friend HostValue Greater(HostValue a, HostValue b) { return a.value > b.value ? a : b; }
  friend HostValue Abs(HostValue a) { return {std::abs(a.value)}; }
  friend HostValue Round(HostValue a) { return {std::nearbyint(a.value)}; }
  friend HostValue MultiplyAdd(HostValue a, HostValue b, HostValue c) {
    if constexpr (kFma && std::is_floating_point_v<T>) return {std::fma(a.value, b.value, c.value)};
    return a * b + c;
  }
  friend auto Bits(HostValue a) {
    using Integer = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
    return Of<Integer>{std::bit_cast<Integer>(a.value)};
  }
  friend Of<int32_t> ToI32(HostValue a) { return Of<int32_t>::From(a.value); }
  friend Of<double> ToF64(HostValue a) { return {a.value}; }

  T value;
};

template <typename V, bool kFma>
V Select(HostValue<bool, kFma> condition, V a, V b) {
  return {condition.value ? a.value : b.value};
}

template <typename Integer, typename T, bool kFma>
HostValue<T, kFma> FromBits(HostValue<Integer, kFma> bits, HostValue<T, kFma> /*like*/) {
  return {std::bit_cast<T>(bits.value)};
}

template <typename From, typename T, bool kFma>
HostValue<T, kFma> CastLike(HostValue<From, kFma> x, HostValue<T, kFma> /*like*/) {
  return {static_cast<T>(x.value)};
}

template <typename V, bool kFma>
V FromLibmWhere(HostValue<bool, kFma> condition, Opcode function, V x, V otherwise) {
  if (!condition.value) return otherwise;
  return {function == Opcode::kSin ? std::sin(x.value) : std::cos(x.value)};
}

#pragma clang attribute pop

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_INTERPRETER_HOST_VALUE_H_
