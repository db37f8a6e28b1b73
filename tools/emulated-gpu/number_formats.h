// The types of PTX, and conversions between their bits and numbers.
#ifndef KEEN_TOOLS_EMULATED_GPU_NUMBER_FORMATS_H_
#define KEEN_TOOLS_EMULATED_GPU_NUMBER_FORMATS_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace keen::emu {

enum class Kind : uint8_t { kBits, kUnsigned, kSigned, kPredicate, kFloat, kBrainFloat };
enum class Rounding : uint8_t { kNearest, kZero, kDown, kUp };

struct Type {
  bool operator==(const Type&) const = default;
  bool is_float() const { return kind >= Kind::kFloat; }
  bool is_signed() const { return kind == Kind::kSigned; }
  int bytes() const { return bits * count / 8; }
  uint64_t mask() const { return ~uint64_t{0} >> (64 - bits); }
  uint64_t sign_bit() const { return uint64_t{1} << (bits - 1); }
  int fraction_bits() const {
    if (bits == 16) return kind == Kind::kFloat ? 10 : 7;
    return bits == 32 ? 23 : 52;
  }
  // The low `bits` of `value`, extended with zeros or the sign.
  uint64_t Extend(uint64_t value) const {
    const uint64_t sign = is_signed() ? sign_bit() : 0;
    return ((value & mask()) ^ sign) - sign;
  }

  Kind kind = Kind::kBits;
  uint8_t bits = 32;  // of one element
  uint8_t count = 1;  // 2 for the likes of f16x2
};

inline constexpr Type kF16{Kind::kFloat, 16};
inline constexpr Type kBF16{Kind::kBrainFloat, 16};
inline constexpr Type kF32{Kind::kFloat, 32};
inline constexpr Type kF64{Kind::kFloat, 64};

inline float AsFloat(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
inline double AsDouble(uint64_t bits) { return std::bit_cast<double>(bits); }
// The GPU has one NaN as the result of f32 arithmetic.
inline uint64_t BitsOf(float value) {
  return std::isnan(value) ? 0x7FFF'FFFF : std::bit_cast<uint32_t>(value);
}
inline uint64_t BitsOf(double value) { return std::bit_cast<uint64_t>(value); }

inline float HalfAsFloat(uint64_t bits) {
  const uint32_t magnitude = bits & 0x7FFF;
  const float subnormal = static_cast<float>(magnitude) * 0x1p-24F;
  const float normal = AsFloat((magnitude << 13) + ((magnitude >= 0x7C00 ? 224U : 112U) << 23));
  const float value = magnitude < 0x400 ? subnormal : normal;
  return bits & 0x8000 ? -value : value;
}

inline double DecodeFloat(uint64_t bits, Type type) {
  if (type.bits == 64) return AsDouble(bits);
  if (type.bits == 32) return AsFloat(bits);
  return type.kind == Kind::kFloat ? HalfAsFloat(bits) : AsFloat(bits << 16);
}

inline uint64_t EncodeFloat(double value, Type type, Rounding rounding = Rounding::kNearest) {
  if (type.bits == 64) return BitsOf(value);
  if (type.bits == 32 && rounding == Rounding::kNearest) return BitsOf(static_cast<float>(value));
  if (std::isnan(value)) return type.sign_bit() - 1;
  const int fraction_bits = type.fraction_bits();
  const int bias = (1 << (type.bits - fraction_bits - 2)) - 1;
  const uint64_t infinity = static_cast<uint64_t>(2 * bias + 1) << fraction_bits;
  const uint64_t sign = std::signbit(value) ? type.sign_bit() : 0;
  if (std::isinf(value)) return sign | infinity;
  if (value == 0) return sign;

  const uint64_t magnitude = BitsOf(std::abs(value));
  const int exponent = static_cast<int>(magnitude >> 52) - 1023;
  const int kept_exponent = std::max(exponent, 1 - bias);
  const int dropped = std::min(52 - fraction_bits + kept_exponent - exponent, 63);
  const uint64_t significand = (magnitude & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const uint64_t unit = uint64_t{1} << dropped;
  const bool is_outward = rounding == (sign ? Rounding::kDown : Rounding::kUp);
  const bool is_nearest = rounding == Rounding::kNearest;
  uint64_t increment = is_outward ? unit - 1 : 0;
  if (is_nearest) increment = unit / 2 - 1 + (significand >> dropped & 1);
  // The leading one adds the 1 that the exponent's field lacks.
  const uint64_t bits = (static_cast<uint64_t>(kept_exponent + bias - 1) << fraction_bits) +
                        ((significand + increment) >> dropped);
  return sign | std::min(bits, is_nearest || is_outward ? infinity : infinity - 1);
}

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_NUMBER_FORMATS_H_
