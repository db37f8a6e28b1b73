// A program compiled for an NVIDIA GPU, as plain data. Nothing here needs the driver.
#ifndef KEEN_LIB_EXEC_GPU_EXECUTABLE_H_
#define KEEN_LIB_EXEC_GPU_EXECUTABLE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/exec/executable.h"
#include "lib/support/dtype.h"

namespace keen {

inline constexpr int kThreadsPerBlock = KEEN_GPU_KERNEL_THREADS_PER_BLOCK;
inline constexpr int kGpuAlignment = KEEN_GPU_KERNEL_ALIGNMENT;

// Equal kernels are one object for as long as any executable or the memory cache has them.
struct PtxKernel {
  std::string text;
};

// A launch that is nothing but a large matmul of row-major matrices: for each batch,
// result[rows, columns] = lhs[rows, depth] * rhs[depth, columns]. f16 and bf16 are summed in f32.
struct PlainMatmul {
  struct Matrix {
    int argument;          // of the launch
    bool is_transposed;    // Its columns are contiguous, and not its rows. Never for the result.
    int64_t line_stride;   // between those, in elements; at least their length
    int64_t batch_stride;  // in elements; 0 if all batches share it
  };

  DType dtype;                            // a float type
  int64_t batches, rows, columns, depth;  // these and the line strides fit an int
  Matrix lhs, rhs, result;
};

struct GpuLaunch {
  std::shared_ptr<const PtxKernel> code;
  absl::InlinedVector<Launch::Argument, 4> arguments;
  std::vector<int64_t> parameters;
  uint32_t blocks = 1;
  bool is_copy = false;  // so there is nothing to do if its first two addresses are equal
  std::optional<PlainMatmul> matmul;  // A library may compute it in place of `code`.
  std::shared_ptr<const LaunchProfile> profile;
};

// The members mean what Executable's do.
struct GpuExecutable {
  std::vector<GpuLaunch> launches;
  std::vector<Executable::Result> results;
  std::vector<Executable::Temporary> temporaries;
  size_t arena_bytes = 0;
  bool is_generic = false;
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_GPU_EXECUTABLE_H_
