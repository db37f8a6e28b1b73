// RUN: rm -rf %t
// DEFINE: %{inputs} = --input='[[1, 4], [nan, inf]]' --input=-0.1
// RUN: keen-run %s %{inputs} --tier=interpreted | FileCheck %s --match-full-lines
// RUN: keen-run %s %{inputs} --tier=compiled | FileCheck %s --match-full-lines
// RUN: env KEEN_CPU=sse2 keen-run - %{inputs} < %s | FileCheck %s --match-full-lines

// Every dumped stage that has keen ops runs, and keen-opt reads all.
// RUN: env KEEN_DUMP=%t/compiled keen-run %s %{inputs}
// RUN: keen-run %t/compiled/*-traced.mlir %{inputs} | FileCheck %s
// RUN: keen-run %t/compiled/*-prepared.mlir %{inputs} | FileCheck %s
// RUN: keen-run %t/compiled/*-fused.mlir %{inputs} | FileCheck %s
// RUN: keen-run %t/compiled/*-planned.mlir %{inputs} | FileCheck %s
// RUN: not keen-run %t/compiled/*-llvm.mlir 2>&1 | FileCheck %s --check-prefix=TOO-LATE
// RUN: keen-opt %t/compiled/*-vectorised.mlir --keen-lower-to-llvm
// TOO-LATE: llvm.mlir: has no func.func with a body

// KEEN_JIT chooses the default tier.
// RUN: env KEEN_JIT=never KEEN_DUMP=%t/interpreted keen-run %s %{inputs}
// RUN: ls %t/interpreted | count 1

// CHECK:      result 0: f32[2,2]
// CHECK-NEXT: {{\[}}[-0.1, -0.2],
// CHECK-NEXT:  [ nan, -inf]]
// CHECK-NEXT: result 1: bool[2,2]
// CHECK-NEXT: {{\[}}[ true, true],
// CHECK-NEXT:  [false, true]]
!m = tensor<2x2xf32>
func.func @scaled_root(%x: !m, %scale: !m) -> (!m, tensor<2x2xi1>) {
  %0 = keen.sqrt %x : !m
  %1 = keen.mul %0, %scale : !m
  %2 = keen.lt %1, %x : !m
  return %1, %2 : !m, tensor<2x2xi1>
}
