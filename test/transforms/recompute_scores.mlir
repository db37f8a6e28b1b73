// RUN: keen-opt %s --keen-recompute-scores | FileCheck %s

!thin = tensor<8192x8xf32>
!flat = tensor<8x8192xf32>
!square = tensor<8192x8192xf32>

// CHECK-LABEL: func @each_reader_has_its_own
// CHECK:         %[[ROWS:.*]] = keen.dot %arg0, %arg1
// CHECK:         %[[FIRST:.*]] = keen.mul %[[ROWS]]
// CHECK-NEXT:    keen.dot %[[FIRST]], %arg0
// CHECK:         %[[COLUMNS:.*]] = keen.dot {{.*}} -> tensor<8192x8192xf32>
// CHECK:         %[[SECOND:.*]] = keen.mul %[[COLUMNS]]
// CHECK:         %[[TURNED:.*]] = keen.dot %[[SECOND]], {{.*}} -> tensor<8192x8xf32>
// CHECK-NEXT:    keen.transpose %[[TURNED]]
// CHECK:         %[[THIRD:.*]] = keen.mul
// CHECK:         keen.dot %[[THIRD]], {{.*}} -> tensor<8192x1xf32>
func.func @each_reader_has_its_own(%q: !thin, %k: !flat) -> (!thin, !flat, tensor<8192xf32>) {
  %0 = keen.dot %q, %k : !thin, !flat -> !square
  %other = keen.dot %q, %k : !thin, !flat -> !square
  %1 = keen.mul %0, %other : !square
  %2 = keen.dot %1, %q : !square, !thin -> !thin
  %3 = keen.dot %k, %1 : !flat, !square -> !flat
  %4 = keen.reduce_sum %1 over [1] : !square -> tensor<8192xf32>
  return %2, %3, %4 : !thin, !flat, tensor<8192xf32>
}

// CHECK-LABEL: func @logits_of_one_dot
// CHECK:         keen.dot %arg0, %arg1
// CHECK-NOT:     keen.dot %arg0, %arg1
func.func @logits_of_one_dot(%q: !thin, %k: !flat) -> (!thin, tensor<8192xf32>) {
  %0 = keen.dot %q, %k : !thin, !flat -> !square
  %1 = keen.dot %0, %q : !square, !thin -> !thin
  %2 = keen.reduce_max %0 over [1] : !square -> tensor<8192xf32>
  return %1, %2 : !thin, tensor<8192xf32>
}

// CHECK-LABEL: func @small
// CHECK-NOT:     keen.transpose
func.func @small(%q: tensor<512x8xf32>, %k: tensor<8x512xf32>) -> tensor<8x512xf32> {
  %0 = keen.dot %q, %k : tensor<512x8xf32>, tensor<8x512xf32> -> tensor<512x512xf32>
  %other = keen.dot %q, %k : tensor<512x8xf32>, tensor<8x512xf32> -> tensor<512x512xf32>
  %both = keen.mul %0, %other : tensor<512x512xf32>
  %1 = keen.dot %k, %both : tensor<8x512xf32>, tensor<512x512xf32> -> tensor<8x512xf32>
  return %1 : tensor<8x512xf32>
}
