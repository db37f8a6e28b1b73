#include "lib/runtime/context/context.h"

#include <algorithm>
#include <utility>

#include "lib/runtime/context/remote.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/memory_pool.h"
#include "lib/support/options.h"
#include "lib/support/thread_pool.h"

namespace keen {

absl::StatusOr<Ref<Context>> Context::Create(const OpRegistry& ops, const ContextOptions& options,
                                             std::unique_ptr<Tracer> tracer) {
  KEEN_RETURN_IF_ERROR(CheckEnvironmentOptions());
  if (options.cpu_count < 1) {
    return Error(absl::StatusCode::kNotFound, "device_count[\"CPU\"] is ", options.cpu_count,
                 "; a context needs a CPU");
  }
  auto context = MakeRef<Context>(ops, options, std::move(tracer));
  KEEN_RETURN_IF_ERROR(context->placement_.SetCpus(Device::Host().spec, options.cpu_count));
  if (options.gpus.is_default) KEEN_RETURN_IF_ERROR(context->placement_.FindGpus());
  context->placement_.set_soft(options.soft_placement);
  context->placement_.set_logging(options.log_placement);
  return context;
}

Context::Context(const OpRegistry& ops, const ContextOptions& options,
                 std::unique_ptr<Tracer> tracer)
    : ops_(ops),
      max_threads_(options.max_threads),
      operation_timeout_(options.operation_timeout),
      max_folded_bytes_(options.max_folded_bytes),
      allows_files_(options.allows_files),
      tracer_(std::move(tracer)),
      default_executor_(MakeRef<Executor>(options.is_async, /*in_flight_limit=*/0)),
      placement_(options.copy_policy, options.gpus),
      may_be_async_(options.is_async),
      variables_(options.variables ? options.variables : std::make_shared<NamedVariables>()) {}

const OpDef* Context::FindBuiltinOp(absl::string_view name) {
  if (name.empty()) return nullptr;
  const size_t digest =
      7 * name.size() + 31 * size_t(name.front()) + 5 * size_t(name[name.size() / 2]) + name.back();
  std::atomic<const OpDef*>& recent = recent_ops_[digest % recent_ops_.size()];
  const OpDef* op = recent.load(std::memory_order_relaxed);
  if (op != nullptr && op->name == name) return op;
  op = ops_.Find(name);
  recent.store(op, std::memory_order_relaxed);
  return op;
}

int Context::max_threads() const {
  return max_threads_ > 0 ? std::min(max_threads_, ThreadLimit()) : ThreadLimit();
}

absl::Status Context::AddCustomDevice(std::shared_ptr<CustomDevice> device) {
  const std::string& name = device->device().name;
  const std::scoped_lock lock(mutex_);
  if (placement_.FindDevice(name).ok() || !custom_devices_.try_emplace(name, device).second)
    return Error(absl::StatusCode::kAlreadyExists, "there is already a device called ", name);
  has_custom_devices_ = true;
  return absl::OkStatus();
}

std::shared_ptr<CustomDevice> Context::FindCustomDevice(absl::string_view name) const {
  if (!has_custom_devices()) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto found = custom_devices_.find(name);
  return found == custom_devices_.end() ? nullptr : found->second;
}

Ref<Executor> Context::executor_for_thread() const {
  const uint64_t thread = ThreadState::Current().thread_id;
  const std::scoped_lock lock(mutex_);
  const auto found = thread_executors_.find(thread);
  return found == thread_executors_.end() ? default_executor_ : found->second;
}

void Context::set_executor_for_thread(Ref<Executor> executor) {
  const uint64_t thread = ThreadState::Current().thread_id;
  const std::scoped_lock lock(mutex_);
  if (executor->is_async()) may_be_async_ = true;
  if (executor == default_executor_) {
    thread_executors_.erase(thread);
  } else {
    thread_executors_[thread] = std::move(executor);
  }
}

absl::Status Context::WaitForExecutors() {
  std::vector<Ref<Executor>> executors = {default_executor_};
  std::vector<std::shared_ptr<CustomDevice>> devices;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [thread, executor] : thread_executors_) executors.push_back(executor);
    for (const auto& [name, device] : custom_devices_) devices.push_back(device);
  }
  absl::Status status;
  for (const Ref<Executor>& executor : executors) {
    status.Update(executor->Wait());
    executor->ClearError();
  }
  status.Update(ThreadState::Current().trace.Flush());
  for (const auto& device : devices) status.Update(device->Flush());
  for (Accelerator* gpu : placement_.gpus()) status.Update(gpu->Synchronize());
  if (const auto tasks = remote_tasks()) status.Update(tasks->Wait());
  return status;
}

std::shared_ptr<NamedVariables> Context::variables() const {
  const std::scoped_lock lock(mutex_);
  return variables_;
}

std::shared_ptr<RemoteTasks> Context::remote_tasks() const {
  const std::scoped_lock lock(mutex_);
  return remote_tasks_;
}

void Context::set_remote_tasks(std::shared_ptr<RemoteTasks> tasks) {
  const std::scoped_lock lock(mutex_);
  remote_tasks_.swap(tasks);
}

ContextState& Context::FindState(std::type_index type, ContextState* (*make)()) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<ContextState>& state = states_[type];
  if (!state) {
    state.reset(make());
    if (is_closed_) state->OnClose();
  }
  return *state;
}

void Context::TellStates(void (ContextState::*event)()) {
  std::vector<ContextState*> states;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [type, state] : states_) {
      if (state) states.push_back(state.get());
    }
  }
  for (ContextState* state : states) (state->*event)();
}

void Context::EndStep() {
  int open = open_steps_;
  while (open > 0 && !open_steps_.compare_exchange_weak(open, open - 1)) {
  }
  if (open == 1) TellStates(&ContextState::OnEndStep);
}

// Plans and kernels stay: they hold no state, and other contexts share them.
void Context::ClearCaches() {
  // Queued ops must still see the state that they were issued in.
  executor_for_thread()->Drain();
  TellStates(&ContextState::OnClearCaches);
  ThreadState::Current().recipes.Clear();
  ThreadState::Current().trace.DropIfUnreferenced();
  ForgetMirrors();
  for (Accelerator* gpu : placement_.gpus()) gpu->Trim();
  TrimMemoryPool();
}

void Context::Close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  const auto custom_devices = std::exchange(custom_devices_, {});
  lock.unlock();
  TellStates(&ContextState::OnClose);
  for (const auto& [name, device] : custom_devices) device->Close();
  default_executor_->Drain();
  TellStates(&ContextState::OnClosed);

  auto variables = std::make_shared<NamedVariables>();
  lock.lock();
  variables_.swap(variables);
  lock.unlock();
  variables.reset();
  for (Trace* trace : ThreadState::AllTraces()) trace->DropIfUnreferenced();
}

}  // namespace keen
