// How many exchanges the usual ways of splitting a model take.
// RUN: keen-opt %s --keen-spmd --verify-diagnostics | keen-opt \
// RUN:   | FileCheck %s --implicit-check-not=keen.all_reduce --implicit-check-not=keen.all_gather \
// RUN:       --implicit-check-not=keen.reduce_scatter

#mesh = #keen.mesh<["x"] = [4]>
#rows = #keen.sharding<[["x"], []]>
#columns = #keen.sharding<[[], ["x"]]>
!batch = tensor<32x8xf32>
!weights = tensor<8x8xf32>

// CHECK-LABEL: func @elementwise_chain_has_none
// CHECK-SAME:    -> (tensor<8x8xf32> {keen.sharding = #keen.sharding<{{\[}}["x"], []]>})
func.func @elementwise_chain_has_none(%x: !batch {keen.sharding = #rows}, %y: !batch) -> !batch
    attributes {keen.mesh = #mesh} {
  %0 = keen.exp %x : !batch
  %1 = keen.mul %0, %y : !batch
  %2 = keen.add %1, %x : !batch
  return %2 : !batch
}

// CHECK-LABEL: func @columns_then_rows_has_one
// CHECK:         keen.dot {{.*}} -> tensor<32x4xf32>
// CHECK:         keen.dot {{.*}} -> tensor<32x8xf32>
// CHECK-NEXT:    keen.all_reduce_sum {{.*}} across [0] : tensor<32x8xf32>
func.func @columns_then_rows_has_one(%x: !batch, %up: tensor<8x16xf32> {keen.sharding = #columns},
    %down: tensor<16x8xf32> {keen.sharding = #rows}) -> !batch attributes {keen.mesh = #mesh} {
  %0 = keen.dot %x, %up : !batch, tensor<8x16xf32> -> tensor<32x16xf32>
  %1 = keen.tanh %0 : tensor<32x16xf32>
  %2 = keen.dot %1, %down : tensor<32x16xf32>, tensor<16x8xf32> -> !batch
  %3 = keen.add %2, %x : !batch
  return %3 : !batch
}

// CHECK-LABEL: func @data_parallel_step_combines_its_gradients
// CHECK-COUNT-5: keen.dot
// CHECK:         keen.concatenate
// CHECK-NEXT:    keen.all_reduce_sum {{.*}} : tensor<128xf32>
// CHECK-NOT:     keen.dot
func.func @data_parallel_step_combines_its_gradients(%x: !batch {keen.sharding = #rows},
    %w1: !weights, %w2: !weights) -> (!weights, !weights) attributes {keen.mesh = #mesh} {
  %h = keen.dot %x, %w1 : !batch, !weights -> !batch
  %y = keen.dot %h, %w2 : !batch, !weights -> !batch
  %ht = keen.transpose %h by [1, 0] : !batch -> tensor<8x32xf32>
  %g2 = keen.dot %ht, %y : tensor<8x32xf32>, !batch -> !weights
  %new2 = keen.sub %w2, %g2 : !weights
  %w2t = keen.transpose %w2 by [1, 0] : !weights -> !weights
  %dh = keen.dot %y, %w2t : !batch, !weights -> !batch
  %xt = keen.transpose %x by [1, 0] : !batch -> tensor<8x32xf32>
  %g1 = keen.dot %xt, %dh : tensor<8x32xf32>, !batch -> !weights
  %new1 = keen.sub %w1, %g1 : !weights
  return %new1, %new2 : !weights, !weights
}

// CHECK-LABEL: func @sharded_state_scatters_the_gradient
// CHECK:         keen.reduce_scatter {{.*}} along [0] : tensor<8x8xf32> -> tensor<2x8xf32>
// CHECK:         keen.all_gather {{.*}} along [0] : tensor<2x8xf32> -> tensor<8x8xf32>
func.func @sharded_state_scatters_the_gradient(%x: !batch {keen.sharding = #rows}, %w: !weights,
    %state: !weights {keen.sharding = #rows}) -> (!weights, !weights) attributes {keen.mesh = #mesh} {
  %xt = keen.transpose %x by [1, 0] : !batch -> tensor<8x32xf32>
  %g = keen.dot %xt, %x : tensor<8x32xf32>, !batch -> !weights
  %new_state = keen.add %state, %g : !weights
  %new = keen.sub %w, %new_state : !weights
  %whole = keen.shard %new along [-1] : !weights
  return %whole, %new_state : !weights, !weights
}

// CHECK-LABEL: func @partial_sums_are_added_first
// CHECK:         keen.add
// CHECK-NEXT:    keen.all_reduce_sum {{.*}} : tensor<8xf32>
func.func @partial_sums_are_added_first(%x: !batch {keen.sharding = #rows},
    %y: !batch {keen.sharding = #rows}) -> tensor<8xf32> attributes {keen.mesh = #mesh} {
  %0 = keen.reduce_sum %x over [0] : !batch -> tensor<8xf32>
  %1 = keen.reduce_sum %y over [0] : !batch -> tensor<8xf32>
  %2 = keen.add %0, %1 : tensor<8xf32>
  return %2 : tensor<8xf32>
}

// CHECK-LABEL: func @uneven_blocks_are_masked
// CHECK-SAME:    tensor<3x8xf32>
// CHECK:         keen.all_slice {{.*}} : tensor<10xi1> -> tensor<3xi1>
// CHECK:         keen.constant dense<0xFF800000>
// CHECK-NEXT:    keen.select
// CHECK-NEXT:    keen.reduce_max
// CHECK-NEXT:    keen.all_reduce_max
func.func @uneven_blocks_are_masked(%x: tensor<10x8xf32> {keen.sharding = #rows}) -> tensor<8xf32>
    attributes {keen.mesh = #mesh} {
  %0 = keen.reduce_max %x over [0] : tensor<10x8xf32> -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @without_a_rule_it_gathers
// CHECK:         keen.all_gather
// CHECK-NEXT:    keen.slice
func.func @without_a_rule_it_gathers(%x: !batch {keen.sharding = #rows}) -> !batch
    attributes {keen.mesh = #mesh} {
  // expected-remark @+1 {{slice gathers operand 0, since it has no rule for axis 0 in 4 blocks}}
  %0 = keen.slice %x at [31, 0] step [-1, 1] : !batch -> !batch
  return %0 : !batch
}
