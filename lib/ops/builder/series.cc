#include "lib/ops/builder/series.h"

#include <limits>
#include <numbers>
#include <vector>

#include "lib/ops/builder/approximation.h"

namespace keen::ops {

Value PowerSeries(Value x, double limit, absl::FunctionRef<long double(int k)> coefficient) {
  const double epsilon = x.dtype() == DType::kF64 ? std::numeric_limits<double>::epsilon()
                                                  : std::numeric_limits<float>::epsilon();
  std::vector<double> coefficients;
  for (int k = 0;; ++k) {
    const auto next = static_cast<double>(coefficient(k));
    if (k > 1 && std::abs(next) * std::pow(limit, k) < epsilon / 4)
      return Polynomial(x, coefficients);
    coefficients.push_back(next);
  }
}

// The error of the trapezoidal rule falls exponentially with its step.
LongComplex GaussianMean(absl::FunctionRef<LongComplex(long double square)> function) {
  constexpr int kStepsInUnit = 6;
  constexpr int kReach = 7;
  LongComplex sum = function(0);
  for (int i = 1; i <= kReach * kStepsInUnit; ++i) {
    const long double square = 1.0L * i * i / (kStepsInUnit * kStepsInUnit);
    sum += 2 * std::exp(-square) * function(square);
  }
  return sum * (std::numbers::inv_sqrtpi_v<long double> / kStepsInUnit);
}

}  // namespace keen::ops
