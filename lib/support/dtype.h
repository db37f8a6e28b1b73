// Element types.
#ifndef KEEN_LIB_SUPPORT_DTYPE_H_
#define KEEN_LIB_SUPPORT_DTYPE_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keen {

// The values are those of TF_DataType. Clients may pass any int, so not every value is named.
enum class DType : int32_t {
  kInvalid = 0,
  kF32 = 1,
  kF64 = 2,
  kI32 = 3,
  kU8 = 4,
  kI16 = 5,
  kI8 = 6,
  kString = 7,
  kC64 = 8,
  kI64 = 9,
  kBool = 10,
  kQI8 = 11,
  kQU8 = 12,
  kQI32 = 13,
  kBF16 = 14,
  kQI16 = 15,
  kQU16 = 16,
  kU16 = 17,
  kC128 = 18,
  kF16 = 19,
  kResource = 20,
  kVariant = 21,
  kU32 = 22,
  kU64 = 23,
  kF8E5M2 = 24,
  kF8E4M3FN = 25,
  kF8E4M3FNUZ = 26,
  kF8E4M3B11FNUZ = 27,
  kF8E5M2FNUZ = 28,
  kI4 = 29,
  kU4 = 30,
};
inline constexpr int kDTypeCount = 31;

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype) : bits_(uint64_t{1} << static_cast<int>(dtype)) {}
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (DType dtype : dtypes) bits_ |= DTypeSet(dtype).bits_;
  }
  static constexpr DTypeSet All() { return FromBits((uint64_t{1} << kDTypeCount) - 2); }

  constexpr bool Contains(DType dtype) const {
    return static_cast<uint32_t>(dtype) < kDTypeCount && (bits_ & DTypeSet(dtype).bits_) != 0;
  }
  constexpr DTypeSet operator|(DTypeSet other) const { return FromBits(bits_ | other.bits_); }
  constexpr DTypeSet operator-(DTypeSet other) const { return FromBits(bits_ & ~other.bits_); }
  friend constexpr bool operator==(DTypeSet, DTypeSet) = default;

  // "f32, f64"
  std::string ToString() const;

 private:
  static constexpr DTypeSet FromBits(uint64_t bits) {
    DTypeSet set;
    set.bits_ = bits;
    return set;
  }

  uint64_t bits_ = 0;
};

inline constexpr DTypeSet kHalfTypes = {DType::kF16, DType::kBF16};
inline constexpr DTypeSet kFloatTypes = kHalfTypes | DType::kF32 | DType::kF64;
inline constexpr DTypeSet kSignedTypes = {DType::kI8, DType::kI16, DType::kI32, DType::kI64};
inline constexpr DTypeSet kUnsignedTypes = {DType::kU8, DType::kU16, DType::kU32, DType::kU64};
inline constexpr DTypeSet kIntegerTypes = kSignedTypes | kUnsignedTypes;
inline constexpr DTypeSet kIndexTypes = {DType::kI32, DType::kI64};
inline constexpr DTypeSet kRealTypes = kFloatTypes | kIntegerTypes;
inline constexpr DTypeSet kComplexTypes = {DType::kC64, DType::kC128};
inline constexpr DTypeSet kNumberTypes = kRealTypes | kComplexTypes;
// The types that the dialect has and kernels compute on.
inline constexpr DTypeSet kMachineTypes = kRealTypes | DType::kBool;

constexpr bool IsValid(DType dtype) { return DTypeSet::All().Contains(dtype); }
constexpr bool IsHalf(DType dtype) { return kHalfTypes.Contains(dtype); }
constexpr bool IsFloat(DType dtype) { return kFloatTypes.Contains(dtype); }
constexpr bool IsSigned(DType dtype) { return kSignedTypes.Contains(dtype); }
constexpr bool IsInteger(DType dtype) { return kIntegerTypes.Contains(dtype); }
constexpr bool IsComplex(DType dtype) { return kComplexTypes.Contains(dtype); }

// Bytes that an element takes in a buffer: a TF_TString cell for strings, and 0 for resources,
// variants and invalid values.
size_t ByteWidth(DType dtype);

// "f32", "bool", "string"
std::string Name(DType dtype);
std::optional<DType> ParseDType(absl::string_view name);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_DTYPE_H_
