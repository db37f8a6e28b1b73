// Polynomials, and those that stand in for smooth functions.
#ifndef KEEN_LIB_OPS_BUILDER_APPROXIMATION_H_
#define KEEN_LIB_OPS_BUILDER_APPROXIMATION_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/ops/builder/builder.h"

namespace keen::ops {

// The sum of `coefficients[i] * x^i`.
Value Polynomial(Value x, absl::Span<const double> coefficients);

// The Chebyshev series of a function on an interval, cut off for f32 and for f64 where its terms
// fall below the rounding error of numbers near 1. The function must be analytic there, and about 1
// or less in size. It is sampled 48 times, never at the ends, so keep the result in a static.
class Approximation {
 public:
  Approximation(double low, double high, absl::FunctionRef<long double(long double)> function);

  Value operator()(Value x) const;

 private:
  double middle_;
  // Of the powers of `x - middle_`.
  std::vector<double> f32_coefficients_;
  std::vector<double> f64_coefficients_;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_APPROXIMATION_H_
