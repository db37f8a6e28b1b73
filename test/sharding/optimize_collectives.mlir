// RUN: keen-opt %s --keen-optimize-collectives | FileCheck %s --check-prefixes=CHECK,SMALL
// RUN: keen-opt %s --keen-optimize-collectives=max-combined-bytes=8 | FileCheck %s --check-prefixes=CHECK,LARGE
// RUN: not keen-opt %s --keen-plan 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: sed 's/, keen.partitioned//' %s | not keen-run - --function=independent --input=1 --input=2 --tier=interpreted 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALONE
// ALONE: cannot run on one device

#mesh = #keen.mesh<["x", "y"] = [2, 2]>
!v = tensor<4xf32>

// CHECK-LABEL:   func @independent
// SMALL:           keen.all_reduce_sum {{.*}} : tensor<8xf32>
// LARGE-COUNT-2:   keen.all_reduce_sum {{.*}} : tensor<4xf32>
// CHECK-NOT:       keen.all_reduce_sum
func.func @independent(%a: !v, %b: !v) -> (!v, !v) attributes {keen.mesh = #mesh, keen.partitioned} {
  %0 = keen.all_reduce_sum %a across [0] : !v
  %1 = keen.all_reduce_sum %b across [0] : !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: func @adding_a_whole_value_is_not_linear
// CHECK:         keen.all_reduce_sum
// CHECK-NEXT:    keen.add
func.func @adding_a_whole_value_is_not_linear(%a: !v, %b: !v) -> !v
    attributes {keen.mesh = #mesh, keen.partitioned} {
  %0 = keen.all_reduce_sum %a across [0] : !v
  %1 = keen.add %0, %b : !v
  return %1 : !v
}

// CHECK-LABEL: func @scatters_first_where_it_can
// CHECK:         keen.reduce_scatter {{.*}} along [-1, 0]
// CHECK-NEXT:    keen.all_reduce_sum {{.*}} across [0] : tensor<2xf32>
func.func @scatters_first_where_it_can(%a: !v) -> tensor<2xf32>
    attributes {keen.mesh = #mesh, keen.partitioned} {
  %0 = keen.all_reduce_sum %a across [0, 1] : !v
  %1 = keen.all_slice %0 along [-1, 0] : !v -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
