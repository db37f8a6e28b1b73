// An eager context: its devices, its placement settings and its named variables.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_H_
#define KEEN_LIB_RUNTIME_CONTEXT_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/base/ref.h"
#include "lib/runtime/device.h"
#include "lib/runtime/variable.h"

namespace keen {

// What happens to an input on another device. The values are TFE_ContextDevicePlacementPolicy's.
enum class CopyPolicy : int { kExplicit = 0, kWarn = 1, kSilent = 2, kSilentForInt32 = 3 };

struct ContextOptions {
  int cpu_count = 1;
  int max_threads = 0;  // 0: as many as the process may use
  bool soft_placement = false;
  CopyPolicy copy_policy = CopyPolicy::kSilent;
};

// Any thread may use it. Ops hold a reference, so it outlives the client's last use of them.
class Context : public RefCounted<Context> {
 public:
  static constexpr int kMaxCpuDevices = 4096;

  static absl::StatusOr<Ref<Context>> Create(const ContextOptions& options);
  explicit Context(const ContextOptions& options);

  const std::vector<const Device*>& devices() const { return devices_; }
  int max_threads() const;

  // The device called `name`: its full name, "/device:CPU:1" or "CPU:1".
  absl::StatusOr<const Device*> FindDevice(absl::string_view name) const;

  // Where an op runs, given what it asked for (null: nothing). Fails if an input is elsewhere and
  // the calling thread's policy forbids copying it.
  absl::StatusOr<const Device*> Place(const DeviceSpec* request, TensorRefs inputs) const;

  void set_soft_placement(bool enabled) { soft_placement_ = enabled; }
  CopyPolicy copy_policy_for_thread() const;
  void set_copy_policy_for_thread(CopyPolicy policy);

  // The one variable of that name, which starts without a value.
  std::shared_ptr<Variable> NamedVariable(const Device& device, const std::string& container,
                                          const std::string& name);

  // The client is done with the context: lets go of the named variables and of unread work.
  void Close();

 private:
  absl::StatusOr<const Device*> ChooseDevice(const DeviceSpec* request, TensorRefs inputs) const;

  const ContextOptions options_;
  std::vector<const Device*> devices_;
  std::atomic<bool> soft_placement_;

  mutable std::mutex mutex_;
  absl::flat_hash_map<uint64_t, CopyPolicy> thread_copy_policies_;
  std::map<std::tuple<const Device*, std::string, std::string>, std::shared_ptr<Variable>>
      variables_;
  size_t variables_after_pruning_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_H_
