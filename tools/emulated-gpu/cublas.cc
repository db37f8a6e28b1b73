// The emulated libcublas.so.13: matrix products, column-major, queued on a stream.
#pragma GCC visibility push(default)
#include <cublas_v2.h>
#pragma GCC visibility pop

#include <utility>
#include <vector>

#include "tools/emulated-gpu/libraries.h"
#include "tools/emulated-gpu/number_formats.h"

struct cublasContext {
  CUdevice device;
  CUstream stream = nullptr;
  bool allows_tf32 = false;
};

namespace keen::emu {
namespace {

struct Refusal {
  cublasStatus_t status;
  const char* expectation;
};

void Require(bool condition, const char* expectation,
             cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE) {
  if (!condition) throw Refusal{status, expectation};
}

cublasStatus_t Call(const char* function, bool has_handle, const std::function<void()>& body) {
  if (const int code = CountCall(function)) return static_cast<cublasStatus_t>(code);
  try {
    Require(has_handle, "a handle", CUBLAS_STATUS_NOT_INITIALIZED);
    body();
    return CUBLAS_STATUS_SUCCESS;
  } catch (const Refusal& refusal) {
    Explain(function, std::string("expected ") + refusal.expectation);
    return refusal.status;
  } catch (const Error& error) {
    if (!error.message.empty()) Explain(function, error.message);
    return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

Type TypeOf(cudaDataType type) {
  Require(type == CUDA_R_16F || type == CUDA_R_16BF || type == CUDA_R_32F || type == CUDA_R_64F,
          "a real float type", CUBLAS_STATUS_NOT_SUPPORTED);
  return type == CUDA_R_16F ? kF16 : type == CUDA_R_16BF ? kBF16 : type == CUDA_R_32F ? kF32 : kF64;
}

// op(X), of `rows` by `columns`.
struct Matrix {
  void Check() const {
    Require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C,
            "N, T or C");
    Require(rows >= 0 && columns >= 0, "sizes that are not negative");
    Require(leading >= std::max<int64_t>(1, operation == CUBLAS_OP_N ? rows : columns),
            "a leading dimension of at least the stored rows, and 1");
    Require(reinterpret_cast<uintptr_t>(address) % type.bytes() == 0, "aligned matrices");
  }

  int64_t OffsetOf(int64_t row, int64_t column) const {
    return (operation == CUBLAS_OP_N ? row + column * leading : column + row * leading) *
           type.bytes();
  }

  // Calls `visit` with each element's bytes, in column-major order.
  template <typename Visit>
  void ForEach(const AddressSpace& memory, int64_t batch, Visit visit) const {
    const uint64_t first = reinterpret_cast<uintptr_t>(address) + batch * stride * type.bytes();
    std::byte* const data =
        memory.Find(first, OffsetOf(rows - 1, columns - 1) + type.bytes()).At(first);
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = 0; row < rows; ++row) visit(data + OffsetOf(row, column));
    }
  }

  double Read(const std::byte* element) const {
    uint64_t bits = 0;
    std::memcpy(&bits, element, type.bytes());
    return DecodeFloat(bits, type);
  }

  const void* address;
  Type type;
  cublasOperation_t operation;
  int64_t rows, columns, leading, stride;
};

struct Product {
  template <typename T>
  std::vector<T> Gather(const Matrix& matrix, const AddressSpace& memory, int batch) const {
    std::vector<T> values;
    matrix.ForEach(memory, batch, [&](const std::byte* element) {
      const double value = matrix.Read(element);
      values.push_back(uses_tf32 ? AsFloat(EncodeFloat(value, kF32) & ~0x1FFFU) : value);
    });
    return values;
  }

  template <typename T>
  void Run(const AddressSpace& memory, int batch) const {
    const int64_t m = c.rows, n = c.columns, k = alpha == 0 ? 0 : a.columns;
    std::vector<T> sums(m * n);
    if (k > 0) {
      const std::vector<T> left = Gather<T>(a, memory, batch), right = Gather<T>(b, memory, batch);
      // In runs, as the GPU's tiles do: one long sum would be less accurate than it is.
      constexpr int64_t kRun = 256;
      std::vector<T> run(m);
      for (int64_t column = 0; column < n; ++column) {
        for (int64_t depth = 0; depth < k; ++depth) {
          const T factor = right[column * k + depth];
          for (int64_t row = 0; row < m; ++row) run[row] += left[depth * m + row] * factor;
          if ((depth + 1) % kRun != 0 && depth + 1 != k) continue;
          for (int64_t row = 0; row < m; ++row)
            sums[column * m + row] += std::exchange(run[row], 0);
        }
      }
    }
    const T* sum = sums.data();
    c.ForEach(memory, batch, [&](std::byte* element) {
      const uint64_t bits =
          EncodeFloat(alpha * *sum++ + (beta == 0 ? 0 : beta * c.Read(element)), c.type);
      std::memcpy(element, &bits, c.type.bytes());
    });
  }

