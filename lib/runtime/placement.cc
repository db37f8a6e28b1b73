#include "lib/runtime/placement.h"

#include <cstdio>

#include "lib/runtime/thread_state.h"
#include "lib/runtime/variable.h"

namespace keen {
namespace {

absl::Status NoSuchDevice(absl::string_view name, const std::vector<const Device*>& devices) {
  return InvalidArgument("no device matches \"", name, "\"; the context has ",
                         devices.front()->name,
                         devices.size() > 1 ? " to " + devices.back()->name : "");
}

// The device that a resource ties its ops to, or null.
const Device* HomeOf(const Handle& input) {
  if (input.dtype() != DType::kResource || input.As<PackedValue>() != nullptr) return nullptr;
  const Variable* variable = input.direct() != nullptr ? VariableOf(*input.direct()) : nullptr;
  return variable != nullptr ? variable->device : &input.device();
}

}  // namespace

absl::Status Placement::SetCpus(DeviceSpec task, int count) {
  if (count < 1 || count > kMaxCpuDevices)
    return InvalidArgument("asked for ", count, " CPU devices; expected 1 to ", kMaxCpuDevices);
  std::vector<const Device*> devices;
  task.type = "CPU";
  for (task.index = 0; task.index < count; ++*task.index) devices.push_back(&Device::Named(task));
  const std::scoped_lock lock(mutex_);
  devices_ = &device_lists_.emplace_back(std::move(devices));
  return absl::OkStatus();
}

absl::StatusOr<const Device*> Placement::FindDevice(absl::string_view name) const {
  for (const Device* device : devices()) {
    const absl::string_view full = device->name;
    const absl::string_view local = full.substr(full.rfind('/'));
    if (name == full || name == local || name == local.substr(local.find(':') + 1)) return device;
  }
  return NoSuchDevice(name, devices());
}

absl::StatusOr<const Device*> Placement::Choose(const CallSite& site, HandleSpan inputs) const {
  for (const Ref<Handle>& input : inputs) {
    if (const Device* home = HomeOf(*input)) return home;
  }
  const Device* fallback = &DefaultDevice(site);
  if (site.request == nullptr || site.request->Matches(fallback->spec)) return fallback;
  for (const Device* device : devices()) {
    if (site.request->Matches(device->spec)) return device;
  }
  if (is_soft_) return fallback;
  return NoSuchDevice(site.request->ToString(), devices());
}

absl::Status Placement::CheckCopies(const Device& device, HandleSpan inputs) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Handle& input = *inputs[i];
    if (&input.device() == &device || input.dtype() == DType::kResource) continue;
    const CopyPolicy policy = copy_policy_for_thread();
    if (policy == CopyPolicy::kSilent ||
        (policy == CopyPolicy::kSilentForInt32 && input.dtype() == DType::kI32))
      continue;
    const std::string problem = absl::StrCat("input ", i, " is on ", input.device().name,
                                             " but the op runs on ", device.name);
    if (policy != CopyPolicy::kWarn)
      return InvalidArgument(problem, ", and the placement policy forbids copying it");
    std::fprintf(stderr, "keen: %s; copying it\n", problem.c_str());
  }
  return absl::OkStatus();
}

absl::StatusOr<const Device*> Placement::Place(const CallSite& site, const OpDef& op,
                                               HandleSpan inputs) const {
  const absl::StatusOr<const Device*> device = Choose(site, inputs);
  if (!device.ok()) return WithContext(op.name, device.status());
  if (site.depth == 0 && site.replica == nullptr)
    KEEN_RETURN_IF_ERROR(WithContext(op.name, CheckCopies(**device, inputs)));
  if (is_logging())
    std::fprintf(stderr, "keen: %s runs on %s\n", op.name.c_str(), (*device)->name.c_str());
  return *device;
}

CopyPolicy Placement::copy_policy_for_thread() const {
  const uint64_t thread = ThreadState::Current().thread_id;
  const std::scoped_lock lock(mutex_);
  const auto found = thread_copy_policies_.find(thread);
  return found == thread_copy_policies_.end() ? copy_policy_ : found->second;
}

void Placement::set_copy_policy_for_thread(CopyPolicy policy) {
  const uint64_t thread = ThreadState::Current().thread_id;
  const std::scoped_lock lock(mutex_);
  if (policy == copy_policy_) {
    thread_copy_policies_.erase(thread);
  } else {
    thread_copy_policies_[thread] = policy;
  }
}

}  // namespace keen
