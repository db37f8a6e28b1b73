// RUN: keen-opt %s --keen-fuse | FileCheck %s --implicit-check-not=keen.fusion
// RUN: keen-opt %s --keen-fuse --keen-fuse | FileCheck %s --implicit-check-not=keen.fusion
// RUN: keen-opt %s --keen-fuse=max-ops=1 | FileCheck %s --check-prefix=LIMIT

!v = tensor<8xf32>
!m = tensor<8x8xf32>

// CHECK-LABEL: func @chain
// CHECK-NEXT:    keen.fusion(%arg0) : (tensor<8xf32>) -> tensor<8xf32>
// LIMIT-LABEL: func @chain
// LIMIT-COUNT-2: keen.fusion
// LIMIT-NEXT:    ^bb0
// LIMIT-NEXT:    keen.neg
func.func @chain(%x: !v) -> !v {
  %0 = keen.exp %x : !v
  %1 = keen.neg %0 : !v
  return %1 : !v
}

// CHECK-LABEL: func @returned_intermediate_is_still_stored
// CHECK-NEXT:    %0:2 = keen.fusion
func.func @returned_intermediate_is_still_stored(%x: !v) -> (!v, !v) {
  %0 = keen.exp %x : !v
  %1 = keen.neg %0 : !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: func @readers_of_one_value_share_a_loop
// CHECK-NEXT:    %0:2 = keen.fusion
func.func @readers_of_one_value_share_a_loop(%x: !v) -> (!v, !v) {
  %0 = keen.sin %x : !v
  %1 = keen.cos %x : !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: func @broadcast_work_is_not_repeated
// CHECK-NEXT:    keen.fusion
// CHECK:           keen.exp
// CHECK:         keen.fusion
// CHECK-NOT:       keen.exp
// CHECK:           keen.broadcast
func.func @broadcast_work_is_not_repeated(%x: !v) -> !m {
  %0 = keen.exp %x : !v
  %1 = keen.broadcast %0 : !v -> !m
  return %1 : !m
}

// CHECK-LABEL: func @value_read_in_two_orders_is_stored
// CHECK-NEXT:    keen.fusion
// CHECK:         keen.fusion
// CHECK:           keen.transpose
func.func @value_read_in_two_orders_is_stored(%x: !m) -> !m {
  %0 = keen.exp %x : !m
  %1 = keen.transpose %0 by [1, 0] : !m -> !m
  %2 = keen.add %0, %1 : !m
  return %2 : !m
}

// CHECK-LABEL: func @reductions_over_the_same_axes_join
// CHECK-NEXT:    %0:2 = keen.fusion
func.func @reductions_over_the_same_axes_join(%x: !m) -> (!v, !v) {
  %0 = keen.reduce_sum %x over [1] : !m -> !v
  %1 = keen.reduce_max %x over [1] : !m -> !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: func @rows_and_columns_do_not
// CHECK-COUNT-2: keen.fusion
func.func @rows_and_columns_do_not(%x: !m) -> (!v, !v) {
  %0 = keen.reduce_sum %x over [1] : !m -> !v
  %1 = keen.reduce_sum %x over [0] : !m -> !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: func @column_sums_join_their_columns
// CHECK-NEXT:    keen.fusion
func.func @column_sums_join_their_columns(%x: !m) -> !m {
  %0 = keen.reduce_sum %x over [0] : !m -> !v
  %1 = keen.broadcast %0 : !v -> !m
  %2 = keen.div %x, %1 : !m
  return %2 : !m
}

// CHECK-LABEL: func @row_sums_do_not_join_columns
// CHECK-COUNT-2: keen.fusion
func.func @row_sums_do_not_join_columns(%x: !m) -> !m {
  %0 = keen.reduce_sum %x over [1] : !m -> !v
  %1 = keen.broadcast %0 : !v -> !m
  %2 = keen.div %x, %1 : !m
  return %2 : !m
}

// CHECK-LABEL: func @dot_reads_views_in_place
// CHECK-NEXT:    keen.fusion
func.func @dot_reads_views_in_place(%x: !m) -> !m {
  %0 = keen.transpose %x by [1, 0] : !m -> !m
  %1 = keen.dot %0, %x : !m, !m -> !m
  return %1 : !m
}

// CHECK-LABEL: func @dots_stay_apart
// CHECK-COUNT-2: keen.fusion
func.func @dots_stay_apart(%x: !m, %y: !m) -> !m {
  %0 = keen.dot %x, %y : !m, !m -> !m
  %1 = keen.dot %y, %x : !m, !m -> !m
  %2 = keen.add %0, %1 : !m
  return %2 : !m
}

// The sum needs the dot, which needs all of the exponential.
// CHECK-LABEL: func @no_kernel_waits_for_itself
// CHECK-NEXT:    keen.fusion
// CHECK:           keen.exp
// CHECK:         keen.fusion
// CHECK:           keen.dot
// CHECK-NEXT:      keen.add
func.func @no_kernel_waits_for_itself(%x: !m) -> !m {
  %0 = keen.exp %x : !m
  %1 = keen.dot %0, %x : !m, !m -> !m
  %2 = keen.add %0, %1 : !m
  return %2 : !m
}

// CHECK-LABEL: func @piece_is_computed_into_its_place
// CHECK-NEXT:    keen.empty
// CHECK-NEXT:    keen.fusion
// CHECK:           keen.exp
// CHECK-NEXT:      keen.update_slice
func.func @piece_is_computed_into_its_place(%x: !v) -> tensor<16xf32> {
  %0 = keen.empty : tensor<16xf32>
  %1 = keen.exp %x : !v
  %2 = keen.update_slice %0 at [8] with %1 : !v into tensor<16xf32>
  return %2 : tensor<16xf32>
}

// CHECK-LABEL: func @argument_is_copied_before_an_update
// CHECK-NEXT:    %0 = keen.fusion(%arg0)
// CHECK:         keen.fusion(%0, %arg1)
func.func @argument_is_copied_before_an_update(%x: !v, %y: tensor<2xf32>) -> !v {
  %0 = keen.update_slice %x at [1] with %y : tensor<2xf32> into !v
  return %0 : !v
}

// CHECK-LABEL: func @each_result_has_memory_of_its_own
// CHECK-NEXT:    %0:2 = keen.fusion
// CHECK:         return %0#0, %0#1
func.func @each_result_has_memory_of_its_own(%x: !v) -> (!v, !v) {
  return %x, %x : !v, !v
}

// CHECK-LABEL: func @dead_work_goes
// CHECK-NEXT:    return
func.func @dead_work_goes(%x: !v) {
  %0 = keen.empty : !v
  %1 = keen.add %0, %x : !v
  return
}

// CHECK-LABEL: func @fusion_that_is_no_kernel_is_taken_apart
// CHECK-COUNT-2: keen.fusion
func.func @fusion_that_is_no_kernel_is_taken_apart(%x: !m) -> !m {
  %0 = keen.fusion(%x) : (!m) -> !m {
  ^bb0(%a: !m):
    %1 = keen.dot %a, %a : !m, !m -> !m
    %2 = keen.transpose %1 by [1, 0] : !m -> !m
    keen.yield %2 : !m
  }
  %3 = keen.neg %0 : !m
  return %3 : !m
}

// CHECK-LABEL: func private @declaration
func.func private @declaration(i32)

// If the count joined the sum of the losses first, the gradient would need a kernel of its own.
// CHECK-LABEL: func @count_does_not_wait_for_the_losses
// CHECK:         keen.fusion(%arg1)
// CHECK:         keen.fusion
// CHECK:           keen.exp
// CHECK:           keen.div {{.*}} : tensor<8x8xf32>
// CHECK:         keen.fusion
// CHECK:           keen.div {{.*}} : tensor<f32>
func.func @count_does_not_wait_for_the_losses(%x: !m, %counts: !v) -> (tensor<f32>, !m) {
  %powers = keen.exp %x : !m
  %losses = keen.reduce_sum %powers over [1] : !m -> !v
  %counted = keen.mul %losses, %counts : !v
  %total = keen.reduce_sum %counted over [0] : !v -> tensor<f32>
  %count = keen.reduce_sum %counts over [0] : !v -> tensor<f32>
  %mean = keen.div %total, %count : tensor<f32>
  %wide = keen.broadcast %count : tensor<f32> -> !m
  %gradient = keen.div %powers, %wide : !m
  return %mean, %gradient : tensor<f32>, !m
}
