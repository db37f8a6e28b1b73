// RUN: keen-opt %s --keen-plan --keen-emit-cpu-kernels=cpu=avx2 | FileCheck %s

!table = tensor<100x256xf32>
!rows = tensor<20x256xf32>

// Tasks divide the columns, and each goes through the updates in order.
// CHECK-LABEL: func @rows_are_contiguous_vectors_kernel1
// CHECK-SAME:    "reduce i1 < 20", "for i2 < 256"
// CHECK-SAME:    i2 in 64 lanes, block 64, tasks [0,2]
// CHECK-NOT:     masked.gather
// CHECK-NOT:     masked.scatter
// CHECK:         llvm.store {{.*}} : vector<64xf32>
func.func @rows_are_contiguous_vectors(%x: !table, %i: tensor<20x1xi32>, %u: !rows) -> !table {
  %0 = keen.broadcast %i : tensor<20x1xi32> -> tensor<20x256xi32>
  %1 = keen.scatter_add %x at %0 along [0] with %u : tensor<20x256xi32>, !rows into !table
  return %1 : !table
}

// CHECK-LABEL: func @wide_indices_leave_the_vectors_whole_kernel1
// CHECK-SAME:    i2 in 64 lanes
func.func @wide_indices_leave_the_vectors_whole(%x: !table, %i: tensor<20x1xi64>,
                                                %u: !rows) -> !table {
  %0 = keen.broadcast %i : tensor<20x1xi64> -> tensor<20x256xi64>
  %1 = keen.scatter_add %x at %0 along [0] with %u : tensor<20x256xi64>, !rows into !table
  return %1 : !table
}

// CHECK-LABEL: func @scatter_axis_is_never_vectorised_kernel1
// CHECK-SAME:    "reduce i1 < 1000"
// CHECK-SAME:    in 1 lanes
func.func @scatter_axis_is_never_vectorised(%x: tensor<8xf32>, %i: tensor<1000xi64>,
                                            %u: tensor<1000xf32>) -> tensor<8xf32> {
  %0 = keen.scatter_max %x at %i along [0] with %u
      : tensor<1000xi64>, tensor<1000xf32> into tensor<8xf32>
  return %0 : tensor<8xf32>
}
