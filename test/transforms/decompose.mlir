// RUN: keen-opt %s --keen-decompose | FileCheck %s \
// RUN:   --implicit-check-not=keen.concatenate --implicit-check-not=keen.pad \
// RUN:   --implicit-check-not=keen.dot

!m = tensor<3x3xf32>
!row = tensor<1x3xf32>
!column = tensor<3x1xf32>

// CHECK-LABEL: func @concatenate_fills_an_empty_tensor
// CHECK-NEXT:    %0 = keen.empty : tensor<3x4xf32>
// CHECK-NEXT:    %1 = keen.update_slice %0 at [0, 0] with %arg0
// CHECK-NEXT:    %2 = keen.update_slice %1 at [0, 3] with %arg1
func.func @concatenate_fills_an_empty_tensor(%x: !m, %y: !column) -> tensor<3x4xf32> {
  %0 = keen.concatenate %x, %y along [1] : !m, !column -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// CHECK-LABEL: func @pad_updates_its_fill
// CHECK-NEXT:    %0 = keen.broadcast %arg1
// CHECK-NEXT:    keen.update_slice %0 at [1, 0] with %arg0
func.func @pad_updates_its_fill(%x: !row, %fill: tensor<f32>) -> !m {
  %0 = keen.pad %x at [1, 0] with %fill : !row, tensor<f32> -> !m
  return %0 : !m
}

// CHECK-LABEL: func @matrix_times_column_sums_rows
// CHECK:         keen.mul %arg0
// CHECK-NEXT:    keen.reduce_sum {{.*}} over [1]
func.func @matrix_times_column_sums_rows(%x: !m, %y: !column) -> !column {
  %0 = keen.dot %x, %y : !m, !column -> !column
  return %0 : !column
}

// CHECK-LABEL: func @row_times_matrix_sums_columns
// CHECK:         keen.mul %arg1
// CHECK-NEXT:    keen.reduce_sum {{.*}} over [0]
func.func @row_times_matrix_sums_columns(%x: !row, %y: !m) -> !row {
  %0 = keen.dot %x, %y : !row, !m -> !row
  return %0 : !row
}

// CHECK-LABEL: func @matmul_stays
// CHECK-NEXT:    keen.dot
func.func @matmul_stays(%x: !m) -> !m {
  %0 = keen.dot %x, %x : !m, !m -> !m
  return %0 : !m
}

// CHECK-LABEL: func @matmul_of_f16_stays
// CHECK-NEXT:    keen.dot
func.func @matmul_of_f16_stays(%x: tensor<1x3xf16>, %y: tensor<3x3xf16>) -> tensor<1x3xf16> {
  %0 = keen.dot %x, %y : tensor<1x3xf16>, tensor<3x3xf16> -> tensor<1x3xf16>
  return %0 : tensor<1x3xf16>
}

// CHECK-LABEL: func @deep_matmul_with_few_columns_sums_along_its_depth
// CHECK:         keen.transpose %arg1
// CHECK-NEXT:    keen.update_slice
// CHECK:         keen.reduce_sum {{.*}} over [2]
func.func @deep_matmul_with_few_columns_sums_along_its_depth(
    %x: tensor<9x100xf32>, %y: tensor<100x3xf32>) -> tensor<9x3xf32> {
  %0 = keen.dot %x, %y : tensor<9x100xf32>, tensor<100x3xf32> -> tensor<9x3xf32>
  return %0 : tensor<9x3xf32>
}

// CHECK-LABEL: func @matmuls_of_f16_into_f32_stay
// CHECK-NEXT:    keen.dot
// CHECK-NEXT:    keen.dot
func.func @matmuls_of_f16_into_f32_stay(
    %x: tensor<4x64xf16>, %y: tensor<64x1xf16>, %z: tensor<64x2xf16>)
    -> (tensor<4x1xf32>, tensor<4x2xf32>) {
  %0 = keen.dot %x, %y : tensor<4x64xf16>, tensor<64x1xf16> -> tensor<4x1xf32>
  %1 = keen.dot %x, %z : tensor<4x64xf16>, tensor<64x2xf16> -> tensor<4x2xf32>
  return %0, %1 : tensor<4x1xf32>, tensor<4x2xf32>
}
