#include "unittests/ops/gradients/finite_differences.h"

namespace keen::ops {
namespace {

GradientCases Cases() {
  return {
      {"CheckNumericsV2", {Floats({2})}, {{"message", std::string()}}},
      {"Cumsum", {Floats({3, 2}), Int(0)}},
      {"Cumsum", {Floats({2, 3}), Int(-1)}, {{"exclusive", true}, {"reverse", true}}},
      {"Cumprod", {Exactly({2, 4}, {1.5, 0, -1, 0.5, 0, 1.25, 0, 2}), Int(1)}},
      {"Cumprod", {Floats({4, 2}), Int(0)}, {{"exclusive", true}}},
      {"Cumprod", {Floats({5}), Int(0)}, {{"reverse", true}}},
      {"CumulativeLogsumexp", {Floats({2, 4}), Int(1)}},
      {"CumulativeLogsumexp", {Floats({4, 2}), Int(0)}, {{"reverse", true}}},
      {"Abs", {Exactly({2}, {-1.5, 0.5})}},
      {"Add", {Floats({2, 1}), Floats({3})}},
      {"AddN", {Floats({2}), Floats({2}), Floats({2})}},
      {"AddV2", {Floats({2, 3}), Floats({})}},
      {"BatchMatMulV2", {Floats({2, 1, 2, 3}), Floats({2, 3, 2})}},
      {"BatchMatMulV2", {Floats({2, 3, 2}), Floats({2, 3})}, {{"adj_x", true}, {"adj_y", true}}},
      {"Cast", {Floats({3})}, {{"DstT", kF64}}},
      {"Cast", {Floats({3})}, {{"DstT", kC128}}},
      {"CheckNumerics", {Floats({3})}, {{"message", std::string("x")}}},
      {"Cos", {Floats({4})}},
      {"Div", {Floats({2, 1}), Positive({3})}},
      {"DivNoNan", {Floats({2, 1}), Positive({3})}},
      {"Exp", {Floats({4})}},
      {"FloorMod", {Exactly({2, 1}, {-3.25, 4.5}), Exactly({2}, {1.75, -2})}},
      {"Log", {Positive({4})}},
      {"Log1p", {Floats({4}, -0.5, 1)}},
      {"MatMul", {Floats({2, 3}), Floats({3, 4})}},
      {"MatMul", {Floats({3, 2}), Floats({3, 1})}, {{"transpose_a", true}}},
      {"MatMul", {Floats({3, 2}), Floats({4, 3})}, {{"transpose_a", true}, {"transpose_b", true}}},
      {"Max", {Floats({2, 3, 2}), Ints({0, 2})}},
      {"Maximum", {Floats({2, 1}), Floats({3})}},
      {"Mean", {Floats({2, 3}), Int(-1)}},
      {"Min", {Floats({2, 3}), Int(1)}, {{"keep_dims", true}}},
      {"Minimum", {Floats({2, 3}), Floats({3})}},
      {"Mul", {Floats({2, 1}), Floats({3})}},
      {"Mul", {Floats({0, 3}), Floats({3})}},
      {"Neg", {Floats({2})}},
      {"Pow", {Positive({2, 1}), Floats({3})}},
      {"Prod", {Floats({3, 2, 3}, -1.5, 1.5), Ints({0, 2})}},
      {"Prod", {Exactly({3, 3}, {0, 2, 3, 0, 0, 2, 0, 0, 0}), Int(1)}},
      {"RealDiv", {Floats({2, 3}), Positive({2, 1})}},
      {"Reciprocal", {Positive({4})}},
      {"ReciprocalGrad", {Positive({3}), Exactly({3}, {-1, 0, 2})}},
      {"Rsqrt", {Positive({4})}},
      {"RsqrtGrad", {Positive({3}), Exactly({3}, {-1, 0, 2})}},
      {"Select", {Bools({2}, {1, 0}), Floats({2, 2}), Floats({2, 2})}},
      {"SelectV2", {Bools({2, 1}, {1, 0}), Floats({3}), Floats({})}},
      {"Sigmoid", {Floats({4})}},
      {"SigmoidGrad", {Floats({3}), Floats({3})}},
      {"Sign", {Exactly({2}, {-1.5, 0.5})}, {}, kOnlyReal},
      {"Sin", {Floats({4})}},
      {"Sqrt", {Positive({4})}},
      {"SqrtGrad", {Positive({3}), Exactly({3}, {-1, 0, 2})}},
      {"Square", {Floats({4})}},
      {"SquaredDifference", {Floats({2, 1}), Floats({3})}},
      {"Sub", {Floats({3}), Floats({2, 1})}},
      {"Sum", {Floats({2, 3, 2}), Ints({0, 2})}},
      {"Tanh", {Floats({4})}},
      {"TanhGrad", {Floats({3}), Floats({3})}},
  };
}

const GradientTable kTable(Cases);

}  // namespace
}  // namespace keen::ops
