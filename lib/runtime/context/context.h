// An eager context: its devices, executors, functions, named variables and the state of its ops.
#ifndef KEEN_LIB_RUNTIME_CONTEXT_CONTEXT_H_
#define KEEN_LIB_RUNTIME_CONTEXT_CONTEXT_H_

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/runtime/context/custom_device.h"
#include "lib/runtime/context/function_library.h"
#include "lib/runtime/context/named_variables.h"
#include "lib/runtime/context/placement.h"
#include "lib/runtime/eager/executor.h"
#include "lib/runtime/eager/tracer.h"
#include "lib/support/mutex.h"
#include "lib/support/ref.h"

namespace keen {

class RemoteTasks;

struct ContextOptions {
  int cpu_count = 1;
  GpuPolicy gpus;
  int max_threads = 0;  // 0: as many as the process may use
  // For a session's run, and for an eager op that may block. 0 is none.
  std::chrono::milliseconds operation_timeout{};
  size_t max_folded_bytes = SIZE_MAX;  // of each value that a session computes once and keeps
  bool soft_placement = false;
  bool log_placement = false;
  bool is_async = false;
  CopyPolicy copy_policy = CopyPolicy::kSilent;
  bool allows_files = true;
  std::shared_ptr<NamedVariables> variables;  // null: a set of its own
};

// What a family of ops keeps for each context, such as random generators. Any thread may use it.
class ContextState {
 public:
  virtual ~ContextState() = default;

  virtual void OnClearCaches() {}
  // The outermost step has ended.
  virtual void OnEndStep() {}
  // The client is deleting the context. Ops that wait for others must give up, now and later.
  virtual void OnClose() {}
  // Its last op has finished.
  virtual void OnClosed() {}
};

// Any thread may use it. Ops hold a reference, so it outlives the client's last use of them.
class Context : public RefCounted<Context> {
 public:
  // With a tracer, calls are recorded by it and never run. `ops` must last for good.
  static absl::StatusOr<Ref<Context>> Create(const OpRegistry& ops, const ContextOptions& options,
                                             std::unique_ptr<Tracer> tracer = nullptr);
  Context(const OpRegistry& ops, const ContextOptions& options, std::unique_ptr<Tracer> tracer);

  const OpRegistry& ops() const { return ops_; }
  // As ops().Find, but a name that was asked for lately is compared once and not hashed.
  const OpDef* FindBuiltinOp(absl::string_view name);
  FunctionLibrary& functions() { return functions_; }
  Placement& placement() { return placement_; }
  Tracer* tracer() const { return tracer_.get(); }
  int max_threads() const;
  std::chrono::milliseconds operation_timeout() const { return operation_timeout_; }
  size_t max_folded_bytes() const { return max_folded_bytes_; }
  bool allows_files() const { return allows_files_; }
  // Whether no tracer, custom device, asynchronous executor or log has a say in any call.
  bool is_plain_and_synchronous() const {
    return !tracer_ && !has_custom_devices() && !may_be_async_.load(std::memory_order_relaxed) &&
           !placement_.is_logging();
  }

  // ALREADY_EXISTS if a physical or custom device has its name.
  absl::Status AddCustomDevice(std::shared_ptr<CustomDevice> device);
  bool has_custom_devices() const { return has_custom_devices_.load(std::memory_order_relaxed); }
  // By full name, or null.
  std::shared_ptr<CustomDevice> FindCustomDevice(absl::string_view name) const;

  Ref<Executor> executor_for_thread() const;
  void set_executor_for_thread(Ref<Executor> executor);
  // The calling thread's executor, or null if that is synchronous.
  Ref<Executor> async_executor() const {
    if (!may_be_async_.load(std::memory_order_relaxed)) return nullptr;
    Ref<Executor> executor = executor_for_thread();
    return executor->is_async() ? executor : nullptr;
  }
  // Waits for every thread's executor, the GPUs and remote tasks, then returns and clears their
  // errors.
  absl::Status WaitForExecutors();

  std::shared_ptr<NamedVariables> variables() const;

  // Null outside a cluster.
  std::shared_ptr<RemoteTasks> remote_tasks() const;
  void set_remote_tasks(std::shared_ptr<RemoteTasks> tasks);

  // The context's one `State`, a ContextState that is made on first use.
  template <typename State>
  State& state() {
    return static_cast<State&>(
        FindState(typeid(State), []() -> ContextState* { return new State; }));
  }

  void StartStep() { ++open_steps_; }
  void EndStep();
  void ClearCaches();
  // The client is done with the context: finishes its queue, and lets go of custom devices, named
  // variables and unread work.
  void Close();

 private:
  ContextState& FindState(std::type_index type, ContextState* (*make)());
  void TellStates(void (ContextState::*event)());

  const OpRegistry& ops_;
  std::array<std::atomic<const OpDef*>, 256> recent_ops_{};
  const int max_threads_;
  const std::chrono::milliseconds operation_timeout_;
  const size_t max_folded_bytes_;
  const bool allows_files_;
  const std::unique_ptr<Tracer> tracer_;
  const Ref<Executor> default_executor_;
  Placement placement_;
  FunctionLibrary functions_;
  std::atomic<bool> may_be_async_;
  std::atomic<bool> has_custom_devices_ = false;
  std::atomic<int> open_steps_ = 0;

  mutable Mutex mutex_;
  bool is_closed_ = false;
  absl::flat_hash_map<uint64_t, Ref<Executor>> thread_executors_;
  absl::flat_hash_map<std::string, std::shared_ptr<CustomDevice>> custom_devices_;
  std::map<std::type_index, std::unique_ptr<ContextState>> states_;
  std::shared_ptr<NamedVariables> variables_;
  std::shared_ptr<RemoteTasks> remote_tasks_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_CONTEXT_CONTEXT_H_
