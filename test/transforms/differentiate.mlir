// RUN: keen-opt %s --keen-differentiate -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: keen-opt %s --keen-differentiate='function=matmul arguments=1' | FileCheck %s --check-prefix=CHOSEN

!a = tensor<2x3xf32>
!b = tensor<3x4xf32>
!c = tensor<2x4xf32>

// CHECK-LABEL: func @matmul_gradient
// CHECK-NEXT:    %0 = keen.transpose %arg1
// CHECK-NEXT:    %1 = keen.dot %arg2, %0
// CHECK-NEXT:    %2 = keen.transpose %arg0
// CHECK-NEXT:    %3 = keen.dot %2, %arg2
// CHECK-NEXT:    return %1, %3
// CHOSEN:      func @matmul_gradient({{.*}}) -> tensor<3x4xf32> {
// CHOSEN-NOT:  _gradient
func.func @matmul(%a: !a, %b: !b) -> !c {
  %0 = keen.dot %a, %b : !a, !b -> !c
  return %0 : !c
}

!v = tensor<3xf32>
!i = tensor<3xi32>

// CHECK-LABEL: func @integers_are_skipped_gradient
// CHECK-SAME:    (%arg0: tensor<3xf32>, %arg1: tensor<3xi32>, %arg2: tensor<3xf32>) -> tensor<3xf32>
// CHECK:         keen.scatter_add
// DEFINE: %{gather} = keen-run %t.mlir --function=integers_are_skipped_gradient \
// DEFINE:   --input=0 --input='[2, 0, 7]' --input='[1, 10, 100]'
// RUN: %{gather} --tier=compiled | FileCheck %s --check-prefix=GATHER
// RUN: %{gather} --tier=interpreted | FileCheck %s --check-prefix=GATHER
// GATHER: [ 10, 0, 101]
func.func @integers_are_skipped(%x: !v, %i: !i) -> (!i, !v) {
  %0 = keen.gather %x at %i along [0] : !v, !i -> !v
  return %i, %0 : !i, !v
}

// RUN: keen-run %t.mlir --function=unused_argument_gets_zeros_gradient --input=1 --input=2 --input=3 \
// RUN:   | FileCheck %s --check-prefix=UNUSED
// UNUSED: [3, 3, 3]
// UNUSED: [0, 0, 0]
func.func @unused_argument_gets_zeros(%x: !v, %y: !v) -> !v {
  return %x : !v
}

// Twice: the first derivative of x^3, and the derivatives of that by x and by the gradient.
// RUN: keen-run %t.mlir --function=cube_gradient --input='[1, 2, 3]' --input=1 \
// RUN:   | FileCheck %s --check-prefix=FIRST
// RUN: keen-opt %t.mlir --keen-differentiate=function=cube_gradient \
// RUN:   | keen-run - --function=cube_gradient_gradient --input='[1, 2, 3]' --input=1 --input=1 \
// RUN:   | FileCheck %s --check-prefixes=SECOND,FIRST
// SECOND: [ 6, 12, 18]
// FIRST:  [ 3, 12, 27]
func.func @cube(%x: !v) -> !v {
  %0 = keen.mul %x, %x : !v
  %1 = keen.mul %0, %x : !v
  return %1 : !v
}
