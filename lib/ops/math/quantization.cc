#include "lib/ops/math/quantization.h"

#include <cmath>

#include "lib/ops/builder/real_math.h"

namespace keen::ops {

Levels Levels::OfBits(int64_t bits, bool is_signed) {
  const double count = std::ldexp(1, static_cast<int>(bits));
  return is_signed ? Levels{-count / 2, count / 2 - 1} : Levels{0, count - 1};
}

Value RoundHalfAway(Value x) {
  const Value below = Floor(Abs(x));
  return WithSignOf(x, Select(Abs(x) - below >= 0.5, below + 1, below));
}

int64_t ChannelAxis(const OpContext& op, Value x) {
  const int64_t axis = op.attr<int64_t>("axis");
  Require(axis >= -1 && axis < x.rank(), "axis is ", axis, "; expected -1 to ", x.rank() - 1);
  return axis;
}

Interval RangeInput(const OpContext& op, int argument, Value x, int64_t axis) {
  const auto bound = [&](int position) {
    const Value numbers = op.input(position);
    if (axis < 0) {
      Require(numbers.element_count() == 1, op.input_name(position), " has shape ", numbers.shape(),
              "; expected a scalar");
      return Reshape(numbers, {});
    }
    RequireShape(op.input_name(position), numbers.shape(), {x.size(axis)});
    return Reshape(numbers, Join({numbers.shape(), Dims(x.rank() - 1 - axis, 1)}));
  };
  return {bound(argument), bound(argument + 1)};
}

SymmetricScale SymmetricScale::Of(const Interval& range, Levels levels) {
  const auto from = [](double level, Value bound) {
    return Select(level * bound > 0, level / bound, LargestFinite(bound.dtype()));
  };
  const Value from_low = from(levels.lowest, range.low);
  const Value from_high = from(levels.highest, range.high);
  return {Minimum(from_low, from_high), from_low < from_high};
}

}  // namespace keen::ops
