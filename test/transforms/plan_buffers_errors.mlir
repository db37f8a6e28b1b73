// RUN: keen-opt %s --keen-plan-buffers --split-input-file --verify-diagnostics

func.func @not_fused(%x: tensor<f32>) {
  // expected-error @+1 {{has no buffer before keen-fuse has run}}
  %0 = keen.neg %x : tensor<f32>
  return
}

// -----

func.func @update_of_an_argument(%x: tensor<f32>) {
  // expected-error @+1 {{updates an argument or a shared value}}
  %0 = keen.fusion(%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>):
    %1 = keen.update_slice %a at [] with %a : tensor<f32> into tensor<f32>
    keen.yield %1 : tensor<f32>
  }
  return
}

// -----

// expected-error @+1 {{cannot be planned: the function must have one block that ends in a return}}
func.func @no_return() {
  llvm.unreachable
}
