#include "lib/runtime/cuda/module.h"

#include <array>
#include <bit>

#include "absl/cleanup/cleanup.h"
#include "lib/support/profile.h"

namespace keen::cuda {

Module::~Module() {
  if (module_ == nullptr) return;
  const Queue::Scope scope(queue_);
  if (scope.status().ok() && queue_.Synchronize().ok()) driver.ModuleUnload.call(module_);
}

absl::Status Module::Assemble() {
  std::array<char, 1024> log{};
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values = {log.data(), std::bit_cast<void*>(log.size() - 1)};
  CUmodule loaded = nullptr;
  absl::Status status = queue_.Call(driver.ModuleLoadDataEx, &loaded, code_->text.c_str(),
                                    options.size(), options.data(), values.data());
  if (!status.ok())
    return log[0] == 0 ? status : Error(status.code(), status.message(), ": ", log.data());
  module_ = loaded;
  return absl::OkStatus();
}

// A driver that loads lazily takes the code's memory only when asked for the function.
absl::Status Module::Load() {
  const ProfileSpan span("load", "PTX");
  if (module_ == nullptr) KEEN_RETURN_IF_ERROR(Assemble());
  return queue_.Call(driver.ModuleGetFunction, &function_, module_, KEEN_KERNEL_SYMBOL);
}

absl::Status LaunchKernel(const Queue& queue, KernelCall call) {
  void* parameter = &call.table;
  return queue.Call(driver.LaunchKernel, call.function, call.blocks, 1, 1, kThreadsPerBlock, 1, 1,
                    /*sharedMemBytes=*/0, queue.stream(), &parameter, /*extra=*/nullptr);
}

// The driver keeps a graph until its launches are done.
Graph::~Graph() {
  if (graph_ == nullptr) return;
  if (const Queue::Scope scope(queue_); scope.status().ok()) driver.GraphExecDestroy.call(graph_);
}

// Node by node, as capturing the stream would also catch what other threads put on it.
absl::Status Graph::Build(absl::Span<const KernelCall> calls) {
  CUgraph nodes = nullptr;
  KEEN_RETURN_IF_ERROR(queue_.Call(driver.GraphCreate, &nodes, 0));
  const absl::Cleanup destroy = [&] { driver.GraphDestroy.call(nodes); };
  CUgraphNode last = nullptr;
  for (KernelCall call : calls) {
    void* parameter = &call.table;
    const CUDA_KERNEL_NODE_PARAMS_v2 launch{.func = call.function,
                                            .gridDimX = call.blocks,
                                            .gridDimY = 1,
                                            .gridDimZ = 1,
                                            .blockDimX = kThreadsPerBlock,
                                            .blockDimY = 1,
                                            .blockDimZ = 1,
                                            .kernelParams = &parameter};
    CUgraphNode before = last;
    KEEN_RETURN_IF_ERROR(queue_.Call(driver.GraphAddKernelNode, &last, nodes,
                                     before ? &before : nullptr, before ? 1 : 0, &launch));
  }
  return queue_.Call(driver.GraphInstantiateWithFlags, &graph_, nodes, 0);
}

}  // namespace keen::cuda
