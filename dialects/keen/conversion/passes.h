// The conversion to MLIR's own dialects, which passes.td describes. The library does not use it.
#ifndef KEEN_DIALECTS_KEEN_CONVERSION_PASSES_H_
#define KEEN_DIALECTS_KEEN_CONVERSION_PASSES_H_

#include "mlir/IR/DialectRegistry.h"

namespace keen::ir {

// For tools.
void RegisterConversionPasses();
// Those that the conversion produces.
void RegisterUpstreamDialects(mlir::DialectRegistry& registry);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_CONVERSION_PASSES_H_
