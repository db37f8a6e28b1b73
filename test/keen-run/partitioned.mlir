// A partitioned function runs on CPU devices. It takes and gives whole tensors.
// DEFINE: %{inputs} = --input='[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10]]'
// RUN: keen-run %s %{inputs} | FileCheck %s
// RUN: keen-opt %s --keen-spmd -o %t.mlir
// RUN: keen-run %t.mlir %{inputs} --tier=interpreted | FileCheck %s
// RUN: env KEEN_PROFILE=%t.json keen-run %t.mlir %{inputs} --time=2 | FileCheck %s --check-prefixes=CHECK,TIME
// RUN: grep -q '"collective"' %t.json

// CHECK:      result 0: f32[2]
// CHECK-NEXT: [ 250, 3000]
// CHECK-NEXT: result 1: f32[5,2]
// CHECK-NEXT: 10,  200
// CHECK:      90, 1000
// TIME:       first run {{.*}} ms; of 2 more

// RUN: sed 's/whole_shape = array<i64: 5, 2>/whole_shape = array<i64: 9, 2>/' %t.mlir > %t.bad.mlir
// RUN: not keen-run %t.bad.mlir --input=1 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: a block of f32[9,2] is f32[3,2], not f32[2,2]
// RUN: sed 's/\[3, 2\]>/[3, 100000]>/' %s | keen-opt --keen-spmd -o %t.large.mlir
// RUN: not keen-run %t.large.mlir --input=1 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: the mesh has 300000 devices; expected at most

func.func @f(%x: tensor<5x2xf32> {keen.sharding = #keen.sharding<[["x"], []]>})
    -> (tensor<2xf32>, tensor<5x2xf32> {keen.sharding = #keen.sharding<[["y"], ["x"]]>})
    attributes {keen.mesh = #keen.mesh<["x", "y"] = [3, 2]>} {
  %scales = keen.constant dense<[10.0, 100.0]> : tensor<2xf32>
  %0 = keen.broadcast %scales : tensor<2xf32> -> tensor<5x2xf32>
  %1 = keen.mul %x, %0 : tensor<5x2xf32>
  %2 = keen.reduce_sum %1 over [0] : tensor<5x2xf32> -> tensor<2xf32>
  return %2, %1 : tensor<2xf32>, tensor<5x2xf32>
}
