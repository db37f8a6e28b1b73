// RUN: custom_pass < %s | FileCheck %s

// CHECK:      %[[TWO:.*]] = keen.constant {{.*}}2.0
// CHECK-NEXT: keen.mul %arg0, %[[TWO]]
func.func @twice(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = keen.add %x, %x : tensor<3xf32>
  return %0 : tensor<3xf32>
}
