#include "lib/runtime/cuda/blas.h"

#include <cublas_api.h>

#include "lib/runtime/cuda/allocator.h"

namespace keen::cuda {
namespace {

// The header has a second function of that name, for C++.
using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                const void*, const void*, cudaDataType, int, long long, const void*,
                                cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                long long, int, cublasComputeType_t, cublasGemmAlgo_t);
static_assert(requires { static_cast<Gemm>(&cublasGemmStridedBatchedEx); });

// The default leaves TF32 out, but would let partial sums of halves be rounded to halves.
constexpr cublasMath_t kMathMode = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;

cudaDataType TypeOf(DType dtype) {
  return dtype == DType::kF64   ? CUDA_R_64F
         : dtype == DType::kF32 ? CUDA_R_32F
         : dtype == DType::kF16 ? CUDA_R_16F
                                : CUDA_R_16BF;
}

}  // namespace

struct Blas::Library {
  Function<decltype(&cublasCreate_v2)> create{"cublasCreate_v2"};
  Function<decltype(&cublasDestroy_v2)> destroy{"cublasDestroy_v2"};
  Function<decltype(&cublasSetStream_v2)> set_stream{"cublasSetStream_v2"};
  Function<decltype(&cublasSetMathMode)> set_math_mode{"cublasSetMathMode"};
  Function<decltype(&cublasGetStatusName)> status_name{"cublasGetStatusName"};
  Function<Gemm> gemm{"cublasGemmStridedBatchedEx"};
};

Blas::Blas(Queue& queue) : queue_(queue), library_(std::make_unique<Library>()) {}
Blas::~Blas() = default;

bool Blas::TryToLoad(const char* file) {
  auto& [create, destroy, set_stream, set_math_mode, status_name, gemm] = *library_;
  if (!LoadFunctions(file, create, destroy, set_stream, set_math_mode, status_name, gemm) ||
      create.call(&handle_) != CUBLAS_STATUS_SUCCESS) {
    return false;
  }
  if (set_stream.call(handle_, queue_.stream()) == CUBLAS_STATUS_SUCCESS &&
      set_math_mode.call(handle_, kMathMode) == CUBLAS_STATUS_SUCCESS) {
    return true;
  }
  destroy.call(handle_);
  return false;
}

// Release 13 loads on a driver for CUDA 12, but makes no handle there.
bool Blas::Load() {
  std::call_once(load_once_, [&] {
    is_missing_ = !TryToLoad("libcublas.so.13") && !TryToLoad("libcublas.so.12");
  });
  return !is_missing_;
}

// cuBLAS is column-major, so to it each matrix is its transpose: it computes result' = rhs' * lhs'.
absl::StatusOr<bool> Blas::Multiply(const PlainMatmul& matmul, const CUdeviceptr* addresses) {
  static constexpr float kFloats[] = {1, 0};
  static constexpr double kDoubles[] = {1, 0};
  const bool is_double = matmul.dtype == DType::kF64;
  const auto factor = [&](int i) -> const void* {
    return is_double ? static_cast<const void*>(&kDoubles[i]) : &kFloats[i];
  };
  const auto operation = [](const PlainMatmul::Matrix& matrix) {
    return matrix.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const auto& [dtype, batches, rows, columns, depth, lhs, rhs, result] = matmul;
  const cudaDataType type = TypeOf(dtype);
  const cublasStatus_t status = library_->gemm.call(
      handle_, operation(rhs), operation(lhs), columns, rows, depth, factor(0),
      ToPointer(addresses[rhs.argument]), type, rhs.line_stride, rhs.batch_stride,
      ToPointer(addresses[lhs.argument]), type, lhs.line_stride, lhs.batch_stride, factor(1),
      ToPointer(addresses[result.argument]), type, result.line_stride, result.batch_stride, batches,
      is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_SUCCESS) return true;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ALLOC_FAILED) return false;
  return Error(absl::StatusCode::kInternal, library_->gemm.symbol, " failed on ", queue_.name(),
               " with ", library_->status_name.call(status));
}

}  // namespace keen::cuda
