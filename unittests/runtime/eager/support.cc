#include "unittests/runtime/eager/support.h"

#include <atomic>
#include <chrono>
#include <utility>

namespace keen::test {

using namespace std::chrono_literals;

Status Executor::Wait() const {
  Status status;
  TFE_ExecutorWaitForAllPendingNodes(*this, status);
  return status;
}

ScopedExecutor::ScopedExecutor(TFE_Context* context, const Executor& executor)
    : Executor(executor), context_(context), before_(TFE_ContextGetExecutorForThread(context)) {
  TFE_ContextSetExecutorForThread(context, executor);
}

Op Collective::On(TFE_Context* context, int cpu, const Handle& value) const {
  return Op(context, "CollectiveReduceV2", {value, Scalar(size), Scalar(group), Scalar(instance)})
      .InputList({})
      .String("merge_op", merge)
      .String("final_op", final)
      .On(Cpu(cpu));
}

Gate::Gate(TFE_Context* context) : context_(context) {
  static std::atomic<int> instances = 0;
  collective_ = {.group = -1, .instance = instances++};
  value_ = collective_.On(context, 0, Scalar(1.0F)).Run();
}

void Gate::Open() {
  if (std::exchange(is_open_, true)) return;
  const ScopedExecutor other(context_);
  collective_.On(context_, 1, Scalar(2.0F)).Run();
  EXPECT_THAT(other.Wait(), IsOk());
}

Op DivideByZero(TFE_Context* context) { return {context, "Div", {Scalar(1), Scalar(0)}}; }

Status TryResolve(const Handle& handle) {
  Status status;
  TF_DeleteTensor(TFE_TensorHandleResolve(handle, status));
  return status;
}

Status WaitForAll(TFE_Context* context) {
  Status status;
  TFE_ContextAsyncWait(context, status);
  return status;
}

Handle Pack(TFE_Context* context, const Handles& components, TF_Status* status) {
  std::vector<TFE_TensorHandle*> handles(components.begin(), components.end());
  int count = static_cast<int>(handles.size());
  return Handle(TFE_CreatePackedTensorHandle(context, handles.data(), &count, status));
}

Handle CopyTo(TFE_Context* context, const Handle& value, const std::string& device,
              TF_Status* status) {
  return Handle(TFE_TensorHandleCopyToDevice(value, context, device.c_str(), status));
}

bool Eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 60000 && !condition(); ++i) std::this_thread::sleep_for(1ms);
  return condition();
}

void Linger(int milliseconds) { std::this_thread::sleep_for(milliseconds * 1ms); }

}  // namespace keen::test
