// The layers of a network each become one kernel, with no temporary.
// RUN: keen-opt %s --keen-plan | FileCheck %s --implicit-check-not=keen.fusion
// RUN: keen-opt %s --keen-plan --keen-plan | FileCheck %s --implicit-check-not=keen.fusion

!m = tensor<64x512xf32>
!rows = tensor<64xf32>
!kept = tensor<64x1xf32>
!columns = tensor<512xf32>
!w = tensor<512x512xf32>
!scalar = tensor<f32>

// CHECK-LABEL: func @gelu
// CHECK-SAME:    keen.arena_bytes = 0
// CHECK-NEXT:    keen.fusion
func.func @gelu(%x: !m) -> !m {
  %half = keen.constant dense<0.5> : !m
  %one = keen.constant dense<1.0> : !m
  %cubic = keen.constant dense<0.044715> : !m
  %scale = keen.constant dense<0.7978846> : !m
  %0 = keen.mul %x, %x : !m
  %1 = keen.mul %0, %x : !m
  %2 = keen.mul %1, %cubic : !m
  %3 = keen.add %x, %2 : !m
  %4 = keen.mul %3, %scale : !m
  %5 = keen.tanh %4 : !m
  %6 = keen.add %5, %one : !m
  %7 = keen.mul %x, %half : !m
  %8 = keen.mul %7, %6 : !m
  return %8 : !m
}

// CHECK-LABEL: func @layer_norm
// CHECK-SAME:    keen.arena_bytes = 0
// CHECK-NEXT:    keen.fusion
func.func @layer_norm(%x: !m, %gain: !columns, %bias: !columns, %epsilon: !scalar) -> !m {
  %count = keen.constant dense<512.0> : !kept
  %0 = keen.reduce_sum %x over [1] : !m -> !rows
  %1 = keen.reshape %0 : !rows -> !kept
  %mean = keen.div %1, %count : !kept
  %2 = keen.broadcast %mean : !kept -> !m
  %centred = keen.sub %x, %2 : !m
  %3 = keen.mul %centred, %centred : !m
  %4 = keen.reduce_sum %3 over [1] : !m -> !rows
  %5 = keen.reshape %4 : !rows -> !kept
  %variance = keen.div %5, %count : !kept
  %6 = keen.broadcast %epsilon : !scalar -> !kept
  %7 = keen.add %variance, %6 : !kept
  %8 = keen.sqrt %7 : !kept
  %9 = keen.broadcast %8 : !kept -> !m
  %normal = keen.div %centred, %9 : !m
  %10 = keen.broadcast %gain : !columns -> !m
  %11 = keen.mul %normal, %10 : !m
  %12 = keen.broadcast %bias : !columns -> !m
  %13 = keen.add %11, %12 : !m
  return %13 : !m
}

// CHECK-LABEL: func @softmax
// CHECK-SAME:    keen.arena_bytes = 0
// CHECK-NEXT:    keen.fusion
func.func @softmax(%x: !m) -> !m {
  %0 = keen.reduce_max %x over [1] : !m -> !rows
  %1 = keen.reshape %0 : !rows -> !kept
  %2 = keen.broadcast %1 : !kept -> !m
  %3 = keen.sub %x, %2 : !m
  %4 = keen.exp %3 : !m
  %5 = keen.reduce_sum %4 over [1] : !m -> !rows
  %6 = keen.reshape %5 : !rows -> !kept
  %7 = keen.broadcast %6 : !kept -> !m
  %8 = keen.div %4, %7 : !m
  return %8 : !m
}

// CHECK-LABEL: func @matmul_bias_relu
// CHECK-SAME:    keen.arena_bytes = 0
// CHECK-NEXT:    keen.fusion
func.func @matmul_bias_relu(%x: !m, %w: !w, %bias: !columns) -> !m {
  %zero = keen.constant dense<0.0> : !m
  %0 = keen.dot %x, %w : !m, !w -> !m
  %1 = keen.broadcast %bias : !columns -> !m
  %2 = keen.add %0, %1 : !m
  %3 = keen.max %2, %zero : !m
  return %3 : !m
}

// The gradient is never stored, and the weights and both moments are updated in place.
// CHECK-LABEL: func @matmul_with_adam_update
// CHECK-COUNT-3: keen.donor
// CHECK-SAME:    keen.arena_bytes = 0
// CHECK-NEXT:    %0:3 = keen.fusion
func.func @matmul_with_adam_update(%x: !m, %dy: !m, %w: !w, %mean: !w, %square: !w, %rate: !scalar)
    -> (!w, !w, !w) {
  %mean_weight = keen.constant dense<0.1> : !w
  %square_weight = keen.constant dense<0.001> : !w
  %epsilon = keen.constant dense<1.0e-7> : !w
  %0 = keen.transpose %x by [1, 0] : !m -> tensor<512x64xf32>
  %gradient = keen.dot %0, %dy : tensor<512x64xf32>, !m -> !w
  %1 = keen.sub %gradient, %mean : !w
  %2 = keen.mul %1, %mean_weight : !w
  %new_mean = keen.add %mean, %2 : !w
  %3 = keen.mul %gradient, %gradient : !w
  %4 = keen.sub %3, %square : !w
  %5 = keen.mul %4, %square_weight : !w
  %new_square = keen.add %square, %5 : !w
  %6 = keen.sqrt %new_square : !w
  %7 = keen.add %6, %epsilon : !w
  %8 = keen.broadcast %rate : !scalar -> !w
  %9 = keen.mul %new_mean, %8 : !w
  %10 = keen.div %9, %7 : !w
  %new_w = keen.sub %w, %10 : !w
  return %new_w, %new_mean, %new_square : !w, !w, !w
}

// CHECK-LABEL: func @each_state_takes_its_own_memory
// CHECK-SAME:    {keen.donor = 1 : i64}
// CHECK-SAME:    {keen.donor = 2 : i64}
// CHECK:         keen.fusion
func.func @each_state_takes_its_own_memory(%g: tensor<8xf32>, %w: tensor<8xf32>, %m: tensor<8xf32>)
    -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = keen.add %m, %g : tensor<8xf32>
  %1 = keen.sub %w, %0 : tensor<8xf32>
  return %1, %0 : tensor<8xf32>, tensor<8xf32>
}

// The chunks and the remainder of a long reduction each compute their own part of its input.
// CHECK-LABEL: func @prime_length
// CHECK-SAME:    keen.arena_bytes = {{[0-9]{5}( )}}
// CHECK-COUNT-3: keen.fusion
func.func @prime_length(%x: tensor<100000007xi8>) -> tensor<i64> {
  %0 = keen.convert %x : tensor<100000007xi8> -> tensor<100000007xi64>
  %1 = keen.mul %0, %0 : tensor<100000007xi64>
  %2 = keen.reduce_sum %1 over [0] : tensor<100000007xi64> -> tensor<i64>
  return %2 : tensor<i64>
}

// CHECK-LABEL: func @prime_length_through_a_view
// CHECK-SAME:    keen.arena_bytes = {{[0-9]{5}( )}}
// CHECK-COUNT-3: keen.fusion
func.func @prime_length_through_a_view(%x: tensor<200000014xi8>) -> tensor<i64> {
  %0 = keen.convert %x : tensor<200000014xi8> -> tensor<200000014xi64>
  %1 = keen.slice %0 at [0] step [2] : tensor<200000014xi64> -> tensor<100000007xi64>
  %2 = keen.neg %1 : tensor<100000007xi64>
  %3 = keen.reduce_sum %2 over [0] : tensor<100000007xi64> -> tensor<i64>
  return %3 : tensor<i64>
}
