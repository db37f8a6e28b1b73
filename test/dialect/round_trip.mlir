// Every op reads back from its own syntax, from the generic one and from bytecode.
// RUN: keen-opt %s | keen-opt | FileCheck %s
// RUN: keen-opt %s --mlir-print-op-generic | keen-opt | FileCheck %s
// RUN: keen-opt %s --emit-bytecode | keen-opt | FileCheck %s

// CHECK-LABEL: func @unary
func.func @unary(%arg0: tensor<2xf32>, %arg1: tensor<ui8>) {
  // CHECK-NEXT: keen.neg %arg0 : tensor<2xf32>
  %0 = keen.neg %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.abs %arg0 : tensor<2xf32>
  %1 = keen.abs %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.floor %arg0 : tensor<2xf32>
  %2 = keen.floor %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.ceil %arg0 : tensor<2xf32>
  %3 = keen.ceil %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.round %arg0 : tensor<2xf32>
  %4 = keen.round %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.sqrt %arg0 : tensor<2xf32>
  %5 = keen.sqrt %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.exp %arg0 : tensor<2xf32>
  %6 = keen.exp %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.expm1 %arg0 : tensor<2xf32>
  %7 = keen.expm1 %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.log %arg0 : tensor<2xf32>
  %8 = keen.log %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.log1p %arg0 : tensor<2xf32>
  %9 = keen.log1p %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.tanh %arg0 : tensor<2xf32>
  %10 = keen.tanh %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.sin %arg0 : tensor<2xf32>
  %11 = keen.sin %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.cos %arg0 : tensor<2xf32>
  %12 = keen.cos %arg0 : tensor<2xf32>
  // CHECK-NEXT: keen.not %arg1 : tensor<ui8>
  %13 = keen.not %arg1 : tensor<ui8>
  return
}

// CHECK-LABEL: func @binary
func.func @binary(%arg0: tensor<2xi32>, %arg1: tensor<2xi32>) {
  // CHECK-NEXT: keen.add %arg0, %arg1 : tensor<2xi32>
  %0 = keen.add %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.sub %arg0, %arg1 : tensor<2xi32>
  %1 = keen.sub %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.mul %arg0, %arg1 : tensor<2xi32>
  %2 = keen.mul %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.div %arg0, %arg1 : tensor<2xi32>
  %3 = keen.div %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.rem %arg0, %arg1 : tensor<2xi32>
  %4 = keen.rem %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.pow %arg0, %arg1 : tensor<2xi32>
  %5 = keen.pow %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.max %arg0, %arg1 : tensor<2xi32>
  %6 = keen.max %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.min %arg0, %arg1 : tensor<2xi32>
  %7 = keen.min %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.and %arg0, %arg1 : tensor<2xi32>
  %8 = keen.and %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.or %arg0, %arg1 : tensor<2xi32>
  %9 = keen.or %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.xor %arg0, %arg1 : tensor<2xi32>
  %xor = keen.xor %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.shl %arg0, %arg1 : tensor<2xi32>
  %shl = keen.shl %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.shr %arg0, %arg1 : tensor<2xi32>
  %shr = keen.shr %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.eq %arg0, %arg1 : tensor<2xi32>
  %10 = keen.eq %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.ne %arg0, %arg1 : tensor<2xi32>
  %11 = keen.ne %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.lt %arg0, %arg1 : tensor<2xi32>
  %12 = keen.lt %arg0, %arg1 : tensor<2xi32>
  // CHECK-NEXT: keen.le %arg0, %arg1 : tensor<2xi32>
  %13 = keen.le %arg0, %arg1 : tensor<2xi32>
  return
}

// CHECK-LABEL: func @select_and_retype
func.func @select_and_retype(%arg0: tensor<2xi1>, %arg1: tensor<2xbf16>) {
  // CHECK-NEXT: keen.select %arg0, %arg1, %arg1 : tensor<2xbf16>
  %0 = keen.select %arg0, %arg1, %arg1 : tensor<2xbf16>
  // CHECK-NEXT: keen.convert %arg1 : tensor<2xbf16> -> tensor<2xui64>
  %1 = keen.convert %arg1 : tensor<2xbf16> -> tensor<2xui64>
  // CHECK-NEXT: keen.bitcast %arg1 : tensor<2xbf16> -> tensor<2xi16>
  %2 = keen.bitcast %arg1 : tensor<2xbf16> -> tensor<2xi16>
  return
}

// CHECK-LABEL: func @sources
func.func @sources() {
  // CHECK-NEXT: keen.constant dense<5.000000e-01> : tensor<2x3xf16>
  %0 = keen.constant dense<5.000000e-01> : tensor<2x3xf16>
  // CHECK-NEXT: keen.constant dense<true> : tensor<i1>
  %1 = keen.constant dense<true> : tensor<i1>
  // CHECK-NEXT: keen.iota along [1] : tensor<2x3xi64>
  %2 = keen.iota along [1] : tensor<2x3xi64>
  // CHECK-NEXT: keen.empty : tensor<0x3xf64>
  %3 = keen.empty : tensor<0x3xf64>
  return
}

