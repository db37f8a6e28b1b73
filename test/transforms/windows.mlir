// Patches and windows are read in place.
// RUN: keen-opt %s --keen-prepare --keen-fuse | FileCheck %s

// Only the padded image is stored. The patches, the scale and the ReLU are in the matmul's kernel.
// CHECK-LABEL: func @convolution_scale_relu
// CHECK:       keen.fusion
// CHECK:         keen.pad
// CHECK:       keen.fusion
// CHECK-NOT:     keen.yield
// CHECK:         keen.affine_view
// CHECK-NOT:     keen.yield
// CHECK:         keen.dot
// CHECK-NOT:     keen.yield
// CHECK:         keen.max
// CHECK-NOT:   keen.fusion
func.func @convolution_scale_relu(%x: tensor<6x6x8xf32>, %w: tensor<72x16xf32>,
                                  %scale: tensor<16xf32>) -> tensor<36x16xf32> {
  %zero = keen.constant dense<0.0> : tensor<f32>
  %0 = keen.pad %x at [1, 1, 0] with %zero : tensor<6x6x8xf32>, tensor<f32> -> tensor<8x8x8xf32>
  %1 = keen.affine_view %0 at [0, 0, 0] step [1, 0, 0,  0, 1, 0,  1, 0, 0,  0, 1, 0,  0, 0, 1]
      : tensor<8x8x8xf32> -> tensor<6x6x3x3x8xf32>
  %2 = keen.reshape %1 : tensor<6x6x3x3x8xf32> -> tensor<36x72xf32>
  %3 = keen.dot %2, %w : tensor<36x72xf32>, tensor<72x16xf32> -> tensor<36x16xf32>
  %4 = keen.broadcast %scale : tensor<16xf32> -> tensor<36x16xf32>
  %5 = keen.mul %3, %4 : tensor<36x16xf32>
  %zeros = keen.constant dense<0.0> : tensor<36x16xf32>
  %6 = keen.max %5, %zeros : tensor<36x16xf32>
  return %6 : tensor<36x16xf32>
}

// Windows that overlap would repeat the exp, so that is stored. The padding is not.
// CHECK-LABEL: func @padded_pool
// CHECK:       keen.fusion
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:    keen.exp
// CHECK-NEXT:    keen.yield
// CHECK:       keen.fusion
// CHECK:         keen.pad
// CHECK-NEXT:    keen.affine_view
// CHECK-NEXT:    keen.reduce_sum
// CHECK-NOT:   keen.fusion
func.func @padded_pool(%x: tensor<6x8xf32>, %fill: tensor<f32>) -> tensor<6x8xf32> {
  %0 = keen.exp %x : tensor<6x8xf32>
  %1 = keen.pad %0 at [1, 0] with %fill : tensor<6x8xf32>, tensor<f32> -> tensor<8x8xf32>
  %2 = keen.affine_view %1 at [0, 0] step [1, 0,  1, 0,  0, 1] : tensor<8x8xf32> -> tensor<6x3x8xf32>
  %3 = keen.reduce_sum %2 over [1] : tensor<6x3x8xf32> -> tensor<6x8xf32>
  return %3 : tensor<6x8xf32>
}

// CHECK-LABEL: func @pool_without_overlap_takes_its_producer
// CHECK:       keen.fusion
// CHECK-NOT:   keen.fusion
func.func @pool_without_overlap_takes_its_producer(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = keen.exp %x : tensor<8xf32>
  %1 = keen.affine_view %0 at [0] step [2, 1] : tensor<8xf32> -> tensor<4x2xf32>
  %2 = keen.reduce_max %1 over [1] : tensor<4x2xf32> -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
