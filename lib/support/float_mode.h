// Shields Keen from the host's floating-point mode, and the host from Keen's.
#ifndef KEEN_LIB_SUPPORT_FLOAT_MODE_H_
#define KEEN_LIB_SUPPORT_FLOAT_MODE_H_

#include <xmmintrin.h>

namespace keen {

// Values of MXCSR. Both round to nearest and never trap.
enum class FloatMode : unsigned {
  kStandard = 0x1f80,
  kFlushDenormals = 0x9fc0,  // what both tiers compute in, as TensorFlow does
};

// The thread's own mode and exception flags come back at the end of the scope.
class ScopedFloatMode {
 public:
  explicit ScopedFloatMode(FloatMode mode = FloatMode::kFlushDenormals) : saved_(_mm_getcsr()) {
    _mm_setcsr(static_cast<unsigned>(mode) | (saved_ & kExceptionFlags));
  }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;
  ~ScopedFloatMode() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kExceptionFlags = 0x3f;

  unsigned saved_;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_FLOAT_MODE_H_
