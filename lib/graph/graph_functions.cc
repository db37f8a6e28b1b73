#include "lib/graph/graph_functions.h"

#include "lib/formats/serialization/op_def_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/runtime/context/op_table.h"

namespace keen::graph {

absl::Status GraphFunctions::Add(const proto::FunctionDef& def) {
  const std::string& name = def.signature().name();
  if (const auto existing = Find(name)) {
    KEEN_ASSIGN_OR_RETURN(const std::string before, Serialize(existing->def));
    KEEN_ASSIGN_OR_RETURN(const std::string after, Serialize(def));
    if (before == after) return absl::OkStatus();
    return InvalidArgument("a different function is already called \"", name, "\"");
  }
  if (FindBuiltinOp(*ops_, name) != nullptr) {
    return InvalidArgument("a function cannot be called \"", name, "\": an op is");
  }
  KEEN_ASSIGN_OR_RETURN(OpDef op, FromProto(def.signature()));
  functions_[name] = std::make_shared<const GraphFunction>(def, std::move(op));
  return absl::OkStatus();
}

absl::Status GraphFunctions::SetGradient(const std::string& function, const std::string& gradient) {
  const std::string& current = gradients_.try_emplace(function, gradient).first->second;
  if (current == gradient) return absl::OkStatus();
  return InvalidArgument("the gradient of \"", function, "\" cannot be \"", gradient,
                         "\": it is already \"", current, "\"");
}

absl::Status GraphFunctions::Add(const proto::FunctionDefLibrary& library) {
  GraphFunctions extended = *this;
  for (const proto::FunctionDef& def : library.function()) KEEN_RETURN_IF_ERROR(extended.Add(def));
  for (const proto::GradientDef& def : library.gradient()) {
    KEEN_RETURN_IF_ERROR(extended.SetGradient(def.function_name(), def.gradient_func()));
  }
  *this = std::move(extended);
  return absl::OkStatus();
}

absl::Status GraphFunctions::Remove(const std::string& name) {
  if (functions_.erase(name) != 0) return absl::OkStatus();
  return InvalidArgument("there is no function called \"", name, "\"");
}

std::shared_ptr<const GraphFunction> GraphFunctions::Find(absl::string_view name) const {
  const auto found = functions_.find(std::string(name));
  return found == functions_.end() ? nullptr : found->second;
}

proto::FunctionDefLibrary GraphFunctions::ToLibrary() const {
  proto::FunctionDefLibrary library;
  for (const auto& [name, function] : functions_) *library.add_function() = function->def;
  for (const auto& [function, gradient] : gradients_) {
    proto::GradientDef& def = *library.add_gradient();
    def.set_function_name(function);
    def.set_gradient_func(gradient);
  }
  return library;
}

}  // namespace keen::graph
