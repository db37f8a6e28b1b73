// Tensors as text, which ParseLiteral reads back unless elements were left out.
#ifndef KEEN_TOOLS_KEEN_RUN_PRINT_H_
#define KEEN_TOOLS_KEEN_RUN_PRINT_H_

#include <string>

#include "lib/support/host_tensor.h"

namespace keen::tools {

// A float has the fewest digits that tell it from its neighbours in the dtype.
std::string FormatElement(const HostTensor& tensor, int64_t index);

// Nested lists in aligned columns. Of a large tensor, `summarise` keeps only each axis's ends.
std::string FormatTensor(const HostTensor& tensor, bool summarise);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_KEEN_RUN_PRINT_H_
