// RUN: keen-opt %s --canonicalize | FileCheck %s
// RUN: keen-opt %s --keen-plan | FileCheck %s --check-prefix=PLAN

!v = tensor<3xi32>

// CHECK-LABEL: func @small_ones_fold
// CHECK-DAG:     keen.constant dense<[true, true, false]>
// CHECK-DAG:     keen.constant dense<[6, 4, 3]>
// CHECK-NEXT:    return
func.func @small_ones_fold() -> (!v, tensor<3xi1>) {
  %0 = keen.constant dense<[2, 3, 5]> : !v
  %1 = keen.constant dense<1> : !v
  %2 = keen.add %0, %1 : !v
  %3 = keen.slice %2 at [2] step [-1] : !v -> !v
  %4 = keen.lt %0, %3 : !v
  return %3, %4 : !v, tensor<3xi1>
}

// CHECK-LABEL: func @large_result_does_not
// CHECK:         keen.broadcast
// PLAN-LABEL:  func @large_result_does_not
// PLAN-NEXT:     %[[TABLE:.*]] = keen.constant dense<[2, 3, 5]>
// PLAN-NEXT:     keen.fusion(%[[TABLE]])
func.func @large_result_does_not() -> tensor<10000x3xi32> {
  %0 = keen.constant dense<[2, 3, 5]> : !v
  %1 = keen.broadcast %0 : !v -> tensor<10000x3xi32>
  return %1 : tensor<10000x3xi32>
}

// PLAN-LABEL:  func @without_elements
// PLAN-NEXT:     keen.empty
// PLAN-NEXT:     return
func.func @without_elements() -> tensor<0xf32> {
  %0 = keen.constant dense<> : tensor<0xf32>
  return %0 : tensor<0xf32>
}
