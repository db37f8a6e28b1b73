// A context's physical devices, and the choice of one for each op.
#ifndef KEEN_LIB_RUNTIME_PLACEMENT_H_
#define KEEN_LIB_RUNTIME_PLACEMENT_H_

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/runtime/call.h"

namespace keen {

// What happens to an input on another device. The values are TFE_ContextDevicePlacementPolicy's.
enum class CopyPolicy : int { kExplicit = 0, kWarn = 1, kSilent = 2, kSilentForInt32 = 3 };

// Any thread may use it.
class Placement {
 public:
  static constexpr int kMaxCpuDevices = 4096;

  explicit Placement(CopyPolicy copy_policy) : copy_policy_(copy_policy) {}

  // Replaces the devices by CPU:0 to CPU:<count - 1> of the task that `task` names.
  absl::Status SetCpus(DeviceSpec task, int count);
  // Never empty. The list stays valid when the devices are replaced.
  const std::vector<const Device*>& devices() const {
    return *devices_.load(std::memory_order_acquire);
  }
  // The device called `name`: its full name, "/device:CPU:1" or "CPU:1".
  absl::StatusOr<const Device*> FindDevice(absl::string_view name) const;

  // Where an op runs. Fails if an input is elsewhere and the calling thread's policy forbids
  // copying it, which never holds inside a composite op or for a replica.
  absl::StatusOr<const Device*> Place(const CallSite& site, const OpDef& op,
                                      HandleSpan inputs) const;

  // Where an op runs that asks for no device and has no resource.
  const Device& DefaultDevice(const CallSite& site) const {
    return site.outer_device != nullptr ? *site.outer_device : *devices().front();
  }

  bool is_logging() const { return is_logging_.load(std::memory_order_relaxed); }
  void set_soft(bool enabled) { is_soft_ = enabled; }
  void set_logging(bool enabled) { is_logging_ = enabled; }
  CopyPolicy copy_policy_for_thread() const;
  void set_copy_policy_for_thread(CopyPolicy policy);

 private:
  absl::StatusOr<const Device*> Choose(const CallSite& site, HandleSpan inputs) const;
  absl::Status CheckCopies(const Device& device, HandleSpan inputs) const;

  const CopyPolicy copy_policy_;
  std::atomic<const std::vector<const Device*>*> devices_ = nullptr;
  std::atomic<bool> is_soft_ = false;
  std::atomic<bool> is_logging_ = false;

  mutable std::mutex mutex_;
  std::deque<std::vector<const Device*>> device_lists_;
  absl::flat_hash_map<uint64_t, CopyPolicy> thread_copy_policies_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLACEMENT_H_
