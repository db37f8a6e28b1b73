// RUN: keen-opt %s --keen-prepare | FileCheck %s
// RUN: keen-opt %s --keen-prepare --keen-prepare | FileCheck %s

!row = tensor<1x1048576xf16>
!column = tensor<1048576x1xf16>

// Each pass enables the next: the dot is widened, then decomposed, and its sum is split.
// CHECK-LABEL: func @long_inner_product_of_f16
// CHECK:         keen.mul {{.*}}xf32>
// CHECK-COUNT-2: keen.reduce_sum
// CHECK:         keen.convert {{.*}} -> tensor<1x1xf16>
func.func @long_inner_product_of_f16(%x: !row, %y: !column) -> tensor<1x1xf16> {
  %0 = keen.dot %x, %y : !row, !column -> tensor<1x1xf16>
  return %0 : tensor<1x1xf16>
}

// CHECK-LABEL: func @other_dialects_and_blocks_are_left
// CHECK:         llvm.br
// CHECK:         arith.negf %arg0
func.func @other_dialects_and_blocks_are_left(%x: tensor<f32>) -> tensor<f32> {
  %0 = keen.reshape %x : tensor<f32> -> tensor<f32>
  llvm.br ^next
^next:
  %1 = arith.negf %0 : tensor<f32>
  return %1 : tensor<f32>
}
