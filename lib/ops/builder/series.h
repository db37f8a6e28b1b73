// What the special functions are made from: power series near 0, and integrals that stand in for
// asymptotic series, which diverge.
#ifndef KEEN_LIB_OPS_BUILDER_SERIES_H_
#define KEEN_LIB_OPS_BUILDER_SERIES_H_

#include <cmath>
#include <complex>

#include "absl/functional/function_ref.h"
#include "lib/ops/builder/builder.h"

namespace keen::ops {

using LongComplex = std::complex<long double>;

inline long double Factorial(int k) { return std::tgamma(k + 1.0L); }

// The sum of `coefficient(k) * x^k` for |x| <= `limit`, cut off where its terms fall below the
// rounding error of numbers near 1.
Value PowerSeries(Value x, double limit, absl::FunctionRef<long double(int k)> coefficient);

// The mean of `function(u^2)` under the weight exp(-u^2), as precise as a long double if the
// function is analytic within 1.4 of the real axis.
LongComplex GaussianMean(absl::FunctionRef<LongComplex(long double square)> function);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_SERIES_H_
