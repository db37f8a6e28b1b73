#include "lib/host_ops/special/incomplete_integrals.h"

#define Eigen KeenEigenBaseline
#include "lib/host_ops/linalg/eigen_core.h"
// Its settings come before the rest of Eigen.
#include <unsupported/Eigen/SpecialFunctions>

namespace keen::host_ops {

template <typename T>
T Integrate(Integral integral, const std::array<T, 3>& arguments) {
  const T a = arguments[0];
  switch (integral) {
    case Integral::kLowerGamma:
      return Eigen::numext::igamma(a, arguments[1]);
    case Integral::kUpperGamma:
      return Eigen::numext::igammac(a, arguments[1]);
    case Integral::kLowerGammaSlope:
      return Eigen::numext::igamma_der_a(a, arguments[1]);
    case Integral::kGammaSampleSlope:
      return Eigen::numext::gamma_sample_der_alpha(a, arguments[1]);
    default:
      // Eigen's series for float never ends once a term overflows.
      return static_cast<T>(Eigen::numext::betainc<double>(a, arguments[1], arguments[2]));
  }
}

template float Integrate(Integral, const std::array<float, 3>&);
template double Integrate(Integral, const std::array<double, 3>&);

}  // namespace keen::host_ops
