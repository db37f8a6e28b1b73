// The floating-point mode that both tiers compute in.
#ifndef KEEN_LIB_BASE_FLOAT_MODE_H_
#define KEEN_LIB_BASE_FLOAT_MODE_H_

#include <xmmintrin.h>

namespace keen {

// Until the end of the scope: round to nearest, no traps, and denormals read and written as zero,
// as in TensorFlow. The thread's own mode and exception flags come back afterwards.
class ScopedFloatMode {
 public:
  ScopedFloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(kKernelMode | (saved_ & kExceptionFlags)); }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;
  ~ScopedFloatMode() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kKernelMode = 0x9fc0;  // MXCSR: FTZ, DAZ and every exception mask
  static constexpr unsigned kExceptionFlags = 0x3f;

  unsigned saved_;
};

}  // namespace keen

#endif  // KEEN_LIB_BASE_FLOAT_MODE_H_
