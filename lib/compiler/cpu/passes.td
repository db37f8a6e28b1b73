#ifndef KEEN_CPU_PASSES_TD
#define KEEN_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

def EmitCpuKernelsPass : Pass<"keen-emit-cpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Replace fused functions by a vectorised function for each fusion";
  let description = [{
    A kernel takes a table of addresses, a range of tasks and scratch memory, as
    `lib/exec/kernel_abi.h` specifies. Its attribute `keen.kernel` shows the target-neutral loops that
    it came from, and `keen.schedule` shows how those were mapped to tasks, vectors and tiles.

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
    func.func @f_kernel0(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: !llvm.ptr)
        attributes {keen.kernel = ["for i0 < 64", ...], keen.schedule = "i0 in ... lanes, ..."} {
      ...
      scf.for %arg4 = %arg1 to %arg2 step ... {
        ...
          %5 = llvm.load %4 ... -> vector<...xf32>
          %6 = arith.negf %5 : vector<...xf32>
          ...
      }
      return
    }
    ```
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", [{"host"}], "host, avx512, avx2 or sse2">,
    Option<"threads", "threads", "int", "1", "The number of threads to divide a matmul among">
  ];
}

def LowerToLlvmPass : Pass<"keen-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Convert CPU kernels to the LLVM dialect";
  let description = [{
    The pass converts the `scf`, `vector`, `math`, `arith` and `func` dialects. LLVM compiles the result
    to machine code.

    Before:

    ```mlir
    func.func @f(%x: vector<8xf32>) -> vector<8xf32> {
      %0 = arith.negf %x : vector<8xf32>
      return %0 : vector<8xf32>
    }
    ```

    After:

    ```mlir
    llvm.func @f(%arg0: vector<8xf32>) -> vector<8xf32> {
      %0 = llvm.fneg %arg0 : vector<8xf32>
      llvm.return %0 : vector<8xf32>
    }
    ```
  }];
}

#endif  // KEEN_CPU_PASSES_TD
