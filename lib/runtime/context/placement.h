// A context's physical devices, and the choice of one for each op.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_PLACEMENT_H_
#define KEEN_LIB_RUNTIME_CONTEXT_PLACEMENT_H_

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/eager/call.h"
#include "lib/support/mutex.h"

namespace keen {

// What happens to an input on another device. The values are TFE_ContextDevicePlacementPolicy's.
enum class CopyPolicy : int { kExplicit = 0, kWarn = 1, kSilent = 2, kSilentForInt32 = 3 };

struct FoundGpus {
  std::vector<Accelerator*> gpus;
  std::vector<std::shared_ptr<void>> memory_limits;  // which hold while the context lives
  std::string reason;                                // why there are no more, or empty
};

// How a context comes by its GPUs.
struct GpuPolicy {
  // Loads the driver. Null for a context that has no GPU.
  std::function<absl::StatusOr<FoundGpus>()> find;
  // Whether ops that ask for no device run on GPU:0. If not, `find` waits until one is asked for.
  bool is_default = false;
};

// Any thread may use it.
class Placement {
 public:
  static constexpr int kMaxCpuDevices = 4096;

  Placement(CopyPolicy copy_policy, GpuPolicy gpu_policy)
      : copy_policy_(copy_policy),
        gpu_policy_(std::move(gpu_policy)),
        always_copies_silently_(copy_policy == CopyPolicy::kSilent) {}

  // Replaces the devices by CPU:0 to CPU:<count - 1>, and then the GPUs, of the task that `task`
  // names.
  absl::Status SetCpus(DeviceSpec task, int count);
  // Never empty. The list stays valid when the devices are replaced.
  const std::vector<const Device*>& devices() const {
    return *devices_.load(std::memory_order_acquire);
  }
  // Those of other tasks, in the order of their jobs and tasks.
  const std::vector<const Device*>& remote_devices() const {
    return *remote_devices_.load(std::memory_order_acquire);
  }
  void SetRemoteDevices(std::vector<const Device*> devices);
  int cpu_count() const;

  const GpuPolicy& gpu_policy() const { return gpu_policy_; }
  // Adds the GPUs to the devices, if it has not done so yet. Asking for one by name does this.
  absl::Status FindGpus() const;
  // Empty until then.
  absl::Span<Accelerator* const> gpus() const {
    if (!has_looked_for_gpus_.load(std::memory_order_acquire)) return {};
    return found_.gpus;
  }

  // The device called `name`: its full name, or for a local one "/device:CPU:1" or "CPU:1".
  absl::StatusOr<const Device*> FindDevice(absl::string_view name) const;

  // Where an op runs. Fails if an input is elsewhere and the calling thread's policy forbids
  // copying it, which never holds inside a composite op or for a replica.
  absl::StatusOr<const Device*> Place(const CallSite& site, const OpCall& call) const;

  // Where an op runs that asks for no device and has no resource, unless only a CPU can run it.
  const Device& DefaultDevice(const CallSite& site) const {
    return site.outer_device != nullptr ? *site.outer_device
                                        : *default_device_.load(std::memory_order_acquire);
  }

  bool is_logging() const { return is_logging_.load(std::memory_order_relaxed); }
  void set_soft(bool enabled) { is_soft_ = enabled; }
  void set_logging(bool enabled) { is_logging_ = enabled; }
  // Whether no thread has ever had another policy.
  bool always_copies_silently() const {
    return always_copies_silently_.load(std::memory_order_relaxed);
  }
  CopyPolicy copy_policy_for_thread() const;
  void set_copy_policy_for_thread(CopyPolicy policy);

 private:
  absl::StatusOr<const Device*> Choose(const CallSite& site, const OpCall& call) const;
  // Null if there is none.
  const Device* ChooseRemote(const CallSite& site) const;
  absl::Status CheckCopies(const Device& device, HandleSpan inputs) const;
  absl::Status NoSuchDevice(absl::string_view name, bool is_gpu) const;
  // Needs the lock.
  void ListDevices() const;

  const CopyPolicy copy_policy_;
  const GpuPolicy gpu_policy_;
  std::atomic<bool> always_copies_silently_;
  // What is mutable is filled in when the GPUs are found.
  mutable std::atomic<bool> has_looked_for_gpus_ = false;
  mutable FoundGpus found_;
  mutable std::atomic<const Device*> default_device_ = nullptr;
  mutable std::atomic<const std::vector<const Device*>*> devices_ = nullptr;
  std::atomic<bool> is_soft_ = false;
  std::atomic<bool> is_logging_ = false;

  mutable Mutex mutex_;
  DeviceSpec task_;
  int cpu_count_ = 0;
  mutable std::deque<std::vector<const Device*>> device_lists_{1};
  std::atomic<const std::vector<const Device*>*> remote_devices_ = &device_lists_.front();
  absl::flat_hash_map<uint64_t, CopyPolicy> thread_copy_policies_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_PLACEMENT_H_
