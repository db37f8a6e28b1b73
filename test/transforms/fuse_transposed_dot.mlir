// RUN: keen-opt %s --keen-fuse | FileCheck %s --implicit-check-not=keen.fusion

!square = tensor<256x256xf32>
!narrow = tensor<256x64xf32>

// CHECK-LABEL: func @many_columns_pay_for_a_copy
// CHECK:         keen.fusion
// CHECK:           keen.transpose
// CHECK:         keen.fusion
// CHECK:           keen.dot
func.func @many_columns_pay_for_a_copy(%x: !square, %y: !square) -> !square {
  %0 = keen.transpose %x by [1, 0] : !square -> !square
  %1 = keen.dot %0, %y : !square, !square -> !square
  return %1 : !square
}

// CHECK-LABEL: func @few_columns_read_in_place
// CHECK:         keen.fusion
// CHECK:           keen.transpose
// CHECK-NEXT:      keen.dot
func.func @few_columns_read_in_place(%x: !square, %y: !narrow) -> !narrow {
  %0 = keen.transpose %x by [1, 0] : !square -> !square
  %1 = keen.dot %0, %y : !square, !narrow -> !narrow
  return %1 : !narrow
}
