// RUN: keen-opt %s --keen-plan --keen-emit-cpu-kernels=cpu=avx2 --keen-lower-to-llvm > %t
// RUN: FileCheck %s --input-file=%t --implicit-check-not='{{(arith|func|math|scf|vector)\.}}'
// RUN: keen-opt %s --keen-compile-cpu=cpu=avx2 | diff %t -
// RUN: keen-opt %t --keen-compile-cpu=cpu=avx2 | diff %t -

// RUN: not keen-opt %s --keen-lower-to-llvm 2>&1 | FileCheck %s --check-prefix=TOO-EARLY
// TOO-EARLY: failed to legalize operation

// RUN: not keen-opt %s --keen-compile-cpu=cpu=neon 2>&1 | FileCheck %s --check-prefix=OPTIONS
// RUN: not keen-opt %s --keen-emit-cpu-kernels=threads=0 2>&1 | FileCheck %s --check-prefix=OPTIONS
// OPTIONS: expected cpu=host, avx512, avx2 or sse2, and threads of at least 1

!m = tensor<64x64xf32>

// CHECK:      llvm.func @two_kernel0(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: !llvm.ptr)
// CHECK:        llvm.intr.sqrt
// CHECK:      llvm.func @two_kernel1
// CHECK:        llvm.intr.{{fma|fmuladd}}({{.*}}) -> vector<8xf32>
func.func @two(%x: !m) -> !m {
  %0 = keen.sqrt %x : !m
  %1 = keen.dot %0, %x : !m, !m -> !m
  return %1 : !m
}
