// What code generation needs to know of an x86-64 CPU.
#ifndef KEEN_LIB_COMPILER_CPU_TARGET_H_
#define KEEN_LIB_COMPILER_CPU_TARGET_H_

#include "lib/support/dtype.h"
#include "lib/support/options.h"

namespace keen::compiler {

inline constexpr int64_t kCacheLine = 64;

struct CpuTarget {
  static CpuTarget For(CpuLevel level) {
    switch (level == CpuLevel::kHost ? HostCpuLevel() : level) {
      case CpuLevel::kAvx512:
        return {"x86-64-v4", 64, 32, true};
      case CpuLevel::kAvx2:
        return {"x86-64-v3", 32, 16, true};
      default:
        return {"x86-64", 16, 16, false};
    }
  }

  int LanesOf(DType dtype) const { return vector_bytes / static_cast<int>(ByteWidth(dtype)); }

  const char* llvm_name;
  int vector_bytes;
  int vector_registers;
  bool is_v3_or_later;  // fused multiply-add, rounding and f16 conversion instructions
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_TARGET_H_
