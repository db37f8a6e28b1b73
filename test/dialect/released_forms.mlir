// IR as Keen 0.1.0 stored it: in custom form, in generic form, and as the bytecode of this file.
// RUN: keen-opt %s --mlir-print-op-generic | FileCheck %s
// RUN: keen-opt %S/Inputs/released_forms.mlirbc --mlir-print-op-generic | FileCheck %s
// RUN: keen-opt %s | keen-opt --emit-bytecode | keen-opt --mlir-print-op-generic | keen-opt --mlir-print-op-generic \
// RUN:   | FileCheck %s

// CHECK:      "keen.scan_sum"(%arg0) <{axis = 1 : i64, reverse}> :
// CHECK-NEXT: "keen.scan_prod"(%arg0) <{axis = 0 : i64, exclusive}> :
// CHECK-NEXT: "keen.scan_sum"(%arg0) <{axis = 1 : i64, exclusive, reverse}> :
// CHECK-NEXT: "keen.transpose"(%arg0) <{permutation = array<i64: 1, 0>}> :
// CHECK-NEXT: "keen.gather"(%arg0, %arg1) <{axis = 1 : i64}> :
// CHECK-NEXT: "keen.iota"() <{axis = 1 : i64}> :
// CHECK-NEXT: "keen.shard"(%arg0) <{split_axes = array<i64: 1>}> :
// CHECK-NEXT: "keen.all_reduce_max"(%arg0) <{mesh_axes = array<i64: 0>}> :
!v = tensor<2x3xf32>
func.func @f(%x: !v, %i: tensor<2x3xi32>) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  %0 = keen.scan_sum %x along [1] step [-1] lag [0] : !v
  %1 = "keen.scan_prod"(%x) <{axes = array<i64: 0>, offsets = array<i64: 1>, strides = array<i64: 1>}> : (!v) -> !v
  %2 = "keen.scan_sum"(%x) {axes = array<i64: 1>, offsets = array<i64: 1>, strides = array<i64: -1>} : (!v) -> !v
  %3 = "keen.transpose"(%x) <{axes = array<i64: 1, 0>}> : (!v) -> tensor<3x2xf32>
  %4 = "keen.gather"(%x, %i) <{axes = array<i64: 1>}> : (!v, tensor<2x3xi32>) -> !v
  %5 = "keen.iota"() {axes = array<i64: 1>} : () -> tensor<2x3xi32>
  %6 = "keen.shard"(%x) <{axes = array<i64: 1>}> : (!v) -> !v
  %7 = "keen.all_reduce_max"(%x) <{axes = array<i64: 0>}> : (!v) -> !v
  return
}
