// RUN: keen-opt %s --keen-widen-halves --canonicalize | FileCheck %s

!h = tensor<4xf16>
!b = tensor<2x2xbf16>

// CHECK-LABEL: func @each_op_rounds
// CHECK-NEXT:    keen.convert %arg0 : tensor<4xf16> -> tensor<4xf32>
// CHECK-NEXT:    keen.exp %0 : tensor<4xf32>
// CHECK-NEXT:    keen.convert %1 : tensor<4xf32> -> tensor<4xf16>
// CHECK-NEXT:    keen.convert %2 : tensor<4xf16> -> tensor<4xf32>
// CHECK-NEXT:    keen.reduce_sum %3 over [0] : tensor<4xf32>
// CHECK-NEXT:    keen.convert %4 : tensor<f32> -> tensor<f16>
func.func @each_op_rounds(%x: !h) -> tensor<f16> {
  %0 = keen.exp %x : !h
  %1 = keen.reduce_sum %0 over [0] : !h -> tensor<f16>
  return %1 : tensor<f16>
}

// CHECK-LABEL: func @comparison_keeps_its_bools
// CHECK:         keen.lt {{.*}} : tensor<4xf32>
// CHECK-NEXT:    return
func.func @comparison_keeps_its_bools(%x: !h, %y: !h) -> tensor<4xi1> {
  %0 = keen.lt %x, %y : !h
  return %0 : tensor<4xi1>
}

// CHECK-LABEL: func @dot_converts_beneath_a_transpose
// CHECK-NEXT:    %0 = keen.convert %arg0
// CHECK-NEXT:    %1 = keen.transpose %0 by [1, 0] : tensor<2x2xf32>
// CHECK:         keen.dot %1
func.func @dot_converts_beneath_a_transpose(%x: !b, %y: !b) -> !b {
  %0 = keen.transpose %x by [1, 0] : !b -> !b
  %1 = keen.dot %0, %y : !b, !b -> !b
  return %1 : !b
}

// CHECK-LABEL: func @moves_stay_narrow
// CHECK-NOT:     keen.convert
func.func @moves_stay_narrow(%c: tensor<4xi1>, %x: !h) -> !h {
  %0 = keen.slice %x at [3] step [-1] : !h -> !h
  %1 = keen.select %c, %x, %0 : !h
  return %1 : !h
}
