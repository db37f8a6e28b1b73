// Tensors written as text.
#ifndef KEEN_TOOLS_KEEN_RUN_LITERAL_H_
#define KEEN_TOOLS_KEEN_RUN_LITERAL_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "lib/support/host_tensor.h"

namespace keen::tools {

// The stored bits of one element, such as "-3", "0.5", "nan" or "true". Floats round to nearest;
// a value beyond the dtype's range is an error.
absl::StatusOr<uint64_t> ParseElement(absl::string_view text, DType dtype);

// Nested lists of the type's shape, or one element for all. "[]" is any tensor without elements.
absl::StatusOr<HostTensor> ParseLiteral(absl::string_view text, const TensorType& type);

// The length of the first list at each depth.
Dims ShapeOfLiteral(absl::string_view text);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_LITERAL_H_
