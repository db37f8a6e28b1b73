// What the ops that quantize share with those that only simulate it. Their formulas take the steps
// that TensorFlow's do, since a rounding decides between two levels.
#ifndef KEEN_LIB_OPS_MATH_QUANTIZATION_H_
#define KEEN_LIB_OPS_MATH_QUANTIZATION_H_

#include "lib/ops/families.h"

namespace keen::ops {

struct Interval {
  Value Clamp(Value x) const { return Maximum(Minimum(x, high), low); }

  Value low;
  Value high;
};

// The integers that numbers are mapped to.
struct Levels {
  static Levels OfBits(int64_t bits, bool is_signed);

  double steps() const { return highest - lowest; }

  double lowest;
  double highest;
};

Value RoundHalfAway(Value x);

// The attribute `axis`, which is that of the channels of `x`, or -1 for none.
int64_t ChannelAxis(const OpContext& op, Value x);
// The inputs at `argument` and after it, which have one number for each channel, so shaped that
// they broadcast against `x`.
Interval RangeInput(const OpContext& op, int argument, Value x, int64_t axis);

// The greatest factor that takes `range` into `levels`, and the side that sets it.
struct SymmetricScale {
  static SymmetricScale Of(const Interval& range, Levels levels);

  Value factor;
  Value is_from_low;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_MATH_QUANTIZATION_H_
