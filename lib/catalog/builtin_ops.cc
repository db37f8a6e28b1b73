#include "lib/catalog/builtin_ops.h"

#include "lib/collectives/collective_ops.h"
#include "lib/devices/packing_ops.h"
#include "lib/functions/ops.h"
#include "lib/host_ops/families.h"
#include "lib/random/random_ops.h"
#include "lib/runtime/shard_op.h"
#include "lib/runtime/stack_ops.h"
#include "lib/tape/tape.h"
#include "lib/variables/families.h"
#include "lib/variables/reference_ops.h"

namespace keen {

const OpRegistry& BuiltinOps() {
  static const OpRegistry* const ops = [] {
    auto* registry = new OpRegistry;
    DefineTensorOps(*registry);
    DefineVariableOps(*registry);
    DefineIndexedVariableOps(*registry);
    DefineOptimizerOps(*registry);
    DefineReferenceOps(*registry);
    DefineGradientOps(*registry);
    DefineShardOps(*registry);
    DefineStackOps(*registry);
    DefineStatelessRandomOps(*registry);
    DefineStatefulRandomOps(*registry);
    DefineCollectiveOps(*registry);
    DefinePackingOps(*registry);
    DefineFunctionOps(*registry);
    DefineHostOps(*registry);
    return registry;
  }();
  return *ops;
}

}  // namespace keen
