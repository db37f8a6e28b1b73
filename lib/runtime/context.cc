#include "lib/runtime/context.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "lib/base/options.h"
#include "lib/base/thread_pool.h"
#include "lib/runtime/thread_state.h"

namespace keen {
namespace {

absl::Status NoSuchDevice(absl::string_view name, const std::vector<const Device*>& devices) {
  return InvalidArgument("no device matches \"", name, "\"; the context has ",
                         devices.front()->name,
                         devices.size() > 1 ? " to " + devices.back()->name : "");
}

}  // namespace

absl::StatusOr<Ref<Context>> Context::Create(const ContextOptions& options) {
  KEEN_RETURN_IF_ERROR(CheckEnvironmentOptions());
  if (options.cpu_count < 1) {
    return Error(absl::StatusCode::kNotFound, "device_count[\"CPU\"] is ", options.cpu_count,
                 "; a context needs a CPU");
  }
  if (options.cpu_count > kMaxCpuDevices) {
    return InvalidArgument("device_count[\"CPU\"] is ", options.cpu_count, "; the limit is ",
                           kMaxCpuDevices);
  }
  return MakeRef<Context>(options);
}

Context::Context(const ContextOptions& options)
    : options_(options), soft_placement_(options.soft_placement) {
  for (int index = 0; index < options.cpu_count; ++index)
    devices_.push_back(&Device::LocalCpu(index));
}

int Context::max_threads() const {
  return options_.max_threads > 0 ? std::min(options_.max_threads, ThreadLimit()) : ThreadLimit();
}

absl::StatusOr<const Device*> Context::FindDevice(absl::string_view name) const {
  for (const Device* device : devices_) {
    const absl::string_view full = device->name;
    const absl::string_view local = full.substr(full.rfind('/'));
    if (name == full || name == local || name == local.substr(local.find(':') + 1)) return device;
  }
  return NoSuchDevice(name, devices_);
}

absl::StatusOr<const Device*> Context::ChooseDevice(const DeviceSpec* request,
                                                    TensorRefs inputs) const {
  for (const Tensor* input : inputs) {
    if (const Variable* variable = VariableOf(*input)) return variable->device;
  }
  if (request == nullptr) return devices_.front();
  for (const Device* device : devices_) {
    if (request->Matches(device->spec)) return device;
  }
  if (soft_placement_) return devices_.front();
  return NoSuchDevice(request->ToString(), devices_);
}

absl::StatusOr<const Device*> Context::Place(const DeviceSpec* request, TensorRefs inputs) const {
  KEEN_ASSIGN_OR_RETURN(const Device* device, ChooseDevice(request, inputs));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& input = *inputs[i];
    if (input.device == device || input.type.dtype == DType::kResource) continue;
    const CopyPolicy policy = copy_policy_for_thread();
    if (policy == CopyPolicy::kSilent ||
        (policy == CopyPolicy::kSilentForInt32 && input.type.dtype == DType::kI32))
      continue;
    const std::string problem = absl::StrCat("input ", i, " is on ", input.device->name,
                                             " but the op runs on ", device->name);
    if (policy != CopyPolicy::kWarn)
      return InvalidArgument(problem, ", and the placement policy forbids copying it");
    std::fprintf(stderr, "keen: %s; copying it\n", problem.c_str());
  }
  return device;
}

CopyPolicy Context::copy_policy_for_thread() const {
  const uint64_t thread = ThreadState::Current().thread_id;
  const std::scoped_lock lock(mutex_);
  const auto found = thread_copy_policies_.find(thread);
  return found == thread_copy_policies_.end() ? options_.copy_policy : found->second;
}

void Context::set_copy_policy_for_thread(CopyPolicy policy) {
  const uint64_t thread = ThreadState::Current().thread_id;
  const std::scoped_lock lock(mutex_);
  if (policy == options_.copy_policy) {
    thread_copy_policies_.erase(thread);
  } else {
    thread_copy_policies_[thread] = policy;
  }
}

std::shared_ptr<Variable> Context::NamedVariable(const Device& device, const std::string& container,
                                                 const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (variables_.size() > 2 * variables_after_pruning_) {
    // A variable with neither a value nor a handle is the same as none.
    std::erase_if(variables_, [](const auto& entry) {
      if (entry.second.use_count() > 1) return false;
      const std::scoped_lock variable_lock(entry.second->mutex);
      return !entry.second->value;
    });
    variables_after_pruning_ = variables_.size();
  }
  std::shared_ptr<Variable>& variable = variables_[{&device, container, name}];
  if (!variable) {
    variable = std::make_shared<Variable>();
    variable->name = name;
    variable->device = &device;
  }
  return variable;
}

void Context::Close() {
  {
    const std::scoped_lock lock(mutex_);
    variables_.clear();
  }
  for (Trace* trace : ThreadState::AllTraces()) trace->DropIfUnreferenced();
}

}  // namespace keen
