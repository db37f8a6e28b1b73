// The unit tests run such output with MLIR's own tools. Here is what it looks like.
// RUN: keen-opt %s --keen-to-linalg --split-input-file --verify-diagnostics \
// RUN:   | mlir-opt --split-input-file | FileCheck %s --implicit-check-not=keen.

// CHECK-LABEL: func @batched_f16_dot_sums_in_f32
// CHECK:         linalg.batch_matmul {{.*}} -> tensor<6x4x4xf32>
// CHECK:         arith.truncf
func.func @batched_f16_dot_sums_in_f32(%x: tensor<2x3x4x4xf16>) -> tensor<2x3x4x4xf16> {
  %0 = keen.dot %x, %x : tensor<2x3x4x4xf16>, tensor<2x3x4x4xf16> -> tensor<2x3x4x4xf16>
  return %0 : tensor<2x3x4x4xf16>
}

// CHECK-LABEL: func @unsigned_becomes_signless(%arg0: tensor<2xi8>) -> tensor<2xi8>
// CHECK:         arith.constant dense<[1, -56]> : tensor<2xi8>
// CHECK:         arith.maxui
func.func @unsigned_becomes_signless(%x: tensor<2xui8>) -> tensor<2xui8> {
  %0 = keen.constant dense<[1, 200]> : tensor<2xui8>
  %1 = keen.max %x, %0 : tensor<2xui8>
  return %1 : tensor<2xui8>
}

// CHECK-LABEL: func @named_ops_where_there_are_some
// CHECK:         linalg.transpose
// CHECK:         tensor.extract_slice
// CHECK:         tensor.concat
// CHECK:         linalg.reduce
func.func @named_ops_where_there_are_some(%x: tensor<4x6xf32>) -> tensor<4xf32> {
  %0 = keen.transpose %x by [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %1 = keen.slice %0 at [1, 0] step [2, 1] : tensor<6x4xf32> -> tensor<3x4xf32>
  %2 = keen.concatenate %0, %1 along [0] : tensor<6x4xf32>, tensor<3x4xf32> -> tensor<9x4xf32>
  %3 = keen.reduce_sum %2 over [0] : tensor<9x4xf32> -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: func @scan_is_a_loop
// CHECK:         scf.for
func.func @scan_is_a_loop(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = keen.scan_sum %x along [0] reverse : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @calls_fusions_and_shardings_go
// CHECK-SAME:    {my.tag}
// CHECK:         arith.negf
// CHECK:         scf.for
func.func @calls_fusions_and_shardings_go(%x: tensor<4xf32> {keen.sharding = #keen.sharding<[["x"]]>, my.tag})
    -> tensor<4xf32> attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  %0 = keen.shard %x along [-1] : tensor<4xf32>
  %1 = keen.fusion(%0) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %3 = keen.neg %a : tensor<4xf32>
    keen.yield %3 : tensor<4xf32>
  }
  %2 = call @scan_is_a_loop(%1) : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// expected-error @+1 {{is partitioned; expected a function for one device}}
func.func @partitioned() attributes {keen.mesh = #keen.mesh<["x"] = [2]>, keen.partitioned} {
  return
}

// -----

func.func @collective(%x: tensor<4xf32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  // expected-error @+1 {{cannot run on one device}}
  %0 = keen.all_reduce_sum %x across [0] : tensor<4xf32>
  return
}

// -----

// expected-error @+1 {{failed to legalize operation 'keen.iota'}}
%outside_a_function = keen.iota along [0] : tensor<4xi32>
