// Everything that can be called by name: the built-in ops, their gradient ops, and functions.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_OP_TABLE_H_
#define KEEN_LIB_RUNTIME_CONTEXT_OP_TABLE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "lib/ops/registry.h"
#include "lib/runtime/context/function_library.h"

namespace keen {

// Owns a function, and merely points at a built-in op.
using OpRef = std::shared_ptr<const OpDef>;

inline OpRef BuiltinRef(const OpDef& op) { return {OpRef(), &op}; }
inline bool IsFunction(const OpRef& op) { return op.use_count() != 0; }

// Null if there is none.
const OpDef* FindBuiltinOp(const OpRegistry& ops, absl::string_view name);

// NOT_FOUND if there is none. `functions` may be null.
absl::StatusOr<OpRef> FindOp(const OpRegistry& ops, const FunctionTable* functions,
                             absl::string_view name);

// NOT_FOUND for an attribute that has neither a value nor a default. That is the code in and of
// functions, whatever Bind would say.
absl::Status CheckAttrsAreGiven(const OpDef& op, const AttrValues& attrs);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_OP_TABLE_H_
