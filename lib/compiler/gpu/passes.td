#ifndef KEEN_GPU_PASSES_TD
#define KEEN_GPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitGpuKernelsPass : Pass<"keen-emit-gpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace fused functions by a `gpu.module` with a kernel for each fusion";
  let description = [{
    A kernel takes a table of addresses in device memory, and runs in blocks of 256 threads. Its
    attributes show the target-neutral loops that it came from, its schedule and its number of blocks.

    Before:

    ```mlir
    func.func @f(%x: tensor<64xf32>) -> tensor<64xf32> {
      %0 = keen.fusion(%x) : (tensor<64xf32>) -> tensor<64xf32> {
      ^bb0(%a: tensor<64xf32>):
        %1 = keen.neg %a : tensor<64xf32>
        keen.yield %1 : tensor<64xf32>
      }
      return %0 : tensor<64xf32>
    }
    ```

    After:

    ```mlir
    gpu.module @kernels {
      gpu.func @f_kernel0(%arg0: !llvm.ptr) kernel
          attributes {keen.kernel = [...], keen.schedule = "i0 in vectors of 4, 1 blocks", ...} {
        %thread_id_x = gpu.thread_id x
        ...
          %18 = llvm.load %17 {alignment = 16 : i64} : !llvm.ptr -> vector<4xf32>
          %19 = arith.negf %18 : vector<4xf32>
        ...
        gpu.return
      }
    }
    ```
  }];
}

def LowerToNvvmPass : Pass<"keen-lower-to-nvvm", "::mlir::ModuleOp"> {
  let summary = "Convert GPU kernels to the LLVM and NVVM dialects";
  let description = [{
    The kernels move out of their `gpu.module`. They call libdevice only for `fmod`, for `pow` on `f64`,
    and for `sin` and `cos` of arguments beyond 2^19.

    Before:

    ```mlir
    gpu.module @kernels {
      gpu.func @f(%out: !llvm.ptr) kernel {
        %0 = gpu.thread_id x
        %1 = arith.index_castui %0 : index to i32
        llvm.store %1, %out : i32, !llvm.ptr
        gpu.return
      }
    }
    ```

    After:

    ```mlir
    llvm.func @f(%arg0: !llvm.ptr) attributes {gpu.kernel, nvvm.kernel} {
      %0 = nvvm.read.ptx.sreg.tid.x : i32
      ...
      llvm.return
    }
    ```
  }];
}

def PrintPtxPass : Pass<"keen-print-ptx", "::mlir::ModuleOp"> {
  let summary = "Print the PTX of kernels in the NVVM dialect to standard output";
  let description = [{
    The pass leaves the module as it is.

    Before:

    ```mlir
    llvm.func @f(%out: !llvm.ptr) attributes {nvvm.kernel} {
      %0 = nvvm.read.ptx.sreg.tid.x : i32
      llvm.store %0, %out : i32, !llvm.ptr
      llvm.return
    }
    ```

    After:

    ```text
    .visible .entry f(...)
    {
      ...
      mov.u32 %r1, %tid.x;
      st.global.b32 [%rd2], %r1;
      ret;
    }
    ```
  }];
  let options = [
    Option<"sm", "sm", "int", "80", "The compute capability, from 80 on">
  ];
}

#endif  // KEEN_GPU_PASSES_TD
