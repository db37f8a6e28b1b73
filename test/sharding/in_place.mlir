// The passes rewrite ops in place, so what they do not know of survives.
// RUN: keen-opt %s --keen-spmd --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

#mesh = #keen.mesh<["x"] = [2]>
#rows = #keen.sharding<[["x"], []]>
!m = tensor<8x4xf32>
!v = tensor<4xf32>

// CHECK-LABEL: func @ops_keep_locations_and_attributes
// CHECK-SAME:    %arg0: tensor<4x4xf32> {keen.sharding = {{.*}}, my.argument} loc("x")
// CHECK-SAME:    -> (tensor<4xf32> {keen.sharding = {{.*}}, my.result}) attributes {{.*}} my.function
// CHECK-NEXT:    keen.constant {my.constant} dense<2.000000e+00> : tensor<4x4xf32> loc("two")
// CHECK-NEXT:    keen.mul {{.*}} {my.tag = 7 : i64} : tensor<4x4xf32> loc("scale"("Mul"))
// CHECK-NEXT:    keen.reduce_sum {{.*}} {my.sum} {{.*}} loc("Sum")
// CHECK-NEXT:    keen.all_reduce_sum {{.*}} loc("Sum")
// CHECK-NEXT:    return {{.*}} loc("end")
func.func @ops_keep_locations_and_attributes(%x: !m {keen.sharding = #rows, my.argument} loc("x"))
    -> (!v {my.result}) attributes {keen.mesh = #mesh, my.function} {
  %0 = keen.constant {my.constant} dense<2.0> : !m loc("two")
  %1 = keen.mul %x, %0 {my.tag = 7} : !m loc("scale"("Mul"))
  %2 = keen.reduce_sum %1 over [0] {my.sum} : !m -> !v loc("Sum")
  return %2 : !v loc("end")
}

// CHECK-LABEL: func @collective_stands_for_its_shard
// CHECK-NEXT:    keen.all_gather {{.*}} {my.tag} {{.*}} loc("whole")
func.func @collective_stands_for_its_shard(%x: !m {keen.sharding = #rows}) -> !m
    attributes {keen.mesh = #mesh} {
  %0 = keen.shard %x along [-1] {my.tag} : !m loc("whole")
  return %0 : !m
}

// CHECK-LABEL: func @split_iota_keeps_them
// CHECK-NEXT:    keen.iota along [0] {my.tag} : tensor<8xi32> loc("Range")
func.func @split_iota_keeps_them() -> (tensor<8x4xi32> {keen.sharding = #rows})
    attributes {keen.mesh = #mesh} {
  %0 = keen.iota along [0] {my.tag} : tensor<8x4xi32> loc("Range")
  return %0 : tensor<8x4xi32>
}

// CHECK-LABEL: func @merged_sums_have_both_locations
// CHECK-NEXT:    keen.add {{.*}} {my.add} {{.*}} loc("add")
// CHECK-NEXT:    keen.all_reduce_sum {{.*}} {my.tag} {{.*}} loc(fused["a", "b"])
func.func @merged_sums_have_both_locations(%a: !v, %b: !v) -> !v
    attributes {keen.mesh = #mesh, keen.partitioned} {
  %0 = keen.all_reduce_sum %a across [0] {my.tag} : !v loc("a")
  %1 = keen.all_reduce_sum %b across [0] {my.tag} : !v loc("b")
  %2 = keen.add %0, %1 {my.add} : !v loc("add")
  return %2 : !v
}

// CHECK-LABEL: func @only_like_all_reduces_are_combined
// CHECK:         keen.all_reduce_max {{.*}} {my.tag = 1 : i64} : tensor<8xf32> loc(fused["a", "c"])
// CHECK:         keen.all_reduce_max {{.*}} {my.tag = 2 : i64} : tensor<4xf32> loc("b")
func.func @only_like_all_reduces_are_combined(%x: !v) -> (!v, !v, !v)
    attributes {keen.mesh = #mesh, keen.partitioned} {
  %0 = keen.all_reduce_max %x across [0] {my.tag = 1} : !v loc("a")
  %1 = keen.all_reduce_max %x across [0] {my.tag = 2} : !v loc("b")
  %2 = keen.all_reduce_max %x across [0] {my.tag = 1} : !v loc("c")
  return %0, %1, %2 : !v, !v, !v
}

// CHECK-LABEL: func @reduce_scatter_stands_for_both
// CHECK-NEXT:    keen.reduce_scatter {{.*}} {my.slice, my.sum} {{.*}} loc(fused["sum", "slice"])
func.func @reduce_scatter_stands_for_both(%x: !v) -> tensor<2xf32>
    attributes {keen.mesh = #mesh, keen.partitioned} {
  %0 = keen.all_reduce_sum %x across [0] {my.sum} : !v loc("sum")
  %1 = keen.all_slice %0 along [0] {my.slice} : !v -> tensor<2xf32> loc("slice")
  return %1 : tensor<2xf32>
}
