// RUN: keen-opt %s --keen-narrow-dots --keen-simplify | FileCheck %s
// RUN: keen-opt %s --keen-fuse=isolates-large-dots=true | FileCheck %s --check-prefix=ALONE

!h = tensor<4x4xf16>
!f = tensor<4x4xf32>

// CHECK-LABEL: func @conversions_beneath_views
// CHECK-NEXT:    %[[TURNED:.*]] = keen.transpose %arg0 {{.*}}xf16>
// CHECK-NEXT:    keen.dot %[[TURNED]], %arg0 : {{.*}}xf16> -> tensor<4x4xf32>
// CHECK-NEXT:    return
func.func @conversions_beneath_views(%x: !h) -> !f {
  %0 = keen.convert %x : !h -> !f
  %1 = keen.transpose %0 by [1, 0] : !f -> !f
  %2 = keen.dot %1, %0 : !f, !f -> !f
  return %2 : !f
}

// CHECK-LABEL: func @conversion_back
// CHECK-NEXT:    keen.dot %arg0, %arg0 : {{.*}} -> tensor<4x4xf16>
// CHECK-NEXT:    return
func.func @conversion_back(%x: !h) -> !h {
  %0 = keen.convert %x : !h -> !f
  %1 = keen.dot %0, %0 : !f, !f -> !f
  %2 = keen.convert %1 : !f -> !h
  return %2 : !h
}

// CHECK-LABEL: func @one_side_has_more_bits
// CHECK:         keen.dot {{.*}} : tensor<4x4xf32>, tensor<4x4xf32>
func.func @one_side_has_more_bits(%x: !h, %y: !f) -> !f {
  %0 = keen.convert %x : !h -> !f
  %1 = keen.dot %0, %y : !f, !f -> !f
  return %1 : !f
}

!large = tensor<256x256xf32>

// ALONE-LABEL: func @large_dot_has_no_epilogue
// ALONE:         keen.dot
// ALONE:         keen.fusion
// ALONE:         keen.tanh
func.func @large_dot_has_no_epilogue(%x: !large) -> !large {
  %0 = keen.dot %x, %x : !large, !large -> !large
  %1 = keen.tanh %0 : !large
  return %1 : !large
}
