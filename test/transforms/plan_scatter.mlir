// RUN: keen-opt %s --keen-plan | FileCheck %s --implicit-check-not=keen.fusion

!v = tensor<8xf32>
!i = tensor<8xi32>
!table = tensor<1000xf32>

// CHECK-LABEL: func @temporary_is_updated_in_place_by_fused_updates
// CHECK-SAME:    keen.arena_bytes = 0
// CHECK:         keen.fusion
// CHECK:           keen.exp
// CHECK:         keen.fusion
// CHECK:           keen.neg
// CHECK-NEXT:      keen.scatter_add
func.func @temporary_is_updated_in_place_by_fused_updates(%x: !v, %i: !i, %u: !v) -> !v {
  %0 = keen.exp %x : !v
  %1 = keen.neg %u : !v
  %2 = keen.scatter_add %0 at %i along [0] with %1 : !i, !v into !v
  return %2 : !v
}

// The copy does nothing when the result takes over the argument.
// CHECK-LABEL: func @argument_is_copied_or_donated
// CHECK-SAME:    {keen.donor = 0 : i64}
// CHECK:         keen.fusion
// CHECK:           keen.reshape
// CHECK:         keen.fusion
// CHECK:           keen.scatter
func.func @argument_is_copied_or_donated(%x: !v, %i: !i, %u: !v) -> !v {
  %0 = keen.scatter %x at %i along [0] with %u : !i, !v into !v
  return %0 : !v
}

// CHECK-LABEL: func @base_that_the_updates_read_is_kept
// CHECK-NOT:     keen.donor
// CHECK-COUNT-2: keen.fusion
func.func @base_that_the_updates_read_is_kept(%x: !v, %i: !i) -> !v {
  %0 = keen.scatter_mul %x at %i along [0] with %x : !i, !v into !v
  return %0 : !v
}

// CHECK-LABEL: func @scatter_of_nothing_goes
// CHECK:         keen.fusion
// CHECK-NOT:       keen.scatter_min
func.func @scatter_of_nothing_goes(%x: !v, %i: tensor<0xi32>, %u: tensor<0xf32>) -> !v {
  %0 = keen.scatter_min %x at %i along [0] with %u : tensor<0xi32>, tensor<0xf32> into !v
  return %0 : !v
}

// CHECK-LABEL: func @lookup_runs_before_the_update_of_its_table
// CHECK-SAME:    {keen.donor = 0 : i64}
// CHECK:         keen.fusion
// CHECK:           keen.gather
// CHECK:         keen.fusion
// CHECK:           keen.reshape
// CHECK:         keen.fusion
// CHECK:           keen.neg
// CHECK-NEXT:      keen.scatter_add
func.func @lookup_runs_before_the_update_of_its_table(%x: !table, %i: !i) -> !table {
  %0 = keen.gather %x at %i along [0] : !table, !i -> !v
  %1 = keen.neg %0 : !v
  %2 = keen.scatter_add %x at %i along [0] with %1 : !i, !v into !table
  return %2 : !table
}

// Only the looked-up elements are in the arena.
// CHECK-LABEL: func @copy_takes_over_what_nothing_reads_later
// CHECK-SAME:    {keen.donor = 0 : i64}
// CHECK-SAME:    keen.arena_bytes = 64
// CHECK-COUNT-5: keen.fusion
func.func @copy_takes_over_what_nothing_reads_later(%x: !table, %i: !i, %u: !v) -> !table {
  %0 = keen.scatter %x at %i along [0] with %u : !i, !v into !table
  %1 = keen.gather %0 at %i along [0] : !table, !i -> !v
  %2 = keen.scatter_add %0 at %i along [0] with %1 : !i, !v into !table
  return %2 : !table
}
