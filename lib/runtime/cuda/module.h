// A kernel that the driver has assembled and loaded, and the ways to launch it.
#ifndef KEEN_LIB_RUNTIME_CUDA_MODULE_H_
#define KEEN_LIB_RUNTIME_CUDA_MODULE_H_

#include <memory>

#include "absl/types/span.h"
#include "lib/exec/gpu_executable.h"
#include "lib/runtime/cuda/queue.h"

namespace keen::cuda {

class Module {
 public:
  Module(Queue& queue, std::shared_ptr<const PtxKernel> code)
      : queue_(queue), code_(std::move(code)) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  // Waits for the queue.
  ~Module();

  // May be called again after a failure.
  absl::Status Load();
  CUfunction function() const { return function_; }

 private:
  absl::Status Assemble();

  Queue& queue_;
  const std::shared_ptr<const PtxKernel> code_;  // Caches know it by its address.
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
};

struct KernelCall {
  CUfunction function;
  uint32_t blocks;
  CUdeviceptr table;
};

absl::Status LaunchKernel(const Queue& queue, KernelCall call);

// Calls in a row, which the driver takes as one. It must not outlive their modules.
class Graph {
 public:
  explicit Graph(Queue& queue) : queue_(queue) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  absl::Status Build(absl::Span<const KernelCall> calls);
  absl::Status Launch() const { return queue_.Call(driver.GraphLaunch, graph_, queue_.stream()); }

 private:
  Queue& queue_;
  CUgraphExec graph_ = nullptr;
};

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_MODULE_H_
