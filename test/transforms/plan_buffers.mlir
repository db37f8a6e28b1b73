// RUN: keen-opt %s --keen-fuse --keen-plan-buffers | FileCheck %s

!m = tensor<8x8xf32>

// CHECK-LABEL: func @dead_temporary_gives_up_its_place
// CHECK-SAME:    keen.arena_bytes = 512
// CHECK:         keen.arena_offsets = array<i64: 0>
// CHECK:         keen.arena_offsets = array<i64: 256>
// CHECK:         keen.arena_offsets = array<i64: 0>
// CHECK:         keen.arena_offsets = array<i64: -1>
func.func @dead_temporary_gives_up_its_place(%x: !m) -> !m {
  %0 = keen.dot %x, %x : !m, !m -> !m
  %1 = keen.dot %0, %x : !m, !m -> !m
  %2 = keen.dot %1, %x : !m, !m -> !m
  %3 = keen.dot %2, %x : !m, !m -> !m
  return %3 : !m
}

// CHECK-LABEL: func @live_temporary_keeps_it
// CHECK-SAME:    keen.arena_bytes = 768
func.func @live_temporary_keeps_it(%x: !m) -> !m {
  %0 = keen.dot %x, %x : !m, !m -> !m
  %1 = keen.dot %0, %x : !m, !m -> !m
  %2 = keen.dot %1, %x : !m, !m -> !m
  %3 = keen.dot %2, %0 : !m, !m -> !m
  return %3 : !m
}

// CHECK-LABEL: func @returned_update_needs_no_arena
// CHECK-SAME:    keen.arena_bytes = 0
func.func @returned_update_needs_no_arena(%x: !m) -> tensor<16x8xf32> {
  %0 = keen.empty : tensor<16x8xf32>
  %1 = keen.update_slice %0 at [0, 0] with %x : !m into tensor<16x8xf32>
  %2 = keen.update_slice %1 at [8, 0] with %x : !m into tensor<16x8xf32>
  return %2 : tensor<16x8xf32>
}

// CHECK-LABEL: func @argument_is_donated_once
// CHECK-SAME:    -> (tensor<8x8xf32> {keen.donor = 0 : i64}, tensor<8x8xf32>)
func.func @argument_is_donated_once(%x: !m) -> (!m, !m) {
  %0 = keen.sin %x : !m
  %1 = keen.cos %x : !m
  return %0, %1 : !m, !m
}

// CHECK-LABEL: func @epilogue_operand_is_donated_and_a_factor_is_not
// CHECK-SAME:    {keen.donor = 1 : i64}
func.func @epilogue_operand_is_donated_and_a_factor_is_not(%x: !m, %y: !m) -> !m {
  %0 = keen.dot %x, %x : !m, !m -> !m
  %1 = keen.add %0, %y : !m
  return %1 : !m
}

// CHECK-LABEL: func @argument_read_out_of_order_is_kept
// CHECK-NOT:     keen.donor
func.func @argument_read_out_of_order_is_kept(%x: !m) -> !m {
  %0 = keen.transpose %x by [1, 0] : !m -> !m
  return %0 : !m
}

// CHECK-LABEL: func @argument_read_later_is_kept
// CHECK-NOT:     keen.donor
func.func @argument_read_later_is_kept(%x: !m) -> (!m, !m) {
  %0 = keen.exp %x : !m
  %1 = keen.dot %0, %x : !m, !m -> !m
  return %0, %1 : !m, !m
}

// CHECK-LABEL: func @argument_of_another_width_is_kept
// CHECK-NOT:     keen.donor
func.func @argument_of_another_width_is_kept(%x: !m) -> tensor<8x8xf16> {
  %0 = keen.convert %x : !m -> tensor<8x8xf16>
  return %0 : tensor<8x8xf16>
}
