#include "lib/graph/capture/traced_function.h"

#include "lib/graph/functions/function.h"

namespace keen {
namespace {

void RemoveFunctions(Context& context,
                     absl::Span<const std::shared_ptr<const Function>> functions) {
  // The client may have removed one.
  for (const auto& function : functions)
    context.functions().Remove(function->op.name).IgnoreError();
}

}  // namespace

absl::StatusOr<Functions> MakeFunctions(const TracedFunction& function,
                                        const proto::FunctionDef& def) {
  Functions functions = function.callees;
  KEEN_ASSIGN_OR_RETURN(functions.emplace_back(), MakeFunction(def, function.captures));
  return functions;
}

absl::Status AddFunctions(Context& context, const Functions& functions) {
  for (size_t i = 0; i < functions.size(); ++i) {
    const absl::Status status = AddFunction(context, functions[i]);
    if (status.ok()) continue;
    RemoveFunctions(context, absl::MakeConstSpan(functions).first(i));
    return status;
  }
  return absl::OkStatus();
}

Registrations::~Registrations() {
  for (const Ref<Context>& context : to_leave_) RemoveFunctions(*context, functions_);
}

absl::Status Registrations::AddTo(Context& context) {
  const std::scoped_lock lock(mutex_);
  if (functions_.empty()) {
    KEEN_ASSIGN_OR_RETURN(functions_, MakeFunctions(*function_, function_->def));
  }
  const Function& own = *functions_.back();
  const auto known = context.functions().Snapshot()->Find(own.op.name);
  const bool will_leave = !function_->captures.empty() && context.tracer() == nullptr;
  const bool is_counted =
      !will_leave || std::ranges::count(to_leave_, &context, &Ref<Context>::get) > 0;
  if (is_counted && known && IsSameFunction(*known, own)) return absl::OkStatus();
  KEEN_RETURN_IF_ERROR(AddFunctions(context, functions_));
  if (!is_counted) to_leave_.push_back(Ref<Context>::Share(&context));
  return absl::OkStatus();
}

}  // namespace keen
