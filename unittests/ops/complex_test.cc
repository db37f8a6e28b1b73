#include <complex>

#include "gtest/gtest.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

using Number = std::complex<double>;

// Every quadrant, both sides of the cut along the negative axis, and small and large lengths.
std::vector<Number> Samples() {
  std::vector<Number> samples;
  for (double real : {-30.0, -2.5, -0.4, 0.0, 1e-3, 0.9, 7.0}) {
    for (double imaginary : {-9.0, -0.3, -0.0, 0.0, 2e-3, 1.1, 25.0}) {
      if (real != 0 || imaginary != 0) samples.emplace_back(real, imaginary);
    }
  }
  return samples;
}

std::vector<double> Apply(const std::function<Value(Value)>& formula, const HostTensor& input) {
  Builder builder;
  const Value result = formula(builder.Operand(0, input.type));
  return NumbersOf(Evaluate(builder.Finish({result}), {input})[0]);
}

void ExpectAgreement(const std::function<Value(Value)>& formula, Number (*reference)(Number)) {
  for (const Number z : Samples()) {
    const std::vector<double> parts =
        Apply(formula, MakeTensor({DType::kC128, {}}, {z.real(), z.imag()}));
    const Number expected = reference(z);
    EXPECT_LE(std::abs(Number(parts[0], parts[1]) - expected), 1e-13 * std::abs(expected))
        << "at " << z << ", where the answer is " << expected;
  }
}

TEST(ComplexTest, FunctionsAgreeWithTheStandardLibrary) {
  ExpectAgreement(Sqrt, [](Number z) { return std::sqrt(z); });
  ExpectAgreement(Exp, [](Number z) { return std::exp(z); });
  ExpectAgreement(Expm1, [](Number z) { return 2.0 * std::exp(z / 2.0) * std::sinh(z / 2.0); });
  ExpectAgreement(Log, [](Number z) { return std::log(z); });
  ExpectAgreement(Log1p,
                  [](Number z) { return Number(std::log(1.0L + std::complex<long double>(z))); });
  ExpectAgreement(Sin, [](Number z) { return std::sin(z); });
  ExpectAgreement(Cos, [](Number z) { return std::cos(z); });
  ExpectAgreement(Tanh, [](Number z) { return std::tanh(z); });
  ExpectAgreement([](Value z) { return Pow(z, 1.5); }, [](Number z) { return std::pow(z, 1.5); });
  ExpectAgreement([](Value z) { return (z + 1) / z; }, [](Number z) { return (z + 1.0) / z; });
}

TEST(ComplexTest, HugeNumbersDoNotOverflowOnTheWay) {
  const HostTensor huge = MakeTensor({DType::kC64, {}}, {0x3p100, 0x4p100});
  EXPECT_THAT(Apply(Abs, huge), ElementsAre(0x5p100));
  EXPECT_THAT(Apply([](Value z) { return z / (z + z); }, huge), ElementsAre(0.5, 0));
}

TEST(ComplexTest, ProductOverAnOddCount) {
  const HostTensor z = MakeTensor({DType::kC64, {3}}, {0, 1, 1, 1, 2, 0});
  EXPECT_THAT(Apply([](Value x) { return Prod(x, 0); }, z), ElementsAre(-2, 2));
}

TEST(ComplexTest, LayoutCarriesTheLastAxis) {
  Builder builder;
  const Value z = builder.Operand(0, {DType::kC64, {3, 4}});
  const Expansion expansion = builder.Finish({TransposeMatrices(z), Reshape(z, {12})});
  EXPECT_THAT(expansion.program.inputs, ElementsAre(TensorType{DType::kF32, {3, 4, 2}}));
  EXPECT_THAT(expansion.program.instructions[0].axes, ElementsAre(1, 0, 2));
  EXPECT_EQ(expansion.results[0].type, (TensorType{DType::kC64, {4, 3}}));
  EXPECT_EQ(expansion.results[1].source.kind, Source::kOperand);
}

TEST(ComplexTest, FormulaPacksOnlyItsResult) {
  Builder builder;
  const Value z = builder.Operand(0, {DType::kC64, {3}});
  const Program program = builder.Finish({1 / (1 + Exp(-z))}).program;
  EXPECT_EQ(std::ranges::count(program.instructions, Opcode::kConcatenate, &Instruction::opcode),
            1);
}

}  // namespace
}  // namespace keen::ops
