// Variants that hold a dense or ragged tensor. Unlike lists, they can form tensors of any shape, as
// a batch of sparse or ragged tensors does.
#ifndef KEEN_LIB_HOST_OPS_LISTS_VARIANT_ARRAY_H_
#define KEEN_LIB_HOST_OPS_LISTS_VARIANT_ARRAY_H_

#include <memory>
#include <vector>

#include "lib/runtime/eager/call.h"

namespace keen {

// It never changes once it is in a variant.
struct HeldTensor : HostObject {
  explicit HeldTensor(HostTensor values, std::vector<Dims> levels = {})
      : values(std::move(values)), levels(std::move(levels)) {}

  HostTensor values;         // numbers or strings
  std::vector<Dims> levels;  // valid row splits, outermost first
};

// Null stands for a variant that holds nothing, such as an unset element of a list.
using Variants = std::vector<std::shared_ptr<HeldTensor>>;

// Whether it is a tensor of variants that holds no list or other object.
bool IsVariantArray(const Handle& value);
// The elements [begin, end) in row-major order, or all of them. NOT_FOUND for a list.
absl::StatusOr<Variants> VariantsIn(const Tensor& tensor, int64_t begin = 0,
                                    int64_t end = INT64_MAX);
// There is an element for each of `shape`.
HostTensor VariantArray(Dims shape, Variants elements);
// RESOURCE_EXHAUSTED if an array cannot have that many elements.
absl::Status CheckVariantCount(int64_t count);

// For an op such as Pack or GatherV2, the same op on variants. Null for any other.
const OpDef* FindMovingForm(const OpDef& op);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_VARIANT_ARRAY_H_
