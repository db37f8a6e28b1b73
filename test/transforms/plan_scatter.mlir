// RUN: keen-opt %s --keen-plan | FileCheck %s --implicit-check-not=keen.fusion

!v = tensor<8xf32>
!i = tensor<8xi32>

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
