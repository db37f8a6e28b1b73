// The C++ types of elements, and conversions between them.
#ifndef KEEN_LIB_SUPPORT_SCALAR_H_
#define KEEN_LIB_SUPPORT_SCALAR_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "lib/support/dtype.h"

namespace keen {

// IEEE binary16. Rounds to nearest even, and keeps subnormals whatever the CPU's denormal mode.
struct Float16 {
  Float16() = default;
  explicit Float16(float value) {
    const uint32_t word = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffff;
    if (magnitude > 0x7f800000) {
      bits = 0x7e00;
    } else if (magnitude >= 0x47800000) {
      bits = 0x7c00;
    } else if (magnitude < 0x38800000) {
      // Adding one half leaves the subnormal's digits, rounded, at the bottom of the word.
      bits = std::bit_cast<uint32_t>(std::fabs(value) + 0.5F) - 0x3f000000;
    } else {
      bits = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    }
    bits |= word >> 16 & 0x8000;
  }
  explicit operator float() const {
    const uint32_t magnitude = bits & 0x7fff;
    const uint32_t rebias = magnitude >= 0x7c00 ? 0x70000000 : 0x38000000;
    const float value = magnitude < 0x400 ? static_cast<float>(magnitude) * 0x1p-24F
                                          : std::bit_cast<float>((magnitude << 13) + rebias);
    return (bits & 0x8000) != 0 ? -value : value;
  }

  uint16_t bits;
};

// The upper half of a float. Rounds to nearest even.
struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(float value) {
    const uint32_t word = std::bit_cast<uint32_t>(value);
    bits = std::isnan(value) ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

  uint16_t bits;
};

// A stored bool. Clients may fill the byte with anything, which C++'s bool would not allow.
struct Bool {
  Bool() = default;
  explicit Bool(bool value) : byte(value ? 1 : 0) {}
  explicit operator bool() const { return byte != 0; }

  uint8_t byte;
};

// The type in which arithmetic on a stored `T` is done.
template <typename T>
using Arithmetic = std::conditional_t<std::is_same_v<T, Bool>, bool,
                                      std::conditional_t<std::is_class_v<T>, float, T>>;

// The `convert` primitive. Floats truncate and saturate to integers, with NaN giving 0; integers
// wrap; the half types are reached through f32.
template <typename To, typename From>
To ConvertScalar(From stored) {
  const auto value = static_cast<Arithmetic<From>>(stored);
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<Arithmetic<From>>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<Arithmetic<From>>(Limits::min())) return Limits::min();
    if (value >= static_cast<Arithmetic<From>>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(static_cast<Arithmetic<To>>(value));
}

// Calls `visitor` with a value of the C++ type that stores `dtype`, one of kMachineTypes.
template <typename Visitor>
decltype(auto) VisitMachineType(DType dtype, Visitor&& visitor) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type.
  switch (dtype) {
    case DType::kF16:
      return visitor(Float16{});
    case DType::kBF16:
      return visitor(BFloat16{});
    case DType::kF32:
      return visitor(float{});
    case DType::kF64:
      return visitor(double{});
    case DType::kI8:
      return visitor(int8_t{});
    case DType::kI16:
      return visitor(int16_t{});
    case DType::kI32:
      return visitor(int32_t{});
    case DType::kI64:
      return visitor(int64_t{});
    case DType::kU8:
      return visitor(uint8_t{});
    case DType::kU16:
      return visitor(uint16_t{});
    case DType::kU32:
      return visitor(uint32_t{});
    case DType::kU64:
      return visitor(uint64_t{});
    default:
      return visitor(Bool{});
  }
  // NOLINTEND(bugprone-branch-clone)
}

// The stored bits of `value` converted to `dtype`, in the low bytes of a word.
template <typename From>
uint64_t BitsOf(DType dtype, From value) {
  return VisitMachineType(dtype, [&]<typename T>(T) {
    const T converted = ConvertScalar<T>(value);
    uint64_t bits = 0;
    std::memcpy(&bits, &converted, sizeof(T));
    return bits;
  });
}

// The element of type `dtype` at `address`, converted to `To`.
template <typename To>
To LoadScalar(DType dtype, const void* address) {
  return VisitMachineType(dtype, [&]<typename T>(T stored) {
    std::memcpy(&stored, address, sizeof(T));
    return ConvertScalar<To>(stored);
  });
}

// The bits of the least and greatest values of `dtype`: the infinities, for floats.
inline uint64_t LowestBits(DType dtype) {
  return dtype == DType::kBool ? 0 : BitsOf(dtype, -std::numeric_limits<double>::infinity());
}
inline uint64_t HighestBits(DType dtype) {
  return BitsOf(dtype, std::numeric_limits<double>::infinity());
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_SCALAR_H_
