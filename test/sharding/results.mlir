// A sharding on a function's result is honoured.
// RUN: keen-opt %s --keen-spmd | FileCheck %s
// RUN: keen-opt %s --keen-propagate-shardings | keen-opt --keen-partition \
// RUN:   | keen-opt --keen-optimize-collectives | FileCheck %s

#mesh = #keen.mesh<["x"] = [2]>
#rows = #keen.sharding<[["x"], []]>
#columns = #keen.sharding<[[], ["x"]]>
#whole = #keen.sharding<[[], []]>
!m = tensor<8x4xf32>

// CHECK-LABEL: func @by_a_reshard
// CHECK-SAME:    -> (tensor<8x2xf32> {keen.sharding = #keen.sharding<{{\[}}[], ["x"]]>},
// CHECK-SAME:        tensor<8x4xf32> {keen.sharding = #keen.sharding<{{\[}}[], []]>},
// CHECK-SAME:        tensor<4x4xf32> {keen.sharding = #keen.sharding<{{\[}}["x"], []]>})
// CHECK-NEXT:    %[[ROWS:.*]] = keen.exp
// CHECK-NEXT:    %[[WHOLE:.*]] = keen.all_gather %[[ROWS]] along [0]
// CHECK-NEXT:    %[[COLUMNS:.*]] = keen.all_slice %[[WHOLE]] along [1]
// CHECK-NEXT:    return %[[COLUMNS]], %[[WHOLE]], %[[ROWS]]
func.func @by_a_reshard(%x: !m {keen.sharding = #rows})
    -> (!m {keen.sharding = #columns}, !m {keen.sharding = #whole}, !m) attributes {keen.mesh = #mesh} {
  %0 = keen.exp %x : !m
  return %0, %0, %0 : !m, !m, !m
}

// CHECK-LABEL: func @of_an_argument
// CHECK-NEXT:    keen.all_gather %arg0
func.func @of_an_argument(%x: !m {keen.sharding = #rows}) -> (!m {keen.sharding = #whole})
    attributes {keen.mesh = #mesh} {
  return %x : !m
}

// CHECK-LABEL: func @by_spreading_backwards
// CHECK-NEXT:    keen.all_slice %arg0
// CHECK-NEXT:    keen.exp {{.*}} : tensor<4x4xf32>
// CHECK-NEXT:    return
func.func @by_spreading_backwards(%x: !m) -> (!m {keen.sharding = #rows}) attributes {keen.mesh = #mesh} {
  %0 = keen.exp %x : !m
  return %0 : !m
}

// CHECK-LABEL: func @padded_blocks_say_their_whole_shape
// CHECK-SAME:    (%arg0: tensor<3x4xf32> {{[^-]*}}keen.whole_shape = array<i64: 5, 4>})
// CHECK-SAME:    -> (tensor<3x4xf32> {{.*}}keen.whole_shape = array<i64: 5, 4>})
func.func @padded_blocks_say_their_whole_shape(%x: tensor<5x4xf32> {keen.sharding = #rows})
    -> tensor<5x4xf32> attributes {keen.mesh = #mesh} {
  return %x : tensor<5x4xf32>
}
