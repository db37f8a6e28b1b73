#include "lib/support/dtype.h"

#include <array>

#include "absl/strings/str_cat.h"

namespace keen {
namespace {

struct DTypeInfo {
  const char* name;
  size_t bytes;
};

constexpr std::array<DTypeInfo, kDTypeCount> kDTypes = {{
    {"invalid", 0},  {"f32", 4},        {"f64", 8},           {"i32", 4},        {"u8", 1},
    {"i16", 2},      {"i8", 1},         {"string", 24},       {"c64", 8},        {"i64", 8},
    {"bool", 1},     {"qi8", 1},        {"qu8", 1},           {"qi32", 4},       {"bf16", 2},
    {"qi16", 2},     {"qu16", 2},       {"u16", 2},           {"c128", 16},      {"f16", 2},
    {"resource", 0}, {"variant", 0},    {"u32", 4},           {"u64", 8},        {"f8e5m2", 1},
    {"f8e4m3fn", 1}, {"f8e4m3fnuz", 1}, {"f8e4m3b11fnuz", 1}, {"f8e5m2fnuz", 1}, {"i4", 1},
    {"u4", 1},
}};

// TensorFlow 1's reference to a variable is numbered this much higher than the variable's dtype.
constexpr int kReferenceOffset = 100;

}  // namespace

std::string DTypeSet::ToString() const {
  using enum DType;
  std::string text;
  DTypeSet left = *this;
  const auto take = [&](DType dtype) {
    if (left.Contains(dtype)) absl::StrAppend(&text, text.empty() ? "" : ", ", Name(dtype));
    left = left - dtype;
  };
  // The common dtypes come first, by family.
  for (DType dtype :
       {kF16, kBF16, kF32, kF64, kC64, kC128, kI8, kI16, kI32, kI64, kU8, kU16, kU32, kU64, kBool})
    take(dtype);
  for (int i = 1; i < kDTypeCount; ++i) take(DType{i});
  return text;
}

size_t ByteWidth(DType dtype) {
  return IsValid(dtype) ? kDTypes[static_cast<int>(dtype)].bytes : 0;
}

std::string Name(DType dtype) {
  const int number = static_cast<int>(dtype);
  if (IsValid(dtype)) return kDTypes[number].name;
  if (number > kReferenceOffset && number < kReferenceOffset + kDTypeCount)
    return absl::StrCat(kDTypes[number - kReferenceOffset].name, "_ref");
  if (dtype == DType::kInvalid) return "no dtype (unset, or that of a null tensor)";
  return absl::StrCat(number, " (not a dtype)");
}

std::optional<DType> ParseDType(absl::string_view name) {
  for (int i = 1; i < kDTypeCount; ++i) {
    if (name == kDTypes[i].name) return DType{i};
  }
  return std::nullopt;
}

}  // namespace keen
