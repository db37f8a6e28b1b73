// The regularised incomplete gamma and beta functions, which Eigen sums by series and continued
// fractions of bounded length. Each gives NaN outside its domain.
#ifndef KEEN_LIB_HOST_OPS_SPECIAL_INCOMPLETE_INTEGRALS_H_
#define KEEN_LIB_HOST_OPS_SPECIAL_INCOMPLETE_INTEGRALS_H_

namespace keen::host_ops {

double LowerGamma(double a, double x);
double UpperGamma(double a, double x);
// The derivative of LowerGamma by `a`.
double LowerGammaSlope(double a, double x);
// The derivative by `a` of the `x` at which LowerGamma keeps its value.
double GammaSampleSlope(double a, double x);
double IncompleteBeta(double a, double b, double x);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_SPECIAL_INCOMPLETE_INTEGRALS_H_
