// REQUIRES: cuda
// RUN: not keen-opt %s --keen-emit-gpu-kernels 2>&1 | FileCheck %s --check-prefix=UNFUSED
// RUN: not keen-opt %s --keen-compile-gpu 2>&1 | FileCheck %s --check-prefix=BLOCKS
// RUN: not keen-opt %s --keen-print-ptx=sm=70 2>&1 | FileCheck %s --check-prefix=OLD
// RUN: not keen-opt %s --keen-print-ptx 2>&1 | FileCheck %s --check-prefix=UNLOWERED

// UNFUSED:   has no kernels before keen-fuse has run
// BLOCKS:    a kernel needs {{[0-9]+}} blocks; a GPU takes at most 2147483647
// OLD:       the compute capability is 70; expected at least 80
// UNLOWERED: cannot translate a kernel to LLVM IR
func.func @too_many_blocks(%x: tensor<4000000000000xf32>) -> tensor<4000000000000xf32> {
  %0 = keen.neg %x : tensor<4000000000000xf32>
  return %0 : tensor<4000000000000xf32>
}
