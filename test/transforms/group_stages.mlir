// RUN: keen-opt %s --keen-fuse --keen-group-stages | FileCheck %s
// RUN: keen-opt %s --keen-fuse --keen-group-stages | keen-opt --keen-fuse | FileCheck %s --check-prefix=AGAIN

// AGAIN-NOT: keen.composite

!thin = tensor<64x8xf32>
!flat = tensor<8x64xf32>
!square = tensor<64x64xf32>

// CHECK-LABEL: func @attention
// CHECK-NEXT:    keen.composite "attention"(%arg0, %arg1, %arg2)
// CHECK:           keen.dot
// CHECK:           keen.reduce_sum
// CHECK:           keen.dot
// CHECK-NOT:     keen.composite
func.func @attention(%q: !thin, %k: !flat, %v: !thin) -> !thin {
  %0 = keen.dot %q, %k : !thin, !flat -> !square
  %1 = keen.reduce_max %0 over [1] : !square -> tensor<64xf32>
  %2 = keen.reshape %1 : tensor<64xf32> -> tensor<64x1xf32>
  %3 = keen.broadcast %2 : tensor<64x1xf32> -> !square
  %4 = keen.sub %0, %3 : !square
  %5 = keen.exp %4 : !square
  %6 = keen.reduce_sum %5 over [1] : !square -> tensor<64xf32>
  %7 = keen.reshape %6 : tensor<64xf32> -> tensor<64x1xf32>
  %8 = keen.broadcast %7 : tensor<64x1xf32> -> !square
  %9 = keen.div %5, %8 : !square
  %10 = keen.dot %9, %v : !square, !thin -> !thin
  return %10 : !thin
}

// CHECK-LABEL: func @wide_result_is_reduced
// CHECK-NEXT:    keen.composite "chain"
func.func @wide_result_is_reduced(%q: !thin, %k: !flat) -> tensor<64xf32> {
  %0 = keen.dot %q, %k : !thin, !flat -> !square
  %1 = keen.reduce_max %0 over [1] : !square -> tensor<64xf32>
  return %1 : tensor<64xf32>
}

// CHECK-LABEL: func @right_operand_is_needed_whole
// CHECK-NOT:     keen.composite
func.func @right_operand_is_needed_whole(%q: !thin, %k: !flat) -> !flat {
  %0 = keen.dot %q, %k : !thin, !flat -> !square
  %1 = keen.dot %k, %0 : !flat, !square -> !flat
  return %1 : !flat
}

// CHECK-LABEL: func @middle_is_returned
// CHECK-NOT:     keen.composite
func.func @middle_is_returned(%q: !thin, %k: !flat) -> (!square, !thin) {
  %0 = keen.dot %q, %k : !thin, !flat -> !square
  %1 = keen.dot %0, %q : !square, !thin -> !thin
  return %0, %1 : !square, !thin
}
