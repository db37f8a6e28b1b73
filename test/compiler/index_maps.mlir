// Views become the index of a load.
// RUN: keen-opt %s --keen-plan --keen-emit-cpu-kernels=cpu=avx2 | FileCheck %s

!m = tensor<4x6xf32>

// CHECK-LABEL: func @reshape_needs_one_loop_kernel0
// CHECK-SAME:    ["for i0 < 24", "n0 = f32 a0[0 + 1*i0]", "a1[0 + 1*i0] = n0"]
func.func @reshape_needs_one_loop(%x: !m) -> tensor<3x8xf32> {
  %0 = keen.reshape %x : !m -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}

// CHECK-LABEL: func @transpose_swaps_strides_kernel0
// CHECK-SAME:    "for i0 < 6", "for i1 < 4", "n0 = f32 a0[0 + 1*i0 + 6*i1]"
func.func @transpose_swaps_strides(%x: !m) -> tensor<24xf32> {
  %0 = keen.transpose %x by [1, 0] : !m -> tensor<6x4xf32>
  %1 = keen.reshape %0 : tensor<6x4xf32> -> tensor<24xf32>
  return %1 : tensor<24xf32>
}

// CHECK-LABEL: func @broadcast_drops_a_loop_kernel0
// CHECK-SAME:    "for i0 < 4", "for i1 < 6", "n0 = f32 a0[0 + 1*i1]"
func.func @broadcast_drops_a_loop(%x: tensor<6xf32>) -> !m {
  %0 = keen.broadcast %x : tensor<6xf32> -> !m
  return %0 : !m
}

// The offset goes to the caller, so that slices which differ only in it share a kernel.
// CHECK-LABEL: func @slice_scales_strides_kernel0
// CHECK-SAME:    "n0 = f32 a0[0 + -6*i0 + 2*i1]"
func.func @slice_scales_strides(%x: !m) -> tensor<4x2xf32> {
  %0 = keen.slice %x at [3, 1] step [-1, 2] : !m -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// CHECK-LABEL: func @gather_clamps_its_row_kernel0
// CHECK-SAME:    i64 max
// CHECK-SAME:    "n[[#ROW:]] = i64 min
// CHECK-SAME:    f32 a[[#]][0 + 1*i1 + 6*n[[#ROW]]]
func.func @gather_clamps_its_row(%x: !m, %rows: tensor<9x1xi64>) -> tensor<9x6xf32> {
  %0 = keen.broadcast %rows : tensor<9x1xi64> -> tensor<9x6xi64>
  %1 = keen.gather %x at %0 along [0] : !m, tensor<9x6xi64> -> tensor<9x6xf32>
  return %1 : tensor<9x6xf32>
}

// CHECK-LABEL: func @pieces_are_stored_in_place_kernel0
// CHECK-SAME:    "a1[0 + 12*i0 + 1*i1] = n0"
func.func @pieces_are_stored_in_place(%x: !m, %y: !m) -> tensor<4x12xf32> {
  %0 = keen.concatenate %x, %y along [1] : !m, !m -> tensor<4x12xf32>
  return %0 : tensor<4x12xf32>
}
