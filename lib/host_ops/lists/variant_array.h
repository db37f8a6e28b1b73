// Tensors of variants of any shape, such as a batch of sparse tensors or of lists, and the variants
// that hold a dense or ragged tensor.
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

// The same for variants of every kind.
using Objects = std::vector<std::shared_ptr<HostObject>>;

// The elements [begin, end) in row-major order, or all of them.
absl::StatusOr<Objects> ObjectsIn(const HostTensor& tensor, int64_t begin = 0,
                                  int64_t end = INT64_MAX);
// There is an element for each of `shape`.
HostTensor ObjectArray(Dims shape, Objects elements);

// Whether it is a tensor of variants other than a single list or other such object.
bool IsVariantArray(const Handle& value);
// As ObjectsIn and ObjectArray. NOT_FOUND for a list.
absl::StatusOr<Variants> VariantsIn(const Tensor& tensor, int64_t begin = 0,
                                    int64_t end = INT64_MAX);
HostTensor VariantArray(Dims shape, Variants elements);
// RESOURCE_EXHAUSTED if an array cannot have that many elements.
absl::Status CheckVariantCount(int64_t count);

// For an op such as Pack or GatherV2, the same op on variants. Null for any other.
const OpDef* FindMovingForm(const OpDef& op);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_VARIANT_ARRAY_H_
