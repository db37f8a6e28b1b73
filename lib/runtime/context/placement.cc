#include "lib/runtime/context/placement.h"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "absl/strings/match.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/variable.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen {
namespace {

std::string RangeOf(const std::vector<const Device*>& devices) {
  return devices.front()->name + (devices.size() > 1 ? " to " + devices.back()->name : "");
}

auto TaskOf(const Device* device) { return std::tie(device->spec.job, device->spec.task); }

// The device that a resource ties its ops to, or null.
const Device* HomeOf(const Handle& input) {
  if (input.dtype() == DType::kVariant && input.device().is_remote) return &input.device();
  if (input.dtype() != DType::kResource || input.As<PackedValue>() != nullptr) return nullptr;
  const Variable* variable = input.direct() != nullptr ? VariableOf(*input.direct()) : nullptr;
  return variable != nullptr ? variable->device : &input.device();
}

bool NeedsCpu(const OpCall& call) {
  const OpDef& op = *call.op;
  // Its inner ops are each placed in their turn.
  if (op.composite_function) return false;
  const auto is_host_only = [](DType dtype) {
    return !FitsAccelerators(dtype) && !IsObjectType(dtype);
  };
  return op.host_function.target<HostOnlyFunction>() != nullptr ||
         std::ranges::any_of(call.inputs, is_host_only, &Handle::dtype) ||
         std::ranges::any_of(call.attrs, [](const AttrValue& attr) {
           const auto* dtype = std::get_if<DType>(&attr);
           return dtype != nullptr && *dtype == DType::kString;
         });
}

// An accelerator keeps some values in the host's memory, so these are not copied to or from a CPU.
bool NeedsNoCopy(const Handle& input, const Device& device) {
  if (&input.device() == &device || input.dtype() == DType::kResource) return true;
  const Tensor* tensor = input.direct();
  if (tensor == nullptr || device.is_remote ||
      (device.accelerator == nullptr && tensor->device->accelerator == nullptr))
    return false;
  return !FitsAccelerators(input.dtype()) ||
         (IsShapeLike(tensor->type) && tensor->location() == nullptr);
}

}  // namespace

absl::Status Placement::SetCpus(DeviceSpec task, int count) {
  if (count < 1 || count > kMaxCpuDevices)
    return InvalidArgument("asked for ", count, " CPU devices; expected 1 to ", kMaxCpuDevices);
  const std::scoped_lock lock(mutex_);
  task_ = std::move(task);
  cpu_count_ = count;
  ListDevices();
  return absl::OkStatus();
}

int Placement::cpu_count() const {
  const std::scoped_lock lock(mutex_);
  return cpu_count_;
}

void Placement::ListDevices() const {
  std::vector<const Device*> devices;
  DeviceSpec spec = task_;
  spec.type = "CPU";
  for (int index = 0; index < cpu_count_; ++index) {
    spec.index = index;
    devices.push_back(&Device::Named(spec));
  }
  spec.type = "GPU";
  for (int index = 0; index < std::ssize(found_.gpus); ++index) {
    spec.index = index;
    devices.push_back(&Device::Named(spec, found_.gpus[index]));
  }
  default_device_ = devices[gpu_policy_.is_default && !found_.gpus.empty() ? cpu_count_ : 0];
  devices_ = &device_lists_.emplace_back(std::move(devices));
}

absl::Status Placement::FindGpus() const {
  if (!gpu_policy_.find || has_looked_for_gpus_) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(FoundGpus found, gpu_policy_.find());
  const std::scoped_lock lock(mutex_);
  if (has_looked_for_gpus_) return absl::OkStatus();
  found_ = std::move(found);
  ListDevices();
  has_looked_for_gpus_ = true;
  return absl::OkStatus();
}

absl::Status Placement::NoSuchDevice(absl::string_view name, bool is_gpu) const {
  const std::vector<const Device*>& remote = remote_devices();
  const bool has_reason = is_gpu && has_looked_for_gpus_ && !found_.reason.empty();
  return InvalidArgument("no device matches \"", name, "\"; the context has ", RangeOf(devices()),
                         remote.empty() ? "" : ", and by their full names " + RangeOf(remote),
                         has_reason ? "; " + found_.reason : "");
}

