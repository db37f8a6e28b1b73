// Plain matmuls by cuBLAS, where it is installed.
#ifndef KEEN_LIB_RUNTIME_CUDA_BLAS_H_
#define KEEN_LIB_RUNTIME_CUDA_BLAS_H_

#include <atomic>
#include <mutex>

#include "lib/exec/gpu_executable.h"
#include "lib/runtime/cuda/queue.h"

struct cublasContext;

namespace keen::cuda {

class Blas {
 public:
  explicit Blas(Queue& queue);
  ~Blas();

  // Needs no scope, and loads nothing.
  bool may_be_there() const { return !is_missing_; }
  // Whether it is there. The first call takes a few hundred milliseconds.
  bool Load();

  // After Load, and for one thread at a time. `addresses` are those of the launch's arguments.
  // False if cuBLAS declines, and has queued nothing.
  absl::StatusOr<bool> Multiply(const PlainMatmul& matmul, const CUdeviceptr* addresses);

 private:
  struct Library;

  bool TryToLoad(const char* file);

  Queue& queue_;
  const std::unique_ptr<Library> library_;
  std::once_flag load_once_;
  std::atomic<bool> is_missing_ = false;
  cublasContext* handle_ = nullptr;
};

}  // namespace keen::cuda

#endif  // KEEN_LIB_RUNTIME_CUDA_BLAS_H_
