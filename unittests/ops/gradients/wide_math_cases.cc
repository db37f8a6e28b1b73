#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

HostTensor Complexes() { return MakeTensor({kC128, {3}}, {0.5, -1.25, -2, 0.75, 1.5, 0}); }
HostTensor Fractions() { return Exactly({4}, {-0.75, -0.25, 0, 0.625}); }
NamedValues Equation(const char* text) { return {{"equation", std::string(text)}}; }

GradientCases Cases() {
  return {
      {"AccumulateNV2", {Floats({2}), Floats({2})}, {{"shape", PartialShape{true, {2}}}}},
      {"Acos", {Fractions()}},
      {"Acosh", {Floats({4}, 1.25, 4)}},
      {"Angle", {Complexes()}, {{"Tout", kF64}}},
      {"Asin", {Fractions()}},
      {"Asinh", {Floats({4})}},
      {"Atan", {Floats({4})}},
      {"Atan2", {Positive({2, 1}), Floats({3})}},
      {"Atanh", {Fractions()}},
      {"BatchMatMul", {Floats({2, 3, 2}), Floats({2, 3, 1})}, {{"adj_x", true}}},
      {"BatchMatMulV3", {Floats({2, 2, 3}), Floats({3, 2})}, {{"Tout", kF64}}},
      {"ClipByValue",
       {Exactly({3}, {-2, 0, 2}), Floats({}, -1, -0.5), Floats({3}, 0.5, 1)},
       {},
       kOnlyReal},
      {"ClipByValue",
       {Complexes(), MakeTensor({kC128, {}}, {-1, -1}), MakeTensor({kC128, {}}, {1, 0.5})}},
      {"Complex", {Floats({2, 1}), Floats({3})}, {{"Tout", kC128}}},
      {"ComplexAbs", {Complexes()}, {{"Tout", kF64}}},
      {"Conj", {Complexes()}},
      {"Cosh", {Exactly({3}, {-1.5, 0, 2})}},
      {"Cross", {Floats({2, 3}), Floats({2, 3})}},
      {"Digamma", {Exactly({4}, {-2.375, 0.5, 2, 12})}},
      {"Einsum", {Floats({2, 1, 2, 3}), Floats({2, 3, 2})}, Equation("...ij,...jk->k...i")},
      {"Einsum", {Floats({2, 2, 3}), Floats({2, 2})}, Equation("iij,ik->kk")},
      {"Einsum", {Floats({2, 3}), Floats({3, 2})}, Equation("ij,ji->i")},
      {"Erf", {Floats({4})}},
      {"Erfc", {Floats({4})}},
      {"Erfinv", {Fractions()}},
      {"EuclideanNorm", {Floats({2, 3}), Int(1)}},
      {"Expm1", {Floats({4})}},
      {"Imag", {Complexes()}, {{"Tout", kF64}}},
      {"Inv", {Positive({4})}},
      {"InvGrad", {Positive({3}), Exactly({3}, {-1, 0, 2})}},
      {"L2Loss", {Floats({2, 2})}},
      {"Lgamma", {Exactly({4}, {-2.375, 0.5, 2, 12})}},
      {"MulNoNan", {Floats({2, 1}), Positive({3})}},
      {"Ndtri", {Floats({4}, 0.1, 0.9)}},
      {"Polygamma",
       {Exactly({3, 1}, {0, 1, 3}), Exactly({3}, {-2.375, 0.75, 12})},
       {},
       kOnlyReal,
       1},
      {"Real", {Complexes()}, {{"Tout", kF64}}},
      {"Sinh", {Exactly({3}, {-1.5, 0, 2})}},
      {"Softsign", {Floats({4})}},
      {"SoftsignGrad", {Floats({4}), Floats({4})}},
      {"Tan", {Floats({4}, -1, 1)}},
      {"Xdivy", {Floats({2, 1}), Positive({3})}},
      {"Xlog1py", {Floats({2, 1}), Positive({3})}},
      {"Xlogy", {Floats({2, 1}), Positive({3})}},
      {"Zeta", {Floats({2, 1}, 1.5, 4), Positive({3})}, {}, kOnlyReal, 1},
  };
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
