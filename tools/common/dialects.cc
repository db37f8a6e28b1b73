#include "tools/common/dialects.h"

#include "dialects/keen/conversion/passes.h"
#include "dialects/keen/ir/dialect.h"
#include "lib/compiler/vector/simd.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"

#ifdef KEEN_HAS_CUDA
#include "lib/compiler/gpu/passes.h"
#endif

namespace keen::tools {

void RegisterAllDialects(mlir::DialectRegistry& registry) {
  registry.insert<ir::KeenDialect>();
  compiler::Simd::RegisterDialects(registry);
  ir::RegisterUpstreamDialects(registry);
  mlir::func::registerInlinerExtension(registry);
#ifdef KEEN_HAS_CUDA
  compiler::RegisterGpuDialects(registry);
#endif
}

}  // namespace keen::tools
