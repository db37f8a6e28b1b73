// Dense constants and calls give the same results at every stage, and in both tiers.
// RUN: keen-run %s --input='[1, 0, 2]' --time=3 | FileCheck %s --check-prefixes=CHECK,TIME
// RUN: keen-run %s --input='[1, 0, 2]' --tier=interpreted --time=3 | FileCheck %s --check-prefixes=CHECK,TIME
// RUN: keen-opt %s --keen-plan | keen-run - --input='[1, 0, 2]' | FileCheck %s
// RUN: keen-opt %s --inline --canonicalize | keen-run - --input='[1, 0, 2]' | FileCheck %s
// RUN: keen-opt %s --keen-compile-cpu | FileCheck %s --check-prefix=LLVM
// RUN: keen-opt %s --keen-differentiate=function=main \
// RUN:   | keen-run - --function=main_gradient --input=0 --input=1 --input=0 --input=0 \
// RUN:   | FileCheck %s --check-prefix=GRADIENT

// CHECK:      result 0: f32[3]
// CHECK-NEXT: [ 4, 0, 50]
// CHECK:      [2, 3, 5]
// CHECK:      [2, 1, 5]
// TIME-NEXT:  first run {{.*}} ms; of 3 more, median {{.*}} ms and fastest {{.*}} ms
// LLVM:       llvm.func @main_kernel0
// GRADIENT:   [ 4, 9, 25]

!v = tensor<3xf32>

func.func private @scale(%x: !v) -> !v {
  %primes = keen.constant dense<[2.0, 3.0, 5.0]> : !v
  %0 = keen.mul %x, %primes : !v
  return %0 : !v
}

func.func @main(%x: !v) -> (!v, !v, !v) {
  %0 = call @scale(%x) : (!v) -> !v
  %1 = call @scale(%0) : (!v) -> !v
  %primes = keen.constant dense<[2.0, 3.0, 5.0]> : !v
  %first = keen.slice %x at [0] step [1] : !v -> tensor<1xf32>
  %updated = keen.update_slice %primes at [1] with %first : tensor<1xf32> into !v
  return %1, %primes, %updated : !v, !v, !v
}
