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

}  // namespace

std::string DTypeSet::ToString() const {
  std::string text;
  for (int i = 0; i < kDTypeCount; ++i) {
    if (Contains(DType{i})) absl::StrAppend(&text, text.empty() ? "" : ", ", kDTypes[i].name);
  }
  return text;
}

size_t ByteWidth(DType dtype) {
  return IsValid(dtype) ? kDTypes[static_cast<int>(dtype)].bytes : 0;
}

std::string Name(DType dtype) {
  const int number = static_cast<int>(dtype);
  return IsValid(dtype) ? kDTypes[number].name : absl::StrCat("invalid dtype ", number);
}

std::optional<DType> ParseDType(absl::string_view name) {
  for (int i = 1; i < kDTypeCount; ++i) {
    if (name == kDTypes[i].name) return DType{i};
  }
  return std::nullopt;
}

}  // namespace keen