void Placement::SetRemoteDevices(std::vector<const Device*> devices) {
  std::ranges::sort(devices, {}, [](const Device* device) {
    return std::tuple_cat(TaskOf(device), std::tie(device->spec.type, device->spec.index));
  });
  const std::scoped_lock lock(mutex_);
  remote_devices_ = &device_lists_.emplace_back(std::move(devices));
}

absl::StatusOr<const Device*> Placement::FindDevice(absl::string_view name) const {
  const bool is_gpu = absl::StrContains(name, "GPU:");
  if (is_gpu && std::ranges::count(remote_devices(), name, &Device::name) == 0)
    KEEN_RETURN_IF_ERROR(FindGpus());
  for (const Device* device : devices()) {
    const absl::string_view full = device->name;
    const absl::string_view local = full.substr(full.rfind('/'));
    if (name == full || name == local || name == local.substr(local.find(':') + 1)) return device;
  }
  for (const Device* device : remote_devices()) {
    if (name == device->name) return device;
  }
  return NoSuchDevice(name, is_gpu);
}

// A client has to give a full name. A node of a function may leave out what its caller's task says.
const Device* Placement::ChooseRemote(const CallSite& site) const {
  const DeviceSpec& request = *site.request;
  if (site.depth == 0 && !request.is_complete()) return nullptr;
  const DeviceSpec& outer = DefaultDevice(site).spec;
  const std::string& job = request.job.empty() ? outer.job : request.job;
  const std::optional<int> task = request.task ? request.task : job == outer.job ? outer.task : 0;
  for (const Device* device :
       std::ranges::equal_range(remote_devices(), std::tie(job, task), {}, TaskOf)) {
    if (request.Matches(device->spec)) return device;
  }
  return nullptr;
}

absl::StatusOr<const Device*> Placement::Choose(const CallSite& site, const OpCall& call) const {
  for (const Ref<Handle>& input : call.inputs) {
    if (const Device* home = HomeOf(*input)) return home;
  }
  const Device* fallback = &DefaultDevice(site);
  if (fallback->accelerator != nullptr && NeedsCpu(call)) fallback = devices().front();
  if (site.request == nullptr || site.request->Matches(fallback->spec)) return fallback;
  if (const Device* remote = ChooseRemote(site)) return remote;
  const bool is_gpu = site.request->type == "GPU";
  if (is_gpu) KEEN_RETURN_IF_ERROR(FindGpus());
  for (const Device* device : devices()) {
    if (!site.request->Matches(device->spec)) continue;
    return device->accelerator != nullptr && is_soft_ && site.replica == nullptr && NeedsCpu(call)
               ? fallback
               : device;
  }
  if (is_soft_) return fallback;
  return NoSuchDevice(site.request->ToString(), is_gpu);
}

absl::Status Placement::CheckCopies(const Device& device, HandleSpan inputs) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Handle& input = *inputs[i];
    // A client's new tensors are on the first CPU, whatever that has been renamed to.
    const bool is_first_cpu = &input.device() == &Device::Host() && &device == devices().front();
    if (is_first_cpu || NeedsNoCopy(input, device)) continue;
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

absl::StatusOr<const Device*> Placement::Place(const CallSite& site, const OpCall& call) const {
  const OpDef& op = *call.op;
  const absl::StatusOr<const Device*> device = Choose(site, call);
  if (!device.ok()) return WithContext(op.name, device.status());
  if (site.depth == 0 && site.replica == nullptr && !always_copies_silently())
    KEEN_RETURN_IF_ERROR(WithContext(op.name, CheckCopies(**device, call.inputs)));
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
  if (policy != CopyPolicy::kSilent) always_copies_silently_ = false;
  if (policy == copy_policy_) {
    thread_copy_policies_.erase(thread);
  } else {
    thread_copy_policies_[thread] = policy;
  }
}

}  // namespace keen