  Matrix a, b, c;
  int batches;
  double alpha = 0, beta = 0;
  bool uses_tf32 = false;
};

void Multiply(const cublasContext& handle, Product product, const void* alpha, const void* beta,
              cublasComputeType_t compute) {
  const Matrix &a = product.a, &b = product.b, &c = product.c;
  for (const Matrix* matrix : {&a, &b, &c}) matrix->Check();
  Require(product.batches >= 0 && alpha && beta,
          "a batch count that is not negative, alpha and beta");
  const bool is_double = compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC;
  const bool is_single = compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
                         compute == CUBLAS_COMPUTE_32F_FAST_TF32;
  Require(a.type == b.type && (a.type == kF64 ? is_double : is_single) &&
              (c.type == a.type || (c.type == kF32 && is_single)),
          "types that go together", CUBLAS_STATUS_NOT_SUPPORTED);
  CUdevice current = -1;
  Require(cuCtxGetDevice(&current) == CUDA_SUCCESS && current == handle.device,
          "the handle's context to be current", CUBLAS_STATUS_EXECUTION_FAILED);
  if (c.rows == 0 || c.columns == 0 || product.batches == 0) return;
  Require(product.batches == 1 || c.stride != 0, "results that do not overlap");

  const auto scalar = [&](const void* value) {
    return is_double ? *static_cast<const double*>(value) : *static_cast<const float*>(value);
  };
  product.alpha = scalar(alpha);
  product.beta = scalar(beta);
  product.uses_tf32 = a.type == kF32 && (compute == CUBLAS_COMPUTE_32F_FAST_TF32 ||
                                         (compute == CUBLAS_COMPUTE_32F && handle.allows_tf32));
  const DeviceStream stream{handle.device, handle.stream};
  EnqueueJointly({&stream, 1}, [=](std::span<const AddressSpace* const> memories) {
    for (int batch = 0; batch < product.batches; ++batch) {
      is_double ? product.Run<double>(*memories[0], batch)
                : product.Run<float>(*memories[0], batch);
    }
  });
}

}  // namespace
}  // namespace keen::emu

using namespace keen::emu;

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return Call(__func__, handle, [&] {
    CUdevice device = 0;
    Require(cuCtxGetDevice(&device) == CUDA_SUCCESS, "a current context",
            CUBLAS_STATUS_NOT_INITIALIZED);
    *handle = new cublasContext{device};
  });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return Call(__func__, handle, [&] { delete handle; });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  return Call(__func__, handle, [&] { handle->stream = streamId; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return Call(__func__, handle, [&] {
    const int base = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    Require(base <= CUBLAS_TF32_TENSOR_OP_MATH, "a known mode");
    handle->allows_tf32 = base == CUBLAS_TF32_TENSOR_OP_MATH;
  });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace,
                                  size_t /*workspaceSizeInBytes*/) {
  return Call(__func__, handle, [&] {
    Require(reinterpret_cast<uintptr_t>(workspace) % 256 == 0, "a workspace aligned to 256 bytes");
  });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void* alpha,
                            const void* A, cudaDataType Atype, int lda, const void* B,
                            cudaDataType Btype, int ldb, const void* beta, void* C,
                            cudaDataType Ctype, int ldc, cublasComputeType_t computeType,
                            cublasGemmAlgo_t /*algo*/) {
  return Call(__func__, handle, [&] {
    const Product product{{A, TypeOf(Atype), transa, m, k, lda, 0},
                          {B, TypeOf(Btype), transb, k, n, ldb, 0},
                          {C, TypeOf(Ctype), CUBLAS_OP_N, m, n, ldc, 0},
                          1};
    Multiply(*handle, product, alpha, beta, computeType);
  });
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
    const void* alpha, const void* A, cudaDataType Atype, int lda, long long strideA, const void* B,
    cudaDataType Btype, int ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype,
    int ldc, long long strideC, int batchCount, cublasComputeType_t computeType,
    cublasGemmAlgo_t /*algo*/) {
  return Call(__func__, handle, [&] {
    const Product product{{A, TypeOf(Atype), transa, m, k, lda, strideA},
                          {B, TypeOf(Btype), transb, k, n, ldb, strideB},
                          {C, TypeOf(Ctype), CUBLAS_OP_N, m, n, ldc, strideC},
                          batchCount};
    Multiply(*handle, product, alpha, beta, computeType);
  });
}

const char* cublasGetStatusName(cublasStatus_t status) {
  switch (status) {
#define KEEN_NAME(name) \
  case name:            \
    return #name
    KEEN_NAME(CUBLAS_STATUS_SUCCESS);
    KEEN_NAME(CUBLAS_STATUS_NOT_INITIALIZED);
    KEEN_NAME(CUBLAS_STATUS_ALLOC_FAILED);
    KEEN_NAME(CUBLAS_STATUS_INVALID_VALUE);
    KEEN_NAME(CUBLAS_STATUS_ARCH_MISMATCH);
    KEEN_NAME(CUBLAS_STATUS_MAPPING_ERROR);
    KEEN_NAME(CUBLAS_STATUS_EXECUTION_FAILED);
    KEEN_NAME(CUBLAS_STATUS_INTERNAL_ERROR);
    KEEN_NAME(CUBLAS_STATUS_NOT_SUPPORTED);
    KEEN_NAME(CUBLAS_STATUS_LICENSE_ERROR);
#undef KEEN_NAME
  }
  return "an unknown status";
}

const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }
