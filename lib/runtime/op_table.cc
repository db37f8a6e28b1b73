#include "lib/runtime/op_table.h"

#include "lib/ops/gradient_op.h"

namespace keen {

const OpDef* FindBuiltinOp(const OpRegistry& ops, absl::string_view name) {
  const OpDef* op = ops.Find(name);
  return op != nullptr ? op : FindGradientOp(ops, name);
}

absl::StatusOr<OpRef> FindOp(const OpRegistry& ops, const FunctionTable* functions,
                             absl::string_view name) {
  if (const OpDef* op = FindBuiltinOp(ops, name)) return BuiltinRef(*op);
  if (const auto function = functions != nullptr ? functions->Find(name) : nullptr)
    return OpRef(function, &function->op);
  return Error(absl::StatusCode::kNotFound, "there is no op or function called \"", name, "\"");
}

}  // namespace keen
