// RUN: keen-opt %s --split-input-file --verify-diagnostics --keen-partition

// expected-error @+1 {{the mesh has 1 names for 2 axes}}
func.func private @names() attributes {keen.mesh = #keen.mesh<["x"] = [2, 2]>}

// -----

// expected-error @+1 {{the mesh's sizes are [0]}}
func.func private @empty() attributes {keen.mesh = #keen.mesh<["x"] = [0]>}

// -----

// expected-error @+1 {{expected a list of names for each axis}}
func.func private @flat(tensor<4xf32> {keen.sharding = #keen.sharding<["x"]>})

// -----

// expected-error @+1 {{in a function with a #keen.mesh}}
func.func private @no_mesh(tensor<4xf32> {keen.sharding = #keen.sharding<[["x"]]>})

// -----

// expected-error @+1 {{the mesh has no axis "y"; it has x}}
func.func private @unknown_axis(tensor<4xf32> {keen.sharding = #keen.sharding<[["y"]]>})
    attributes {keen.mesh = #keen.mesh<["x"] = [2]>}

// -----

func.func @rank(%x: tensor<4xf32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  // expected-error @+1 {{has a sharding of 2 axes, for a value of another rank}}
  %0 = keen.neg %x {keen.sharding = #keen.sharding<[["x"], []]>} : tensor<4xf32>
  return
}

// -----

func.func @collective_without_mesh(%x: tensor<4xf32>) {
  // expected-error @+1 {{must be in a function with a keen.mesh}}
  %0 = keen.all_reduce_sum %x across [0] : tensor<4xf32>
  return
}

// -----

func.func @mesh_axis(%x: tensor<4xf32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  // expected-error @+1 {{axes are [1], but the mesh has 1 axes}}
  %0 = keen.all_reduce_sum %x across [1] : tensor<4xf32>
  return
}

// -----

func.func @block(%x: tensor<5xf32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  // expected-error @+1 {{a block of f32[5] is f32[3], not f32[2]}}
  %0 = keen.all_slice %x along [0] : tensor<5xf32> -> tensor<2xf32>
  return
}

// -----

func.func @not_partitioned(%x: tensor<4xf32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  // expected-error @+1 {{belongs in a partitioned function}}
  %0 = keen.all_reduce_sum %x across [0] : tensor<4xf32>
  return
}

// -----

func.func @no_rule(%x: tensor<4xf32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  // expected-error @+1 {{cannot be sharded: it has no factor rule}}
  %0 = arith.negf %x : tensor<4xf32>
  return
}

// -----

// expected-error @+1 {{needs keen.whole_shape to be an array<i64>}}
func.func private @whole_shape(tensor<4xf32> {keen.whole_shape = 4})
