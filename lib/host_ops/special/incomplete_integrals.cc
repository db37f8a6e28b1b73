#include "lib/host_ops/special/incomplete_integrals.h"

#define Eigen KeenEigenBaseline
#include "lib/host_ops/linalg/eigen_core.h"
// Its settings come before the rest of Eigen.
#include <unsupported/Eigen/SpecialFunctions>

namespace keen::host_ops {

double LowerGamma(double a, double x) { return Eigen::numext::igamma(a, x); }
double UpperGamma(double a, double x) { return Eigen::numext::igammac(a, x); }
double LowerGammaSlope(double a, double x) { return Eigen::numext::igamma_der_a(a, x); }
double GammaSampleSlope(double a, double x) { return Eigen::numext::gamma_sample_der_alpha(a, x); }
double IncompleteBeta(double a, double b, double x) { return Eigen::numext::betainc(a, b, x); }

}  // namespace keen::host_ops
