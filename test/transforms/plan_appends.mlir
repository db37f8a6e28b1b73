// RUN: keen-opt %s --keen-plan | FileCheck %s

!past = tensor<1x5x4xf32>
!row = tensor<1x1x4xf32>
!longer = tensor<1x6x4xf32>

// CHECK-LABEL: func @first_piece_may_grow
// CHECK-SAME:    {keen.appends, keen.donor = 0 : i64}
func.func @first_piece_may_grow(%past: !past, %row: !row) -> !longer {
  %0 = keen.concatenate %past, %row along [1] : !past, !row -> !longer
  return %0 : !longer
}

// CHECK-LABEL: func @inner_axis_moves_the_old_elements
// CHECK-NOT:     keen.donor
func.func @inner_axis_moves_the_old_elements(%past: !past) -> tensor<1x5x5xf32> {
  %new = keen.constant dense<1.0> : tensor<1x5x1xf32>
  %0 = keen.concatenate %past, %new along [2] : !past, tensor<1x5x1xf32> -> tensor<1x5x5xf32>
  return %0 : tensor<1x5x5xf32>
}

// CHECK-LABEL: func @piece_that_is_read_later_is_kept
// CHECK-NOT:     keen.appends
func.func @piece_that_is_read_later_is_kept(%past: !past) -> tensor<1x10x4xf32> {
  %0 = keen.concatenate %past, %past along [1] : !past, !past -> tensor<1x10x4xf32>
  return %0 : tensor<1x10x4xf32>
}
