// Both tools read a file as Windows editors save it, with CRLF and a byte order mark.
// DEFINE: %{save} = %python -c "import sys; \
// DEFINE:   open(sys.argv[1], 'w', encoding=sys.argv[2], newline='\r\n').write(sys.stdin.read())"
// RUN: %{save} %t.8.mlir utf-8-sig < %s
// RUN: %{save} %t.16.mlir utf-16 < %s
// RUN: keen-opt %t.8.mlir | FileCheck %s
// RUN: keen-opt < %t.16.mlir | FileCheck %s
// RUN: keen-run %t.8.mlir | FileCheck %s
// RUN: keen-run %t.16.mlir | FileCheck %s

// CHECK: 42
func.func @answer() -> tensor<i32> {
  %0 = keen.constant dense<42> : tensor<i32>
  return %0 : tensor<i32>
}
