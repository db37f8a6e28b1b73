// RUN: keen-opt %s --keen-differentiate | FileCheck %s
// RUN: keen-opt %s --keen-differentiate --keen-spmd | FileCheck %s --check-prefix=SPMD

// CHECK-LABEL: func @gradient_has_the_mesh_gradient
// CHECK-SAME:    keen.mesh = #keen.mesh<["data"] = [2]>
// CHECK:         keen.shard
func.func @gradient_has_the_mesh(%x: tensor<4xf32>) -> tensor<4xf32>
    attributes {keen.mesh = #keen.mesh<["data"] = [2]>} {
  %0 = keen.shard %x along [0] : tensor<4xf32>
  %1 = keen.exp %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

#mesh = #keen.mesh<["data"] = [2]>
#rows = #keen.sharding<[["data"], []]>
!batch = tensor<8x4xf32>
!weights = tensor<4x4xf32>

// CHECK-LABEL: func @shardings_stay_gradient
// CHECK-SAME:    (%arg0: tensor<8x4xf32> {keen.sharding = [[ROWS:#keen.sharding<[^>]*>]]},
// CHECK-SAME:     %arg1: tensor<4x4xf32>, %arg2: tensor<8x4xf32> {keen.sharding = [[ROWS]]})
// CHECK-SAME:    -> (tensor<8x4xf32> {keen.sharding = [[ROWS]]}, tensor<4x4xf32>)
// SPMD-LABEL:  func @shardings_stay_gradient
// SPMD-SAME:     (%arg0: tensor<4x4xf32>
// SPMD-NOT:      keen.all_
// SPMD:          keen.all_reduce_sum
// SPMD-NEXT:     return
func.func @shardings_stay(%x: !batch {keen.sharding = #rows}, %w: !weights)
    -> (!batch {keen.sharding = #rows}) attributes {keen.mesh = #mesh} {
  %0 = keen.dot %x, %w : !batch, !weights -> !batch
  return %0 : !batch
}

// CHECK-LABEL: func @sharding_of_an_op_stays_gradient
// CHECK-NEXT:    keen.neg
// CHECK-NEXT:    keen.shard {{.*}} along [0]
func.func @sharding_of_an_op_stays(%x: !batch) -> !batch attributes {keen.mesh = #mesh} {
  %0 = keen.neg %x {keen.sharding = #rows} : !batch
  %1 = keen.sin %0 : !batch
  return %1 : !batch
}
