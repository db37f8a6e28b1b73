// RUN: keen-opt %s --canonicalize | FileCheck %s

!v = tensor<4xf32>
!m = tensor<2x2xf32>

// CHECK-LABEL: func @arithmetic_on_constants
// CHECK-NEXT:    keen.constant dense<9.000000e+00> : tensor<4xf32>
// CHECK-NEXT:    return
func.func @arithmetic_on_constants() -> !v {
  %0 = keen.constant dense<3.0> : !v
  %1 = keen.mul %0, %0 : !v
  return %1 : !v
}

// CHECK-LABEL: func @integer_division_by_zero_is_zero
// CHECK-NEXT:    keen.constant dense<0> : tensor<i32>
// CHECK-NEXT:    return
func.func @integer_division_by_zero_is_zero() -> tensor<i32> {
  %0 = keen.constant dense<7> : tensor<i32>
  %1 = keen.constant dense<0> : tensor<i32>
  %2 = keen.div %0, %1 : tensor<i32>
  return %2 : tensor<i32>
}

// CHECK-LABEL: func @conversion_saturates
// CHECK-NEXT:    keen.constant dense<255> : tensor<4xui8>
func.func @conversion_saturates() -> tensor<4xui8> {
  %0 = keen.constant dense<1000.0> : !v
  %1 = keen.convert %0 : !v -> tensor<4xui8>
  return %1 : tensor<4xui8>
}

// CHECK-LABEL: func @nan_is_not_itself
// CHECK-NEXT:    keen.constant dense<true> : tensor<4xi1>
func.func @nan_is_not_itself() -> tensor<4xi1> {
  %0 = keen.constant dense<0x7FC00000> : !v
  %1 = keen.ne %0, %0 : !v
  return %1 : tensor<4xi1>
}

// CHECK-LABEL: func @view_of_a_constant
// CHECK-NEXT:    keen.constant dense<1.000000e+00> : tensor<2x2xf32>
// CHECK-NEXT:    return
func.func @view_of_a_constant() -> !m {
  %0 = keen.constant dense<1.0> : tensor<f32>
  %1 = keen.broadcast %0 : tensor<f32> -> !m
  return %1 : !m
}

// CHECK-LABEL: func @data_of_another_dialect_is_no_splat
// CHECK-NEXT:    keen.constant dense<[-1.000000e+00, -2.000000e+00, -3.000000e+00, -4.000000e+00]>
func.func @data_of_another_dialect_is_no_splat() -> !v {
  %0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : !v
  %1 = keen.neg %0 : !v
  return %1 : !v
}

// CHECK-LABEL: func @constant_condition
// CHECK-NEXT:    return %arg1
func.func @constant_condition(%x: !v, %y: !v) -> !v {
  %0 = keen.constant dense<false> : tensor<4xi1>
  %1 = keen.select %0, %x, %y : !v
  return %1 : !v
}

// CHECK-LABEL: func @identities
// CHECK-NEXT:    return %arg0
func.func @identities(%x: !m) -> !m {
  %0 = keen.convert %x : !m -> !m
  %1 = keen.transpose %0 by [0, 1] : !m -> !m
  %2 = keen.slice %1 at [0, 0] step [1, 1] : !m -> !m
  %3 = keen.concatenate %2 along [0] : !m -> !m
  %4 = keen.reduce_max %3 over [] : !m -> !m
  return %4 : !m
}

// CHECK-LABEL: func @the_same_type_is_not_an_identity
// CHECK-NEXT:    keen.transpose
// CHECK-NEXT:    keen.slice
func.func @the_same_type_is_not_an_identity(%x: !m) -> !m {
  %0 = keen.transpose %x by [1, 0] : !m -> !m
  %1 = keen.slice %0 at [1, 0] step [-1, 1] : !m -> !m
  return %1 : !m
}

// CHECK-LABEL: func @negations_cancel
// CHECK-NEXT:    return %arg0
func.func @negations_cancel(%x: !v) -> !v {
  %0 = keen.neg %x : !v
  %1 = keen.neg %0 : !v
  return %1 : !v
}

// CHECK-LABEL: func @reshapes_merge
// CHECK-NEXT:    keen.reshape %arg0 : tensor<4xf32> -> tensor<1x4xf32>
// CHECK-NEXT:    return
func.func @reshapes_merge(%x: !v) -> tensor<1x4xf32> {
  %0 = keen.reshape %x : !v -> !m
  %1 = keen.reshape %0 : !m -> tensor<1x4xf32>
  return %1 : tensor<1x4xf32>
}

// CHECK-LABEL: func @conversions_do_not_cancel
// CHECK-COUNT-2: keen.convert
func.func @conversions_do_not_cancel(%x: !v) -> !v {
  %0 = keen.convert %x : !v -> tensor<4xf16>
  %1 = keen.convert %0 : tensor<4xf16> -> !v
  return %1 : !v
}

// Adding zero changes -0, and multiplying by it does not change NaN.
// CHECK-LABEL: func @zero_is_not_special
// CHECK:         keen.add
// CHECK-NEXT:    keen.mul
func.func @zero_is_not_special(%x: !v) -> !v {
  %zero = keen.constant dense<0.0> : !v
  %0 = keen.add %x, %zero : !v
  %1 = keen.mul %0, %zero : !v
  return %1 : !v
}
