#include "lib/ops/attr_value.h"

#include <array>

namespace keen {
namespace {

// After std::monostate, AttrValue has one alternative for each of these, and then a list of each.
constexpr std::array kKinds = {AttrKind::kString, AttrKind::kInt,     AttrKind::kFloat,
                               AttrKind::kBool,   AttrKind::kType,    AttrKind::kShape,
                               AttrKind::kTensor, AttrKind::kFunction};
static_assert(std::variant_size_v<AttrValue> == 2 * kKinds.size() + 2);

}  // namespace

std::optional<AttrType> TypeOf(const AttrValue& value) {
  const size_t position = value.index() - 1;
  if (position >= 2 * kKinds.size()) return std::nullopt;
  return AttrType{kKinds[position % kKinds.size()], position >= kKinds.size()};
}

std::string ToString(AttrType type) {
  constexpr std::array kNames = {"string", "int",    "float",       "bool", "type",
                                 "shape",  "tensor", "placeholder", "func"};
  const char* name = kNames[static_cast<int>(type.kind)];
  return type.is_list ? absl::StrCat("list(", name, ")") : name;
}

std::optional<size_t> ListLength(const AttrValue& value) {
  return std::visit(
      []<typename T>(const T& held) -> std::optional<size_t> {
        if constexpr (requires { held.size(); } && !std::is_same_v<T, std::string>) {
          return held.size();
        }
        return std::nullopt;
      },
      value);
}

AttrValue EmptyList(AttrKind kind) {
  switch (kind) {
    case AttrKind::kString:
      return std::vector<std::string>();
    case AttrKind::kInt:
      return Dims();
    case AttrKind::kFloat:
      return std::vector<float>();
    case AttrKind::kBool:
      return std::vector<bool>();
    case AttrKind::kType:
      return std::vector<DType>();
    case AttrKind::kShape:
      return std::vector<PartialShape>();
    case AttrKind::kTensor:
      return std::vector<HostTensor>();
    default:
      return std::vector<FunctionRef>();
  }
}

}  // namespace keen
