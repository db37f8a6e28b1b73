// RUN: keen-opt %s --keen-propagate-shardings | FileCheck %s

#mesh = #keen.mesh<["x", "y"] = [2, 3]>
!m = tensor<12x6xf32>

// CHECK-LABEL: func @forwards_through_factors
// CHECK:         keen.dot {{.*}}<{{\[}}["x"], ["y"]]>
// CHECK-NEXT:    keen.transpose {{.*}}<{{\[}}["y"], ["x"]]>
// CHECK-NEXT:    keen.reshape {{.*}}<{{\[}}["y"], ["x"], []]>
// CHECK-NEXT:    keen.reduce_sum {{.*}}<{{\[}}["x"], []]>
func.func @forwards_through_factors(%a: !m {keen.sharding = #keen.sharding<[["x"], []]>},
    %b: tensor<6x6xf32> {keen.sharding = #keen.sharding<[[], ["y"]]>}) -> tensor<4x3xf32>
    attributes {keen.mesh = #mesh} {
  %0 = keen.dot %a, %b : !m, tensor<6x6xf32> -> !m
  %1 = keen.transpose %0 by [1, 0] : !m -> tensor<6x12xf32>
  %2 = keen.reshape %1 : tensor<6x12xf32> -> tensor<6x4x3xf32>
  %3 = keen.reduce_sum %2 over [0] : tensor<6x4x3xf32> -> tensor<4x3xf32>
  return %3 : tensor<4x3xf32>
}

// CHECK-LABEL: func @backwards_but_not_into_arguments
// CHECK-SAME:    tensor<6xf32> {keen.sharding = #keen.sharding<{{\[}}[]]>}
// CHECK:         keen.exp {{.*}}<{{\[}}["x", "y"]]>
// CHECK-NEXT:    keen.broadcast {{.*}}<{{\[}}[], ["x", "y"]]>
func.func @backwards_but_not_into_arguments(%v: tensor<6xf32>) -> !m attributes {keen.mesh = #mesh} {
  %0 = keen.exp %v : tensor<6xf32>
  %1 = keen.broadcast %0 : tensor<6xf32> -> !m
  %2 = keen.shard %1 along [1, 1] : !m
  return %2 : !m
}

// CHECK-LABEL: func @written_sharding_stays
// CHECK:         keen.neg {{.*}}<{{\[}}[], []]>
func.func @written_sharding_stays(%a: !m {keen.sharding = #keen.sharding<[["x"], []]>}) -> !m
    attributes {keen.mesh = #mesh} {
  %0 = keen.neg %a {keen.sharding = #keen.sharding<[[], []]>} : !m
  return %0 : !m
}

// CHECK-LABEL: func @without_a_mesh
// CHECK-NOT:     keen.sharding
func.func @without_a_mesh(%a: !m) -> !m {
  %0 = keen.neg %a : !m
  return %0 : !m
}
