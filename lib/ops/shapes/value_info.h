// What is known of a tensor before its graph runs.
#ifndef KEEN_LIB_OPS_SHAPES_VALUE_INFO_H_
#define KEEN_LIB_OPS_SHAPES_VALUE_INFO_H_

#include <optional>
#include <string>
#include <vector>

#include "lib/ops/shapes/partial_shape.h"

namespace keen {

// A tensor that a resource or a variant holds, such as a variable's value or a list's element.
struct HeldType {
  DType dtype = DType::kInvalid;
  PartialShape shape;
  std::string full_type;  // a client's serialized FullTypeDef, which Keen only hands back
};

struct ValueInfo {
  static ValueInfo Of(HostTensor tensor);
  // A scalar or a vector of integers. An element that does not fit the dtype is unknown.
  static ValueInfo Of(DType dtype, DimSpan shape, absl::Span<const Size> elements);

  bool is_constant() const { return value && unknown_elements.empty(); }
  bool IsElementKnown(int64_t index) const {
    return value && (unknown_elements.empty() || !unknown_elements[index]);
  }
  // Of integers, in row-major order. Unknown if there is no such element.
  Size Element(int64_t index) const;
  // The shape that a vector of sizes stands for. A negative size is unknown.
  PartialShape AsShape() const;

  DType dtype = DType::kInvalid;  // invalid if an op that Keen lacks makes it
  PartialShape shape;
  // A list of sizes may be known in part, as that of [?,28,28] is. Then `unknown_elements` has an
  // entry for each element; otherwise it is empty.
  std::optional<HostTensor> value;
  std::vector<bool> unknown_elements;
  std::vector<HeldType> contents;  // of a resource or a variant; empty if unknown
};

}  // namespace keen

#endif  // KEEN_LIB_OPS_SHAPES_VALUE_INFO_H_
