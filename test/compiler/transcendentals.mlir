// These are vector arithmetic: no call, and no intrinsic that LLVM would turn into one.
// DEFINE: %{check} = FileCheck %s --implicit-check-not=llvm.call \
// DEFINE:   --implicit-check-not='llvm.intr.{{exp|log|tanh|pow}}'
// RUN: keen-opt %s --keen-compile-cpu=cpu=avx512 | %{check}
// RUN: keen-opt %s --keen-compile-cpu=cpu=avx2 | %{check}
// RUN: keen-opt %s --keen-compile-cpu=cpu=sse2 | %{check}

// CHECK-LABEL: llvm.func @exp_kernel0
// CHECK:         llvm.fmul {{.*}} : vector<[[#]]xf32>
func.func @exp(%x: tensor<1001xf32>) -> tensor<1001xf32> {
  %0 = keen.exp %x : tensor<1001xf32>
  return %0 : tensor<1001xf32>
}

// CHECK-LABEL: llvm.func @tanh_kernel0
// CHECK:         llvm.fmul {{.*}} : vector<[[#]]xf32>
func.func @tanh(%x: tensor<1001xf32>) -> tensor<1001xf32> {
  %0 = keen.tanh %x : tensor<1001xf32>
  return %0 : tensor<1001xf32>
}

// CHECK-LABEL: llvm.func @log_kernel0
// CHECK:         llvm.fmul {{.*}} : vector<[[#]]xf32>
func.func @log(%x: tensor<1001xf32>) -> tensor<1001xf32> {
  %0 = keen.log %x : tensor<1001xf32>
  return %0 : tensor<1001xf32>
}
