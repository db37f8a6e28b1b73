// RUN: keen-opt %s --keen-split-reductions | FileCheck %s

// CHECK-LABEL: func @long_row
// CHECK-NEXT:    keen.reshape %arg0
// CHECK-NEXT:    keen.reduce_sum %0 over [1]
// CHECK-NEXT:    keen.reduce_sum %1 over [0]
// CHECK-NEXT:    return
func.func @long_row(%x: tensor<1048576xf32>) -> tensor<f32> {
  %0 = keen.reduce_sum %x over [0] : tensor<1048576xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @long_columns
// CHECK-NEXT:    keen.reshape %arg0
// CHECK-NEXT:    keen.reduce_sum %0 over [1]
// CHECK-NEXT:    keen.reduce_sum %1 over [0] : tensor<{{[0-9]+}}x8xf32>
func.func @long_columns(%x: tensor<65536x8xf32>) -> tensor<8xf32> {
  %0 = keen.reduce_sum %x over [0] : tensor<65536x8xf32> -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @prime_length_leaves_a_rest
// CHECK-NEXT:    keen.slice %arg0 at [0]
// CHECK-NEXT:    keen.slice %arg0
// CHECK-COUNT-2: keen.reduce_max
// CHECK-NEXT:    keen.reduce_max
// CHECK-NEXT:    keen.max
func.func @prime_length_leaves_a_rest(%x: tensor<1000003xi32>) -> tensor<i32> {
  %0 = keen.reduce_max %x over [0] : tensor<1000003xi32> -> tensor<i32>
  return %0 : tensor<i32>
}

// The search for a divisor gives up.
// CHECK-LABEL: func @huge_prime
// CHECK-COUNT-3: keen.reduce_sum
func.func @huge_prime(%x: tensor<2305843009213693951xi8>) -> tensor<i8> {
  %0 = keen.reduce_sum %x over [0] : tensor<2305843009213693951xi8> -> tensor<i8>
  return %0 : tensor<i8>
}

// CHECK-LABEL: func @short_rows_stay
// CHECK-NEXT:    keen.reduce_sum %arg0
// CHECK-NEXT:    return
func.func @short_rows_stay(%x: tensor<64x512xf32>) -> tensor<64xf32> {
  %0 = keen.reduce_sum %x over [1] : tensor<64x512xf32> -> tensor<64xf32>
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func @many_results_stay
// CHECK-NEXT:    keen.reduce_sum %arg0
// CHECK-NEXT:    return
func.func @many_results_stay(%x: tensor<8192x4096xf32>) -> tensor<4096xf32> {
  %0 = keen.reduce_sum %x over [0] : tensor<8192x4096xf32> -> tensor<4096xf32>
  return %0 : tensor<4096xf32>
}

// A second step would round twice.
// CHECK-LABEL: func @f16_stays
// CHECK-NEXT:    keen.reduce_sum %arg0
// CHECK-NEXT:    return
func.func @f16_stays(%x: tensor<1048576xf16>) -> tensor<f16> {
  %0 = keen.reduce_sum %x over [0] : tensor<1048576xf16> -> tensor<f16>
  return %0 : tensor<f16>
}

// CHECK-LABEL: func @no_elements_stay
// CHECK-NEXT:    keen.reduce_sum %arg0
// CHECK-NEXT:    return
func.func @no_elements_stay(%x: tensor<0x1048576xf32>) -> tensor<0xf32> {
  %0 = keen.reduce_sum %x over [1] : tensor<0x1048576xf32> -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// CHECK-LABEL: func @ops_that_serve_only_reductions_are_split_once
// CHECK-COUNT-2: keen.slice %arg0
// CHECK-NEXT:    %[[COVERED:.*]] = keen.exp %0
// CHECK-NEXT:    %[[REST:.*]] = keen.exp %1
// CHECK-NOT:     keen.exp
// CHECK:         keen.reduce_sum %[[REST]]
// CHECK-NOT:     keen.exp
// CHECK:         keen.reduce_max %[[REST]]
func.func @ops_that_serve_only_reductions_are_split_once(%x: tensor<1000003xf32>)
    -> (tensor<f32>, tensor<f32>) {
  %0 = keen.exp %x : tensor<1000003xf32>
  %1 = keen.reduce_sum %0 over [0] : tensor<1000003xf32> -> tensor<f32>
  %2 = keen.reduce_max %0 over [0] : tensor<1000003xf32> -> tensor<f32>
  return %1, %2 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: func @a_value_that_is_needed_whole_is_computed_once
// CHECK-NEXT:    keen.exp %arg0
// CHECK-COUNT-2: keen.slice %0
// CHECK-NOT:     keen.exp
func.func @a_value_that_is_needed_whole_is_computed_once(%x: tensor<1000003xf32>)
    -> (tensor<f32>, tensor<1000003xf32>) {
  %0 = keen.exp %x : tensor<1000003xf32>
  %1 = keen.reduce_sum %0 over [0] : tensor<1000003xf32> -> tensor<f32>
  return %1, %0 : tensor<f32>, tensor<1000003xf32>
}
