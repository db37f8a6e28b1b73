#include "lib/catalog/builtin_ops.h"

#include "lib/distributed/collectives/collective_ops.h"
#include "lib/distributed/parallel_device/packing_ops.h"
#include "lib/graph/functions/control_flow_ops.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/stack_ops.h"
#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/sharding/shard_op.h"
#include "lib/host_ops/variables/families.h"
#include "lib/host_ops/variables/reference_ops.h"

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
    DefineParametricRandomOps(*registry);
    DefineTruncatedNormalOps(*registry);
    DefineCandidateOps(*registry);
    DefineDistortedBoxOps(*registry);
    DefineCollectiveOps(*registry);
    DefinePackingOps(*registry);
    DefineFunctionOps(*registry);
    DefineControlFlowOps(*registry);
    DefineHostOps(*registry);
    return registry;
  }();
  return *ops;
}

}  // namespace keen
