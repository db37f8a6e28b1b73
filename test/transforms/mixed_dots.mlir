// RUN: keen-opt %s --keen-narrow-dots=mixes=true --keen-simplify | FileCheck %s
// RUN: keen-opt %s --keen-decompose=streams-weights=true | FileCheck %s --check-prefix=STREAMS

!f = tensor<4x4xf32>
!b = tensor<4x4xi8>
!i = tensor<4x4xi32>

// CHECK-LABEL: func @narrow_weights
// CHECK-NEXT:    keen.dot %arg0, %arg1 : tensor<4x4xf32>, tensor<4x4xi8> -> tensor<4x4xf32>
func.func @narrow_weights(%x: !f, %w: !b) -> !f {
  %0 = keen.convert %w : !b -> !f
  %1 = keen.dot %x, %0 : !f, !f -> !f
  return %1 : !f
}

// CHECK-LABEL: func @bytes
// CHECK-NEXT:    keen.dot %arg0, %arg0 : tensor<4x4xi8>, tensor<4x4xi8> -> tensor<4x4xi32>
func.func @bytes(%x: !b) -> !i {
  %0 = keen.convert %x : !b -> !i
  %1 = keen.dot %0, %0 : !i, !i -> !i
  return %1 : !i
}

// CHECK-LABEL: func @narrow_left_operand
// CHECK:         keen.dot {{.*}} : tensor<4x4xf32>, tensor<4x4xf32>
func.func @narrow_left_operand(%x: !b, %w: !f) -> !f {
  %0 = keen.convert %x : !b -> !f
  %1 = keen.dot %0, %w : !f, !f -> !f
  return %1 : !f
}

// STREAMS-LABEL: func @one_row_against_a_large_matrix
// STREAMS-NEXT:    keen.dot
func.func @one_row_against_a_large_matrix(%x: tensor<1x1024xf32>, %w: tensor<1024x1024xf32>)
    -> tensor<1x1024xf32> {
  %0 = keen.dot %x, %w : tensor<1x1024xf32>, tensor<1024x1024xf32> -> tensor<1x1024xf32>
  return %0 : tensor<1x1024xf32>
}
