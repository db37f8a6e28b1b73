#include "lib/ops/builder/approximation.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "lib/ops/builder/elementwise.h"

namespace keen::ops {
namespace {

constexpr int kSampleCount = 48;
using Series = std::array<long double, kSampleCount>;

// The weights of the Chebyshev polynomials whose sum meets `function` at the samples in (-1, 1).
Series Interpolate(absl::FunctionRef<long double(long double)> function) {
  std::array<long double, size_t{4} * kSampleCount> cosines{};
  for (int i = 0; i < cosines.size(); ++i) {
    cosines[i] = std::cos(std::numbers::pi_v<long double> * i / (2 * kSampleCount));
  }
  Series weights{};
  for (size_t odd = 1; odd < size_t{2} * kSampleCount; odd += 2) {
    const long double sample = function(cosines[odd]) * 2 / kSampleCount;
    for (size_t k = 0; k < kSampleCount; ++k)
      weights[k] += sample * cosines[k * odd % cosines.size()];
  }
  weights[0] /= 2;
  return weights;
}

// The leading terms of the series in x / radius, as coefficients of the powers of x.
std::vector<double> ToPowers(const Series& weights, long double radius, double epsilon) {
  int count = 1;
  while (count + 1 < kSampleCount &&
         std::abs(weights[count]) + std::abs(weights[count + 1]) > epsilon / 4) {
    ++count;
  }
  // T(k+1) = 2x T(k) - T(k-1), where T(0) = 1 and T(-1) = x.
  Series previous = {0, 1 / radius};
  Series current = {1};
  Series sum{};
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < count; ++i) {
      sum[i] += weights[k] * current[i];
      previous[i] = (i == 0 ? 0 : 2 * current[i - 1] / radius) - previous[i];
    }
    previous.swap(current);
  }
  return {sum.begin(), sum.begin() + count};
}

}  // namespace

Value Polynomial(Value x, absl::Span<const double> coefficients) {
  Value sum = FullLike(x, coefficients.back());
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = sum * x + coefficients[i];
  return sum;
}

Approximation::Approximation(double low, double high,
                             absl::FunctionRef<long double(long double)> function)
    : middle_((low + high) / 2) {
  const long double radius = (high - low) / 2;
  const Series weights = Interpolate([&](long double x) { return function(middle_ + radius * x); });
  f32_coefficients_ = ToPowers(weights, radius, std::numeric_limits<float>::epsilon());
  f64_coefficients_ = ToPowers(weights, radius, std::numeric_limits<double>::epsilon());
}

Value Approximation::operator()(Value x) const {
  return Polynomial(x - middle_, x.dtype() == DType::kF64 ? f64_coefficients_ : f32_coefficients_);
}

}  // namespace keen::ops
