// DEFINE: %{emit} = keen-opt %s --keen-plan --keen-emit-cpu-kernels
// RUN: %{emit}=cpu=avx512 | FileCheck %s --check-prefixes=CHECK,FMA -DV='vector<16xf32>'
// RUN: %{emit}=cpu=avx2 | FileCheck %s --check-prefixes=CHECK,FMA -DV='vector<8xf32>'
// RUN: %{emit}=cpu=sse2 | FileCheck %s --check-prefixes=CHECK,SSE2 -DV='vector<4xf32>' \
// RUN:   --implicit-check-not=vector.fma

!m = tensor<512x512xf32>
!narrow = tensor<512x128xf32>

// A panel is copied, a tile of registers gathers the products, and the epilogue follows.
// CHECK-LABEL: func @packed_tile_kernel0
// CHECK-SAME:    keen.schedule = "tile {{.*}}, packed{{.*}}"
// CHECK:         llvm.store {{.*}} : vector<
// CHECK:         scf.for {{.*}} iter_args{{.*}} -> ([[V]], [[V]], [[V]], [[V]]
// CHECK:           vector.broadcast {{.*}} : f32 to [[V]]
// FMA-COUNT-4:     vector.fma {{.*}} : [[V]]
// SSE2-COUNT-4:    arith.mulf {{.*}} : [[V]]
// CHECK:           scf.yield
// CHECK:         arith.subf {{.*}} : vector<
// CHECK-NOT:   _kernel1
func.func @packed_tile(%x: !m, %y: !m, %z: !m) -> !m {
  %0 = keen.dot %x, %y : !m, !m -> !m
  %1 = keen.sub %z, %0 : !m
  return %1 : !m
}

// CHECK-LABEL: func @transposed_lhs_is_read_in_place_kernel0
// CHECK-SAME:    "n0 = f32 a0[0 + 1*i1 + 512*i4]", "n1 = f32 a1[0 + 1*i2 + 128*i4]"
// CHECK-NOT:   _kernel1
func.func @transposed_lhs_is_read_in_place(%x: !m, %y: !narrow) -> !narrow {
  %0 = keen.transpose %x by [1, 0] : !m -> !m
  %1 = keen.dot %0, %y : !m, !narrow -> !narrow
  return %1 : !narrow
}

// CHECK-LABEL: func @transposed_rhs_is_turned_while_packing_kernel0
// CHECK-SAME:    "n0 = f32 a0[0 + 512*i1 + 1*i4]", "n1 = f32 a1[0 + 512*i2 + 1*i4]"
// CHECK-SAME:    packed
// CHECK:         vector.shuffle
// CHECK-NOT:   _kernel1
func.func @transposed_rhs_is_turned_while_packing(%x: !m, %y: !m) -> !m {
  %0 = keen.transpose %y by [1, 0] : !m -> !m
  %1 = keen.dot %x, %0 : !m, !m -> !m
  return %1 : !m
}
