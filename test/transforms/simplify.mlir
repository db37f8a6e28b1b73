// RUN: keen-opt %s --keen-simplify | FileCheck %s

!v = tensor<3xf32>
!m = tensor<3x3xf32>
!none = tensor<0xf32>

// CHECK-LABEL: func @repeated_and_dead_work_goes
// CHECK-NEXT:    %0 = keen.exp %arg0
// CHECK-NEXT:    return %0, %0
func.func @repeated_and_dead_work_goes(%x: !v) -> (!v, !v) {
  %0 = keen.exp %x : !v
  %1 = keen.exp %x : !v
  %dead = keen.log %x : !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: func @transposes_cancel
// CHECK-NEXT:    return %arg0
func.func @transposes_cancel(%x: !m) -> !m {
  %0 = keen.transpose %x by [1, 0] : !m -> !m
  %1 = keen.transpose %0 by [1, 0] : !m -> !m
  return %1 : !m
}

// CHECK-LABEL: func @transposes_compose_in_order
// CHECK-NEXT:    keen.transpose %arg0 by [1, 2, 0]
// CHECK-NEXT:    return
func.func @transposes_compose_in_order(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = keen.transpose %x by [1, 0, 2] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %1 = keen.transpose %0 by [0, 2, 1] : tensor<3x2x4xf32> -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: func @what_moves_nothing_is_a_reshape
// CHECK-NEXT:    keen.reshape %arg0 : tensor<3x1xf32> -> tensor<1x1x3xf32>
// CHECK-NEXT:    return
func.func @what_moves_nothing_is_a_reshape(%x: tensor<3x1xf32>) -> tensor<1x1x3xf32> {
  %0 = keen.transpose %x by [1, 0] : tensor<3x1xf32> -> tensor<1x3xf32>
  %1 = keen.reduce_max %0 over [0] : tensor<1x3xf32> -> !v
  %2 = keen.broadcast %1 : !v -> tensor<1x1x3xf32>
  return %2 : tensor<1x1x3xf32>
}

// CHECK-LABEL: func @result_without_elements
// CHECK-NEXT:    keen.empty : tensor<0xf32>
// CHECK-NEXT:    return
func.func @result_without_elements(%x: !none) -> !none {
  %0 = keen.exp %x : !none
  return %0 : !none
}

// CHECK-LABEL: func @maximum_of_nothing_is_minus_infinity
// CHECK-NEXT:    keen.constant dense<0xFF800000> : tensor<f32>
func.func @maximum_of_nothing_is_minus_infinity(%x: !none) -> tensor<f32> {
  %0 = keen.reduce_max %x over [0] : !none -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @dot_without_depth_is_zero
// CHECK-NEXT:    keen.constant dense<0.000000e+00> : tensor<3x3xf32>
func.func @dot_without_depth_is_zero(%x: tensor<3x0xf32>, %y: tensor<0x3xf32>) -> !m {
  %0 = keen.dot %x, %y : tensor<3x0xf32>, tensor<0x3xf32> -> !m
  return %0 : !m
}

// CHECK-LABEL: func @pieces_without_elements_go
// CHECK-NEXT:    %0 = keen.broadcast %arg1
// CHECK-NEXT:    keen.concatenate %0, %0 along
func.func @pieces_without_elements_go(%x: !none, %fill: tensor<f32>) -> tensor<6xf32> {
  %0 = keen.pad %x at [1] with %fill : !none, tensor<f32> -> !v
  %1 = keen.update_slice %0 at [3] with %x : !none into !v
  %2 = keen.concatenate %0, %x, %1 along [0] : !v, !none, !v -> tensor<6xf32>
  return %2 : tensor<6xf32>
}

// CHECK-LABEL: func @nothing_is_reassociated_or_taken_for_finite
// CHECK-NEXT:    keen.add
// CHECK-NEXT:    keen.sub
func.func @nothing_is_reassociated_or_taken_for_finite(%x: !v, %y: !v) -> !v {
  %0 = keen.add %x, %y : !v
  %1 = keen.sub %0, %y : !v
  return %1 : !v
}

// CHECK-LABEL: func @chain_of_appends_is_one_concatenation
// CHECK-NEXT:    %0 = keen.concatenate %arg0, %arg1, %arg0, %arg1 along [0]
// CHECK-NEXT:    return %0
func.func @chain_of_appends_is_one_concatenation(%x: !v, %y: !v) -> tensor<12xf32> {
  %0 = keen.concatenate %x, %y along [0] : !v, !v -> tensor<6xf32>
  %1 = keen.concatenate %0, %x along [0] : tensor<6xf32>, !v -> tensor<9xf32>
  %2 = keen.concatenate %1, %y along [0] : tensor<9xf32>, !v -> tensor<12xf32>
  return %2 : tensor<12xf32>
}

// CHECK-LABEL: func @append_that_is_read_twice_stays
// CHECK-NEXT:    %0 = keen.concatenate %arg0, %arg0 along [0]
// CHECK-NEXT:    keen.concatenate %0, %arg0 along [0]
func.func @append_that_is_read_twice_stays(%x: !v) -> (tensor<6xf32>, tensor<9xf32>) {
  %0 = keen.concatenate %x, %x along [0] : !v, !v -> tensor<6xf32>
  %1 = keen.concatenate %0, %x along [0] : tensor<6xf32>, !v -> tensor<9xf32>
  return %0, %1 : tensor<6xf32>, tensor<9xf32>
}
