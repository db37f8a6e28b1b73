#include "lib/runtime/context/named_variables.h"

namespace keen {

std::shared_ptr<Variable> NamedVariables::Find(const Device& device, const std::string& container,
                                               const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (variables_.size() > 2 * count_after_pruning_) {
    // A variable with neither a value nor a handle is the same as none.
    std::erase_if(variables_, [](const auto& entry) {
      if (entry.second.use_count() > 1) return false;
      const std::scoped_lock variable_lock(entry.second->mutex);
      return !entry.second->value();
    });
    count_after_pruning_ = variables_.size();
  }
  std::shared_ptr<Variable>& variable =
      variables_[{device.spec.type, device.spec.index, container, name}];
  if (!variable) {
    variable = std::make_shared<Variable>();
    variable->name = name;
    variable->device = &device;
  }
  return variable;
}

}  // namespace keen
