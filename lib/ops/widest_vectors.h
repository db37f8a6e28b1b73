// Lets a loop in C++ use the vector instructions of the machine that it runs on, though the library
// is built for any x86-64.
#ifndef KEEN_LIB_OPS_WIDEST_VECTORS_H_
#define KEEN_LIB_OPS_WIDEST_VECTORS_H_

#include "lib/support/options.h"

namespace keen {

// The level that KEEN_CPU asks for, which is never kHost.
inline CpuLevel CpuLevelInUse() {
  const CpuLevel level = CurrentOptions().cpu;
  return level == CpuLevel::kHost ? HostCpuLevel() : level;
}

#define KEEN_AVX2_FEATURES "avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"
#define KEEN_AVX512_FEATURES KEEN_AVX2_FEATURES ",avx512f,avx512bw,avx512cd,avx512dq,avx512vl"

namespace internal {

template <typename Loop>
[[gnu::target(KEEN_AVX2_FEATURES), gnu::flatten]] auto RunWithAvx2(const Loop& loop) {
  return loop();
}

template <typename Loop>
[[gnu::target(KEEN_AVX512_FEATURES), gnu::flatten]] auto RunWithAvx512(const Loop& loop) {
  return loop();
}

}  // namespace internal

// Calls `loop`, which is compiled once for each level, together with what is inlined into it. No
// arithmetic is fused or reordered, so all levels give the same bits.
template <typename Loop>
auto WithWidestVectors(const Loop& loop) {
  const CpuLevel level = CpuLevelInUse();
  if (level == CpuLevel::kAvx512) return internal::RunWithAvx512(loop);
  return level == CpuLevel::kAvx2 ? internal::RunWithAvx2(loop) : loop();
}

}  // namespace keen

#endif  // KEEN_LIB_OPS_WIDEST_VECTORS_H_
