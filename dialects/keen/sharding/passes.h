// The steps of lib/ir/sharding/passes.h as passes, and the pipeline keen-spmd of all three.
#ifndef KEEN_DIALECTS_KEEN_SHARDING_PASSES_H_
#define KEEN_DIALECTS_KEEN_SHARDING_PASSES_H_

namespace keen::ir {

// For tools.
void RegisterShardingPasses();

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_SHARDING_PASSES_H_
