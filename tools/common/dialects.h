// Every dialect that a dump or the output of a pass can hold.
#ifndef KEEN_TOOLS_COMMON_DIALECTS_H_
#define KEEN_TOOLS_COMMON_DIALECTS_H_

#include "mlir/IR/DialectRegistry.h"

namespace keen::tools {

void RegisterAllDialects(mlir::DialectRegistry& registry);

}  // namespace keen::tools

#endif  // KEEN_TOOLS_COMMON_DIALECTS_H_
