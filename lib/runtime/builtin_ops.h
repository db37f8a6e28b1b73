// Every op that Keen has.
#ifndef KEEN_LIB_RUNTIME_BUILTIN_OPS_H_
#define KEEN_LIB_RUNTIME_BUILTIN_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

const OpRegistry& BuiltinOps();

// The ops that need the runtime's state, by family.
void DefineVariableOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_BUILTIN_OPS_H_
