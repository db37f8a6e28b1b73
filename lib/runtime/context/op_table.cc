#include "lib/runtime/context/op_table.h"

#include "lib/ops/gradient_op.h"
#include "lib/ops/named_attrs.h"
#include "llvm/ADT/StringRef.h"

namespace keen {
namespace {

std::string Suggestion(const OpRegistry& ops, absl::string_view name) {
  // No op's name is nearly this long, and the search takes time in proportion.
  constexpr size_t kMaxComparedLength = 64;
  const llvm::StringRef wanted(name.data(), std::min(name.size(), kMaxComparedLength));
  const OpDef* nearest = nullptr;
  unsigned least = 0;
  for (const OpDef& op : ops.ops()) {
    if (op.name.starts_with('_')) continue;
    // A bound of 0 means none.
    const unsigned distance =
        wanted.edit_distance_insensitive(op.name, /*AllowReplacements=*/true, least);
    if (nearest != nullptr && distance >= least) continue;
    nearest = &op;
    least = distance;
  }
  return nearest != nullptr ? absl::StrCat("; the nearest op is \"", nearest->name, "\"") : "";
}

}  // namespace

const OpDef* FindBuiltinOp(const OpRegistry& ops, absl::string_view name) {
  const OpDef* op = ops.Find(name);
  return op != nullptr ? op : FindGradientOp(ops, name);
}

absl::StatusOr<OpRef> FindOp(const OpRegistry& ops, const FunctionTable* functions,
                             absl::string_view name) {
  if (const OpDef* op = FindBuiltinOp(ops, name)) return BuiltinRef(*op);
  if (const auto function = functions != nullptr ? functions->Find(name) : nullptr)
    return OpRef(function, &function->op);
  return Error(absl::StatusCode::kNotFound, "there is no op or function called \"", name, "\"",
               Suggestion(ops, name));
}

absl::Status CheckAttrsAreGiven(const OpDef& op, const AttrValues& attrs) {
  for (size_t i = 0; i < op.attrs.size(); ++i) {
    if (IsSet(attrs[i]) || IsSet(op.attrs[i].default_value)) continue;
    return Error(absl::StatusCode::kNotFound, op.name, ": attribute ", op.attrs[i].name,
                 " is not set and has no default");
  }
  return absl::OkStatus();
}

}  // namespace keen
