// RUN: keen-opt %s --keen-plan --keen-emit-cpu-kernels=cpu=avx2 | FileCheck %s

!table = tensor<20x256xf32>

// CHECK-LABEL: func @columns_are_contiguous_vectors_kernel0
// CHECK-SAME:    "reduce i1 < 20", "for i2 < 256"
// CHECK-SAME:    i2 in 64 lanes
// CHECK-NOT:     masked.gather
// CHECK:         llvm.store {{.*}} : vector<64xf32>
func.func @columns_are_contiguous_vectors(%x: !table) -> !table {
  %0 = keen.scan_sum %x along [0] step [1] lag [0] : !table
  return %0 : !table
}

// CHECK-LABEL: func @producer_joins_a_backward_scan_kernel0
// CHECK-SAME:    -1*i1
// CHECK-SAME:    f32 exp
// CHECK-SAME:    f32 scan_prod exclusive
// CHECK-NOT:   func @producer_joins_a_backward_scan_kernel1
func.func @producer_joins_a_backward_scan(%x: !table) -> !table {
  %0 = keen.exp %x : !table
  %1 = keen.scan_prod %0 along [1] step [-1] lag [1] : !table
  return %1 : !table
}

// CHECK-LABEL: func @scan_axis_is_never_vectorised_kernel0
// CHECK-SAME:    "reduce i1 < 1000"
// CHECK-SAME:    in 1 lanes
func.func @scan_axis_is_never_vectorised(%x: tensor<1000xf32>) -> tensor<1000xf32> {
  %0 = keen.scan_logsumexp %x along [0] step [1] lag [0] : tensor<1000xf32>
  return %0 : tensor<1000xf32>
}
