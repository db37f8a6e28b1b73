// RUN: keen-opt %s --keen-split-dots | FileCheck %s

// CHECK-LABEL: func @deep_with_a_small_result
// CHECK:         keen.dot {{.*}} -> tensor<1x16x9x8xf32>
// CHECK-NEXT:    keen.reduce_sum {{.*}} over [1]
func.func @deep_with_a_small_result(%x: tensor<9x8192xf32>, %y: tensor<8192x8xf32>) -> tensor<9x8xf32> {
  %0 = keen.dot %x, %y : tensor<9x8192xf32>, tensor<8192x8xf32> -> tensor<9x8xf32>
  return %0 : tensor<9x8xf32>
}

!large = tensor<4096x4096xf32>

// CHECK-LABEL: func @large_result_stays
// CHECK-NEXT:    keen.dot
// CHECK-NEXT:    return
func.func @large_result_stays(%x: !large) -> !large {
  %0 = keen.dot %x, %x : !large, !large -> !large
  return %0 : !large
}
