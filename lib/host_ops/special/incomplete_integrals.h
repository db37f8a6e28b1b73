// The regularised incomplete gamma and beta functions, which Eigen sums by series and continued
// fractions of bounded length. Each gives NaN outside its domain.
#ifndef KEEN_LIB_HOST_OPS_SPECIAL_INCOMPLETE_INTEGRALS_H_
#define KEEN_LIB_HOST_OPS_SPECIAL_INCOMPLETE_INTEGRALS_H_

#include <array>
#include <cstdint>

namespace keen::host_ops {

// The arguments are (a, x), or (a, b, x) for kBeta.
enum class Integral : uint8_t {
  kLowerGamma,
  kUpperGamma,
  kLowerGammaSlope,   // the derivative by `a`
  kGammaSampleSlope,  // that of the `x` at which the lower function keeps its value
  kBeta,
};

// For float and double.
template <typename T>
T Integrate(Integral integral, const std::array<T, 3>& arguments);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_SPECIAL_INCOMPLETE_INTEGRALS_H_
