#ifndef KEEN_CPU_PASSES_TD
#define KEEN_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitCpuKernelsPass : Pass<"keen-emit-cpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace fused functions by a vectorised function for each fusion";
  let description = [{
    A kernel takes an array of pointers, a range of tasks and scratch memory. Its attributes
    `keen.kernel` and `keen.schedule` show the target-neutral form that it came from, and how that
    was mapped to tasks, vectors and tiles.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", [{"host"}], "host, avx512, avx2 or sse2">,
    Option<"threads", "threads", "int", "1", "The number of threads to divide products among">
  ];
}

def LowerToLlvmPass : Pass<"keen-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert CPU kernels to the LLVM dialect";
}

#endif  // KEEN_CPU_PASSES_TD
