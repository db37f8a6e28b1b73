// What a GPU thread can do beyond Simd. Only this layer names the ops of the gpu and NVVM dialects.
#ifndef KEEN_LIB_COMPILER_GPU_THREAD_H_
#define KEEN_LIB_COMPILER_GPU_THREAD_H_

#include <string>

#include "lib/compiler/vector/simd.h"
#include "mlir/IR/BuiltinOps.h"

namespace keen::compiler {

class GpuThread {
 public:
  static constexpr char kModuleName[] = "kernels";

  // Adds a `gpu.module`, and gives a builder inside it.
  static mlir::OpBuilder StartModule(mlir::ModuleOp module);

  // Starts a kernel there, as gpu_executable.h describes them.
  GpuThread(mlir::OpBuilder module, const std::string& name, int argument_count);

  Simd& simd() { return simd_; }
  // As u32: this thread's number in its block, and its block's in the grid.
  Val number() const { return number_; }
  Val block() const { return block_; }

  // New memory that the block's threads share, aligned for any vector.
  Pointer Shared(DType dtype, int64_t count);
  // Every thread of the block must reach it.
  void Barrier();
  // The scalar of the thread whose number differs in the bits of `mask`. The whole warp must ask.
  Val FromPartner(Val value, int mask);
  // The warp's 16x16 by 16x8 matmul of f16 or bf16, added to f32 sums. The operands are in pairs,
  // as i32, and all are spread over the threads as mma.m16n8k16 wants them.
  Vals MultiplyOnTensorCores(DType dtype, const Vals& lhs, const Vals& rhs, const Vals& sums);

 private:
  mlir::OpBuilder module_;
  std::string name_;
  Simd simd_;
  Val number_;
  Val block_;
  int shared_count_ = 0;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_THREAD_H_
