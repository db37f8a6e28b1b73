// RUN: keen-opt %s --keen-emit-cpu-kernels=cpu=avx2 --split-input-file --verify-diagnostics

func.func @not_fused(%x: tensor<f32>) {
  // expected-error @-1 {{has no kernels before keen-fuse has run}}
  %0 = keen.neg %x : tensor<f32>
  return
}

// -----

func.func @no_results() {
  // expected-error @+1 {{has no results}}
  keen.fusion() : () -> () {
    keen.yield
  }
  return
}

// -----

!t = tensor<4x4xf32>
func.func @two_dots(%x: !t) {
  // expected-error @+1 {{is not a fusion that keen-prepare and keen-fuse make}}
  %0 = keen.fusion(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %1 = keen.dot %a, %a : !t, !t -> !t
    %2 = keen.dot %a, %a : !t, !t -> !t
    keen.yield %2 : !t
  }
  return
}

// -----

!t = tensor<4x4xf32>
func.func @computed_factor(%x: !t) {
  // expected-error @+1 {{is not a fusion that keen-prepare and keen-fuse make}}
  %0 = keen.fusion(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %1 = keen.exp %a : !t
    %2 = keen.dot %1, %a : !t, !t -> !t
    keen.yield %2 : !t
  }
  return
}

// -----

!t = tensor<4xf16>
func.func @arithmetic_on_f16(%x: !t) {
  // expected-error @+1 {{is not a fusion that keen-prepare and keen-fuse make}}
  %0 = keen.fusion(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %1 = keen.exp %a : !t
    keen.yield %1 : !t
  }
  return
}

// -----

!t = tensor<0xf32>
func.func @no_elements(%x: !t) {
  // expected-error @+1 {{is not a fusion that keen-prepare and keen-fuse make}}
  %0 = keen.fusion(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %1 = keen.exp %a : !t
    keen.yield %1 : !t
  }
  return
}

// -----

!t = tensor<4xf32>
func.func @concatenate(%x: !t) {
  // expected-error @+1 {{is not a fusion that keen-prepare and keen-fuse make}}
  %0 = keen.fusion(%x) : (!t) -> tensor<8xf32> {
  ^bb0(%a: !t):
    %1 = keen.concatenate %a, %a along [0] : !t, !t -> tensor<8xf32>
    keen.yield %1 : tensor<8xf32>
  }
  return
}
