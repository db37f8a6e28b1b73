// REQUIRES: cuda
// RUN: keen-opt %s --keen-plan-gpu --keen-emit-gpu-kernels | FileCheck %s --check-prefix=GPU
// RUN: keen-opt %s --keen-compile-gpu | FileCheck %s --check-prefix=NVVM --implicit-check-not=gpu.func
// RUN: keen-opt %s --keen-compile-ptx -o /dev/null > %t.80.ptx
// RUN: keen-opt %s --keen-compile-ptx=sm=90 -o /dev/null > %t.90.ptx
// RUN: FileCheck %s -DSM=80 < %t.80.ptx --implicit-check-not=call --implicit-check-not=.extern
// RUN: FileCheck %s -DSM=90 < %t.90.ptx --implicit-check-not=call --implicit-check-not=.extern
// RUN: %ptxas -arch=sm_80 --warn-on-spills --warning-as-error %t.80.ptx -o /dev/null
// RUN: %ptxas -arch=sm_90 --warn-on-spills --warning-as-error %t.90.ptx -o /dev/null

// CHECK: .target sm_[[SM]]

!m = tensor<512x512xf32>
!v = tensor<512xf32>

// A product and a sum stay two roundings.
// GPU-LABEL:   gpu.func @loop_kernel0
// GPU-SAME:      "i0 in vectors of 4, 256 blocks"
// NVVM-LABEL:  llvm.func @loop_kernel0
// NVVM:          nvvm.read.ptx.sreg.tid.x
// CHECK-LABEL: .entry loop_kernel0
// CHECK:         .maxntid 256
// CHECK-COUNT-2: ld.global.v4.b32
// CHECK:         mul.rn.ftz.f32
// CHECK:         add.rn.ftz.f32
// CHECK:         st.global.v4.b32
func.func @loop(%x: !m, %y: !m) -> !m {
  %0 = keen.mul %x, %y : !m
  %1 = keen.add %0, %y : !m
  return %1 : !m
}

// GPU-LABEL:   gpu.func @odd_length_kernel0
// GPU-SAME:      "i0 in vectors of 8 with a tail, 1 blocks"
// CHECK-LABEL: .entry odd_length_kernel0
// CHECK:         ld.global.v4.b32
func.func @odd_length(%x: tensor<1001xf16>) -> tensor<1001xf16> {
  %0 = keen.add %x, %x : tensor<1001xf16>
  return %0 : tensor<1001xf16>
}

// GPU-LABEL:   gpu.func @unaligned_kernel0
// GPU-SAME:      "i0 in vectors of 1, 2 blocks"
// CHECK-LABEL: .entry unaligned_kernel0
// CHECK-NOT:     ld.global.v
// CHECK:         ret;
func.func @unaligned(%x: tensor<513xf32>) -> !v {
  %0 = keen.slice %x at [1] step [1] : tensor<513xf32> -> !v
  return %0 : !v
}

// GPU-LABEL:   gpu.func @rows_kernel0
// GPU-SAME:      teams of 128 along i1
// GPU-COUNT-5:   gpu.shuffle xor
// GPU:           gpu.barrier
// NVVM-LABEL:  llvm.func @rows_kernel0
// NVVM:          nvvm.shfl.sync bfly
// CHECK-LABEL: .entry rows_kernel0
// CHECK:         ld.global.v4.b32
// CHECK-COUNT-5: shfl.sync.bfly.b32
// CHECK:         st.shared
// CHECK:         bar.sync
// CHECK:         ld.shared
func.func @rows(%x: !m) -> !v {
  %0 = keen.reduce_sum %x over [1] : !m -> !v
  return %0 : !v
}

// GPU-LABEL:   gpu.func @columns_kernel0
// GPU-SAME:      teams of 8 along i0
// CHECK-LABEL: .entry columns_kernel0
// CHECK:         st.shared
// CHECK:         bar.sync
// CHECK:         ld.shared
func.func @columns(%x: !m) -> !v {
  %0 = keen.reduce_max %x over [0] : !m -> !v
  return %0 : !v
}

// GPU-LABEL:   gpu.func @transpose_kernel0
// GPU-SAME:      "squares of i1 and i0, turned [0], 256 blocks"
// CHECK-LABEL: .entry transpose_kernel0
// CHECK:         st.shared
// CHECK:         bar.sync
// CHECK:         ld.shared
func.func @transpose(%x: !m) -> !m {
  %0 = keen.transpose %x by [1, 0] : !m -> !m
  return %0 : !m
}

// GPU-LABEL:   gpu.func @matmul_kernel0
// GPU-SAME:      "tiles, 64 blocks"
// GPU-NOT:     matmul_kernel1
// CHECK-LABEL: .entry matmul_kernel0
// CHECK:         bar.sync
// CHECK:         ld.shared.v4.b32
// CHECK:         fma.rn.ftz.f32
// CHECK:         sub.rn.ftz.f32
func.func @matmul(%x: !m, %y: !m) -> !m {
  %0 = keen.dot %x, %y : !m, !m -> !m
  %1 = keen.sub %0, %x : !m
  return %1 : !m
}

// GPU-LABEL:     gpu.func @matmul_of_f16_kernel0
// GPU-SAME:        on tensor cores
// GPU-NOT:       matmul_of_f16_kernel1
// CHECK-LABEL:   .entry matmul_of_f16_kernel0
// CHECK-COUNT-8:   mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
func.func @matmul_of_f16(%x: tensor<99x99xf16>) -> tensor<99x99xf16> {
  %0 = keen.dot %x, %x : tensor<99x99xf16>, tensor<99x99xf16> -> tensor<99x99xf16>
  return %0 : tensor<99x99xf16>
}

// CHECK-LABEL:   .entry matmul_of_bf16_kernel0
// CHECK-COUNT-8:   mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32
func.func @matmul_of_bf16(%x: tensor<99x99xbf16>) -> tensor<99x99xf32> {
  %0 = keen.convert %x : tensor<99x99xbf16> -> tensor<99x99xf32>
  %1 = keen.dot %0, %0 : tensor<99x99xf32>, tensor<99x99xf32> -> tensor<99x99xf32>
  return %1 : tensor<99x99xf32>
}

// GPU-LABEL: gpu.func @huge_kernel0
// GPU-SAME:    64-bit tasks
func.func @huge(%x: tensor<40000000000xf32>) -> tensor<40000000000xf32> {
  %0 = keen.neg %x : tensor<40000000000xf32>
  return %0 : tensor<40000000000xf32>
}

// NVVM-LABEL:  llvm.func @libdevice_is_inlined_kernel0
// NVVM:          llvm.call @__nv_sin
// NVVM:          llvm.call @__nv_pow
// NVVM:          llvm.call @__nv_fmod
// CHECK-LABEL: .entry libdevice_is_inlined_kernel0
func.func @libdevice_is_inlined(%x: tensor<8xf64>) -> tensor<8xf64> {
  %0 = keen.sin %x : tensor<8xf64>
  %1 = keen.pow %0, %x : tensor<8xf64>
  %2 = keen.rem %1, %x : tensor<8xf64>
  return %2 : tensor<8xf64>
}
