// What code generation needs to know of an x86-64 CPU.
#ifndef KEEN_LIB_COMPILER_CPU_TARGET_H_
#define KEEN_LIB_COMPILER_CPU_TARGET_H_

#include <string>

#include "lib/support/dtype.h"
#include "lib/support/options.h"
#include "lib/support/system_limits.h"

namespace keen::compiler {

inline constexpr int64_t kCacheLine = 64;

struct CpuTarget {
  // What every CPU of the level has.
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

  // The level that KEEN_CPU asks for, with this machine's cache and further instructions.
  static CpuTarget InUse() {
    CpuTarget target = For(CurrentOptions().cpu);
    target.cache_bytes = SecondLevelCacheBytes();
    if (target.vector_bytes == 64) {
      target.has_vnni = __builtin_cpu_supports("avx512vnni");
      target.has_bf16 = __builtin_cpu_supports("avx512bf16");
    } else if (target.vector_bytes == 32) {
      target.has_vnni = __builtin_cpu_supports("avxvnni");
    }
    return target;
  }

  int LanesOf(DType dtype) const { return vector_bytes / static_cast<int>(ByteWidth(dtype)); }
  // What it has beyond its level, in LLVM's terms.
  std::string Features() const {
    const std::string vnni = vector_bytes == 64 ? "avx512vnni" : "avxvnni";
    return (has_vnni ? "+" : "-") + vnni + (has_bf16 ? ",+" : ",-") + "avx512bf16";
  }

  const char* llvm_name;
  int vector_bytes;
  int vector_registers;
  bool is_v3_or_later;  // fused multiply-add, rounding and f16 conversion instructions
  int64_t cache_bytes = int64_t{1} << 20;  // a core's L2
  bool has_vnni = false;                   // sums of four products of bytes
  bool has_bf16 = false;                   // sums of two products of bf16
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_TARGET_H_
