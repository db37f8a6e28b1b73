// RUN: keen-opt %s --keen-fuse --split-input-file --verify-diagnostics

func.func @not_decomposed(%x: tensor<1xf32>) {
  // expected-error @+1 {{cannot be fused before keen-prepare has run}}
  %0 = keen.concatenate %x, %x along [0] : tensor<1xf32>, tensor<1xf32> -> tensor<2xf32>
  return
}

// -----

func.func @not_simplified(%x: tensor<0xf32>) {
  // expected-error @+1 {{cannot be fused before keen-prepare has run}}
  %0 = keen.neg %x : tensor<0xf32>
  return
}

// -----

func.func @another_dialect(%x: tensor<f32>) {
  // expected-error @+1 {{cannot be fused: it is not a primitive}}
  %0 = arith.negf %x : tensor<f32>
  return
}

// -----

// expected-error @+1 {{cannot be fused: argument 0 is not a tensor of the keen dialect}}
func.func @another_type(%x: f32) {
  return
}

// -----

// expected-error @+1 {{cannot be fused: the function must have one block that ends in a return}}
func.func @several_blocks() {
  llvm.br ^next
^next:
  return
}
