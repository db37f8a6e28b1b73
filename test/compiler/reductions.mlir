// RUN: keen-opt %s --keen-plan --keen-emit-cpu-kernels=cpu=avx2 | FileCheck %s

!m = tensor<256x512xf32>

// Lanes run along the row, and are combined once at its end.
// CHECK-LABEL: func @row_sums_kernel0
// CHECK-SAME:    "for i0 < 256", "reduce i1 < 512"
// CHECK-SAME:    keen.schedule = "i1 in
// CHECK:         scf.for {{.*}} iter_args{{.*}} -> (vector<[[#]]xf32>
// CHECK:         scf.yield
// CHECK:         vector.shuffle
func.func @row_sums(%x: !m) -> tensor<256xf32> {
  %0 = keen.reduce_sum %x over [1] : !m -> tensor<256xf32>
  return %0 : tensor<256xf32>
}

// Each lane keeps a column, so lanes never meet.
// CHECK-LABEL: func @column_sums_kernel0
// CHECK-SAME:    "reduce i0 < 256", "for i1 < 512"
// CHECK-SAME:    keen.schedule = "i1 in
// CHECK:         scf.for {{.*}} iter_args{{.*}} -> (vector<[[#]]xf32>
// CHECK-NOT:     {{vector.shuffle|gather}}
// CHECK:         llvm.store {{.*}} : vector<[[#]]xf32>
func.func @column_sums(%x: !m) -> tensor<512xf32> {
  %0 = keen.reduce_sum %x over [0] : !m -> tensor<512xf32>
  return %0 : tensor<512xf32>
}

// CHECK-LABEL: func @sum_is_used_in_its_own_row_kernel0
// CHECK-SAME:    "n[[#SUM:]] = f32 reduce_sum n[[#X:]]"
// CHECK-SAME:    f32 div n[[#X]] n[[#SUM]]"
// CHECK:         arith.addf
// CHECK:         arith.divf {{.*}} : vector<[[#]]xf32>
// CHECK-NOT:   func.func
func.func @sum_is_used_in_its_own_row(%x: !m) -> !m {
  %0 = keen.reduce_sum %x over [1] : !m -> tensor<256xf32>
  %1 = keen.reshape %0 : tensor<256xf32> -> tensor<256x1xf32>
  %2 = keen.broadcast %1 : tensor<256x1xf32> -> !m
  %3 = keen.div %x, %2 : !m
  return %3 : !m
}
