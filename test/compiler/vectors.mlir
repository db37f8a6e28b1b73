// A loop takes a whole number of the target's registers at a time, and masks the rest.
// DEFINE: %{emit} = keen-opt %s --keen-plan --keen-emit-cpu-kernels
// RUN: %{emit}=cpu=avx512 | FileCheck %s -D#BYTES=64
// RUN: %{emit}=cpu=avx2 | FileCheck %s -D#BYTES=32
// RUN: %{emit}=cpu=sse2 | FileCheck %s -D#BYTES=16

// CHECK-LABEL: func @floats_kernel0
// CHECK-SAME:    i0 in [[#LANES:]] lanes
// CHECK-NOT:     masked
// CHECK:         arith.addf {{.*}} : vector<[[#mul(div(LANES, div(BYTES, 4)), div(BYTES, 4))]]xf32>
// CHECK-NOT:     masked
func.func @floats(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %0 = keen.add %x, %x : tensor<4096xf32>
  return %0 : tensor<4096xf32>
}

// CHECK-LABEL: func @doubles_kernel0
// CHECK:         arith.addf {{.*}} : vector<[[#div(LANES, 2)]]xf64>
func.func @doubles(%x: tensor<4096xf64>) -> tensor<4096xf64> {
  %0 = keen.add %x, %x : tensor<4096xf64>
  return %0 : tensor<4096xf64>
}

// CHECK-LABEL: func @tail_kernel0
// CHECK:         llvm.load {{.*}} -> vector<[[#]]xf32>
// CHECK:         llvm.intr.masked.load
// CHECK-NOT:     arith.addf {{.*}} : f32
// The tail is stored in pieces whose lengths are powers of two.
// CHECK:         llvm.store {{.*}} : vector<1xf32>
func.func @tail(%x: tensor<1001xf32>) -> tensor<1001xf32> {
  %0 = keen.add %x, %x : tensor<1001xf32>
  return %0 : tensor<1001xf32>
}
