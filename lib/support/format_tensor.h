// Tensors as text, which keen-run reads back unless elements were left out.
#ifndef KEEN_LIB_SUPPORT_FORMAT_TENSOR_H_
#define KEEN_LIB_SUPPORT_FORMAT_TENSOR_H_

#include <string>

#include "lib/support/host_tensor.h"

namespace keen {

inline constexpr DTypeSet kPrintableTypes = kMachineTypes | kComplexTypes | DType::kString;

// A float has the fewest digits that tell it from its neighbours in the dtype.
std::string FormatElement(const HostTensor& tensor, int64_t index);

// Nested lists in aligned columns. Of a large tensor, `summarise` keeps only each axis's ends.
std::string FormatTensor(const HostTensor& tensor, bool summarise);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_FORMAT_TENSOR_H_
