#ifndef KEEN_GPU_PASSES_TD
#define KEEN_GPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitGpuKernelsPass : Pass<"keen-emit-gpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace fused functions by a `gpu.module` with a kernel for each fusion";
  let description = [{
    A kernel takes a table of addresses in device memory, and runs in blocks of 256 threads. Its
    attributes show the target-neutral form that it came from, its schedule and its number of blocks.
  }];
}

def LowerToNvvmPass : Pass<"keen-lower-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Convert GPU kernels to the LLVM and NVVM dialects";
  let description = [{
    The kernels move out of their `gpu.module`. Only `fmod`, `pow` on f64, and `sin` and `cos` beyond
    2^19 call libdevice.
  }];
}

def PrintPtxPass : Pass<"keen-print-ptx", "::mlir::ModuleOp"> {
  let summary = "Print the PTX of kernels in the NVVM dialect to standard output";
  let options = [
    Option<"sm", "sm", "int", "80", "The compute capability, from 80 on">
  ];
}

#endif  // KEEN_GPU_PASSES_TD
