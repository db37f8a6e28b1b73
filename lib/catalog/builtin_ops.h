// Every op that Keen has. This library comes after all that define ops, and they are given the
// registry by whoever makes their context or graph.
#ifndef KEEN_LIB_CATALOG_BUILTIN_OPS_H_
#define KEEN_LIB_CATALOG_BUILTIN_OPS_H_

#include "lib/ops/registry.h"

namespace keen {

const OpRegistry& BuiltinOps();

}  // namespace keen

#endif  // KEEN_LIB_CATALOG_BUILTIN_OPS_H_
