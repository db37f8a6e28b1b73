// DEFINE: %{emit} = keen-opt %s --keen-plan --keen-emit-cpu-kernels
// RUN: %{emit}=cpu=avx512 | FileCheck %s -DW=256
// RUN: %{emit}=cpu=avx2 | FileCheck %s -DW=64

// CHECK-LABEL: func @one_row_reads_several_panels_at_once_kernel0
// CHECK-SAME:    keen.schedule = "tile 1x[[W]] in 4 panels
// CHECK-NOT:     llvm.intr.prefetch
// CHECK:         return
func.func @one_row_reads_several_panels_at_once(%x: tensor<1x512xf32>, %w: tensor<512x2048xf32>)
    -> tensor<1x2048xf32> {
  %0 = keen.dot %x, %w : tensor<1x512xf32>, tensor<512x2048xf32> -> tensor<1x2048xf32>
  return %0 : tensor<1x2048xf32>
}

// CHECK-LABEL: func @each_panel_of_narrow_weights_is_prefetched_kernel0
// CHECK-SAME:    keen.schedule = "tile 1x[[W]] in 4 panels{{.*}}read ahead
// CHECK-COUNT-4: llvm.intr.prefetch
func.func @each_panel_of_narrow_weights_is_prefetched(%x: tensor<1x512xf32>,
                                                      %w: tensor<512x2048xi8>) -> tensor<1x2048xf32> {
  %0 = keen.convert %w : tensor<512x2048xi8> -> tensor<512x2048xf32>
  %1 = keen.dot %x, %0 : tensor<1x512xf32>, tensor<512x2048xf32> -> tensor<1x2048xf32>
  return %1 : tensor<1x2048xf32>
}

// CHECK-LABEL: func @smaller_weights_are_streamed_only_if_narrow_kernel0
// CHECK-SAME:    keen.schedule = "tile 1x
// CHECK:       func @smaller_weights_are_streamed_only_if_narrow_kernel1
// CHECK-SAME:    keen.schedule = "i{{[0-9]}} in
func.func @smaller_weights_are_streamed_only_if_narrow(
    %x: tensor<1x512xf32>, %narrow: tensor<512x192xbf16>, %wide: tensor<512x192xf32>)
    -> (tensor<1x192xf32>, tensor<1x192xf32>) {
  %0 = keen.convert %narrow : tensor<512x192xbf16> -> tensor<512x192xf32>
  %1 = keen.dot %x, %0 : tensor<1x512xf32>, tensor<512x192xf32> -> tensor<1x192xf32>
  %2 = keen.dot %x, %wide : tensor<1x512xf32>, tensor<512x192xf32> -> tensor<1x192xf32>
  return %1, %2 : tensor<1x192xf32>, tensor<1x192xf32>
}
