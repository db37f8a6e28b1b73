// The value of an op's attribute.
#ifndef KEEN_LIB_OPS_ATTR_VALUE_H_
#define KEEN_LIB_OPS_ATTR_VALUE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "lib/support/host_tensor.h"

namespace keen {

// The values are those of TF_AttrType.
enum class AttrKind : uint8_t {
  kString = 0,
  kInt = 1,
  kFloat = 2,
  kBool = 3,
  kType = 4,
  kShape = 5,
  kTensor = 6,
  kPlaceholder = 7,
  kFunction = 8,
};

struct PartialShape {
  bool has_rank = false;
  Dims sizes;  // -1 where unknown
};

// What a setter leaves when its arguments make no value, such as a list of length -1. Setters
// cannot report, so running the op does.
struct MalformedAttr {
  std::string reason;
};

struct NamedAttrs;
using FunctionRef = std::shared_ptr<const NamedAttrs>;

// std::monostate means unset. An empty list of any kind is a valid value for every list attribute.
using AttrValue =
    std::variant<std::monostate, std::string, int64_t, float, bool, DType, PartialShape, HostTensor,
                 FunctionRef, std::vector<std::string>, Dims, std::vector<float>, std::vector<bool>,
                 std::vector<DType>, std::vector<PartialShape>, std::vector<HostTensor>,
                 std::vector<FunctionRef>, MalformedAttr>;

// A function's name with the attributes to call it with.
struct NamedAttrs {
  std::string name;
  std::vector<std::pair<std::string, AttrValue>> attrs;
};

struct AttrType {
  friend bool operator==(AttrType, AttrType) = default;

  AttrKind kind = AttrKind::kInt;
  bool is_list = false;
};

// Nothing for a value that is unset or malformed.
std::optional<AttrType> TypeOf(const AttrValue& value);
// "int", "list(type)"
std::string ToString(AttrType type);

// Nothing for a value that is not a list.
std::optional<size_t> ListLength(const AttrValue& value);
AttrValue EmptyList(AttrKind kind);

// One value for each attribute of an OpDef, in its order.
using AttrValues = absl::InlinedVector<AttrValue, 4>;

}  // namespace keen

#endif  // KEEN_LIB_OPS_ATTR_VALUE_H_
