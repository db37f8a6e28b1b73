// RUN: keen-opt %s --keen-differentiate=arguments=1 --split-input-file --verify-diagnostics
// RUN: echo | not keen-opt --keen-differentiate=function=absent 2>&1 | FileCheck %s
// CHECK: there is no function named absent

// expected-error @+1 {{there is no argument 1 among 1}}
func.func @too_few_arguments(%x: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}

// -----

// expected-error @+1 {{argument 1 is i32[]; expected floats}}
func.func @integer_argument(%x: tensor<f32>, %i: tensor<i32>) -> tensor<f32> {
  return %x : tensor<f32>
}

// -----

// expected-error @+1 {{the name taken_gradient is taken}}
func.func @taken(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}
func.func private @taken_gradient()

// -----

func.func private @elsewhere(tensor<f32>, tensor<f32>) -> tensor<f32>

// expected-error @+1 {{the call of @elsewhere is not inlined; expected a callee with a body}}
func.func @calls(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %0 = call @elsewhere(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// expected-error @+1 {{cannot be differentiated: differentiate before partitioning}}
func.func @partitioned() attributes {keen.mesh = #keen.mesh<["x"] = [2]>, keen.partitioned} {
  return
}
