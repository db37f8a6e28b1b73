// RUN: keen-opt %s --keen-differentiate | FileCheck %s

// CHECK-LABEL: func @gradient_has_the_mesh_gradient
// CHECK-SAME:    keen.mesh = #keen.mesh<["data"] = [2]>
// CHECK:         keen.shard
func.func @gradient_has_the_mesh(%x: tensor<4xf32>) -> tensor<4xf32>
    attributes {keen.mesh = #keen.mesh<["data"] = [2]>} {
  %0 = keen.shard %x along [0] : tensor<4xf32>
  %1 = keen.exp %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