// CHECK-LABEL: func @views
func.func @views(%arg0: tensor<2x3xf32>, %arg1: tensor<2xi64>) {
  // CHECK-NEXT: keen.broadcast %arg0 : tensor<2x3xf32> -> tensor<4x2x3xf32>
  %0 = keen.broadcast %arg0 : tensor<2x3xf32> -> tensor<4x2x3xf32>
  // CHECK-NEXT: keen.reshape %arg0 : tensor<2x3xf32> -> tensor<6xf32>
  %1 = keen.reshape %arg0 : tensor<2x3xf32> -> tensor<6xf32>
  // CHECK-NEXT: keen.transpose %arg0 by [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %2 = keen.transpose %arg0 by [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  // CHECK-NEXT: keen.slice %arg0 at [1, 0] step [-1, 2] : tensor<2x3xf32> -> tensor<2x2xf32>
  %3 = keen.slice %arg0 at [1, 0] step [-1, 2] : tensor<2x3xf32> -> tensor<2x2xf32>
  // CHECK-NEXT: keen.dynamic_slice %arg0 at %arg1 : tensor<2x3xf32>, tensor<2xi64> -> tensor<1x2xf32>
  %4 = keen.dynamic_slice %arg0 at %arg1 : tensor<2x3xf32>, tensor<2xi64> -> tensor<1x2xf32>
  return
}

// CHECK-LABEL: func @movement
func.func @movement(%arg0: tensor<2xf32>, %arg1: tensor<5xi32>, %arg2: tensor<f32>) {
  // CHECK-NEXT: keen.gather %arg0 at %arg1 along [0] : tensor<2xf32>, tensor<5xi32> -> tensor<5xf32>
  %0 = keen.gather %arg0 at %arg1 along [0] : tensor<2xf32>, tensor<5xi32> -> tensor<5xf32>
  // CHECK-NEXT: keen.update_slice %0 at [3] with %arg0 : tensor<2xf32> into tensor<5xf32>
  %1 = keen.update_slice %0 at [3] with %arg0 : tensor<2xf32> into tensor<5xf32>
  // CHECK-NEXT: keen.pad %arg0 at [1] with %arg2 : tensor<2xf32>, tensor<f32> -> tensor<4xf32>
  %2 = keen.pad %arg0 at [1] with %arg2 : tensor<2xf32>, tensor<f32> -> tensor<4xf32>
  // CHECK-NEXT: keen.concatenate %arg0, %0 along [0] : tensor<2xf32>, tensor<5xf32> -> tensor<7xf32>
  %3 = keen.concatenate %arg0, %0 along [0] : tensor<2xf32>, tensor<5xf32> -> tensor<7xf32>
  return
}

// CHECK-LABEL: func @scatters
func.func @scatters(%arg0: tensor<2xf32>, %arg1: tensor<5xi32>, %arg2: tensor<5xf32>) {
  // CHECK-NEXT: keen.scatter %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  %0 = keen.scatter %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  // CHECK-NEXT: keen.scatter_add %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  %1 = keen.scatter_add %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  // CHECK-NEXT: keen.scatter_div %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  %quotient = keen.scatter_div %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  // CHECK-NEXT: keen.scatter_mul %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  %2 = keen.scatter_mul %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  // CHECK-NEXT: keen.scatter_max %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  %3 = keen.scatter_max %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  // CHECK-NEXT: keen.scatter_min %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  %4 = keen.scatter_min %arg0 at %arg1 along [0] with %arg2 : tensor<5xi32>, tensor<5xf32> into tensor<2xf32>
  return
}

// CHECK-LABEL: func @reductions_and_dot
func.func @reductions_and_dot(%arg0: tensor<2x3xf32>, %arg1: tensor<3x4xf32>) {
  // CHECK-NEXT: keen.reduce_sum %arg0 over [0] : tensor<2x3xf32> -> tensor<3xf32>
  %0 = keen.reduce_sum %arg0 over [0] : tensor<2x3xf32> -> tensor<3xf32>
  // CHECK-NEXT: keen.reduce_prod %arg0 over [1] : tensor<2x3xf32> -> tensor<2xf32>
  %1 = keen.reduce_prod %arg0 over [1] : tensor<2x3xf32> -> tensor<2xf32>
  // CHECK-NEXT: keen.reduce_max %arg0 over [0, 1] : tensor<2x3xf32> -> tensor<f32>
  %2 = keen.reduce_max %arg0 over [0, 1] : tensor<2x3xf32> -> tensor<f32>
  // CHECK-NEXT: keen.reduce_min %arg0 over [] : tensor<2x3xf32> -> tensor<2x3xf32>
  %3 = keen.reduce_min %arg0 over [] : tensor<2x3xf32> -> tensor<2x3xf32>
  // CHECK-NEXT: keen.dot %arg0, %arg1 : tensor<2x3xf32>, tensor<3x4xf32> -> tensor<2x4xf32>
  %4 = keen.dot %arg0, %arg1 : tensor<2x3xf32>, tensor<3x4xf32> -> tensor<2x4xf32>
  return
}

// CHECK-LABEL: func @fusion
// CHECK-NEXT:    keen.fusion(%arg0) : (tensor<2xf32>) -> tensor<2xf32> {
// CHECK-NEXT:    ^bb0(%[[A:.*]]: tensor<2xf32>):
// CHECK-NEXT:      keen.yield %[[A]] : tensor<2xf32>
func.func @fusion(%x: tensor<2xf32>) {
  %0 = keen.fusion(%x) : (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%a: tensor<2xf32>):
    keen.yield %a : tensor<2xf32>
  }
  return
}

// CHECK-LABEL: func @scans
func.func @scans(%x: tensor<2x3xf32>) {
  // CHECK-NEXT: keen.scan_sum %arg0 along [1] reverse exclusive : tensor<2x3xf32>
  %0 = keen.scan_sum %x along [1] reverse exclusive : tensor<2x3xf32>
  // CHECK-NEXT: keen.scan_linear %arg0, %arg0 along [0] : tensor<2x3xf32>
  %1 = keen.scan_linear %x, %x along [0] : tensor<2x3xf32>
  return
}
