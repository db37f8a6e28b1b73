#include <cmath>
#include <limits>

#include "unittests/compiler/both_tiers.h"

namespace keen {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<DType> DTypesIn(DTypeSet set) {
  std::vector<DType> dtypes;
  for (int i = 0; i < kDTypeCount; ++i) {
    if (set.Contains(DType{i})) dtypes.push_back(DType{i});
  }
  return dtypes;
}

// Zeros, ties, the limits of each type, infinities and NaN, with both signs. Their number is odd,
// so that every loop has a tail.
std::vector<double> EdgeValues() {
  std::vector<double> values = {std::nan("")};
  for (double value :
       {0.0,       0.3,    0.5,    1.0,     1.5,     2.0,    2.5,  3.0,   7.0,
        127.0,     128.0,  255.5,  65504.0, 65520.0, 6e-8,   3e-8, 1e-5,  1.00390625,
        8388607.5, 0x1p31, 0x1p32, 0x1p53,  0x1p63,  0x1p64, 3e38, 1e300, kInfinity}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

// Every pair of edge values, as two tensors.
std::vector<HostTensor> EdgePairs(DType dtype) {
  std::vector<double> left;
  std::vector<double> right;
  for (double a : EdgeValues()) {
    for (double b : EdgeValues()) {
      left.push_back(a);
      right.push_back(b);
    }
  }
  const TensorType type{dtype, {static_cast<int64_t>(left.size())}};
  return {HostTensor::FromValues<double>(type, left).value(),
          HostTensor::FromValues<double>(type, right).value()};
}

HostTensor RunOne(Opcode opcode, const std::vector<HostTensor>& operands) {
  Program program{.inputs = std::vector(operands.size(), operands[0].type)};
  program.results = {Append(program, {opcode, operands[0].type},
                            operands.size() == 1 ? std::vector{0} : std::vector{0, 1})};
  return RunCompiled(program, operands).at(0);
}

template <typename T>
void ExpectWithinUlps(T actual, long double exact, double ulps, const testing::Message& where) {
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(rounded)) {
    ASSERT_TRUE(std::isnan(actual)) << where;
  } else if (std::isinf(rounded) || exact == 0) {
    ASSERT_EQ(actual, rounded) << where;
    ASSERT_EQ(std::signbit(actual), std::signbit(rounded)) << where;
  } else if (std::abs(rounded) < std::numeric_limits<T>::min()) {
    ASSERT_LE(std::abs(actual), std::numeric_limits<T>::min()) << where;
  } else {
    const long double ulp =
        std::ldexp(1.0L, std::ilogb(rounded) - std::numeric_limits<T>::digits + 1);
    ASSERT_LE(std::abs(actual - exact) / ulp, ulps) << where;
  }
}

// Half of them near zero, the rest over the whole range of exponents.
template <typename T>
HostTensor Samples(DType dtype, uint32_t seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<double> values = EdgeValues();
  values.insert(values.end(),
                {88.7228, 88.723, -87.3365, -87.337, 709.7827, 709.783, -708.396, -708.397});
  for (int i = 0; i < 4000; ++i) {
    values.push_back(unit(random) * std::ldexp(1.0, i % 12 - 1));
    const double mantissa = unit(random);
    values.push_back(
        std::copysign(std::ldexp(1 + std::abs(mantissa),
                                 unit(random) * (std::numeric_limits<T>::max_exponent - 4)),
                      mantissa));
  }
  return HostTensor::FromValues<double>({dtype, {static_cast<int64_t>(values.size())}}, values)
      .value();
}

template <typename T>
void CheckTranscendentals(DType dtype) {
  struct Function {
    Opcode opcode;
    long double (*exact)(long double);
    double ulps;
  };
  const HostTensor x = Samples<T>(dtype, 1);
  for (const auto [opcode, exact, ulps] : {Function{Opcode::kExp, expl, 1.5},
                                           {Opcode::kExpm1, expm1l, 2.5},
                                           {Opcode::kLog, logl, 1.5},
                                           {Opcode::kLog1p, log1pl, 2},
                                           {Opcode::kTanh, tanhl, 3},
                                           {Opcode::kSin, sinl, 3},
                                           {Opcode::kCos, cosl, 3}}) {
    const HostTensor y = RunOne(opcode, {x});
    for (int64_t i = 0; i < x.type.element_count() && !testing::Test::HasFailure(); ++i) {
      ExpectWithinUlps(y.At<T>(i), exact(x.At<T>(i)), ulps,
                       testing::Message() << InfoOf(opcode).mnemonic << " " << x.At<T>(i));
    }
  }
  for (const std::vector<HostTensor>& pair : {EdgePairs(dtype), {x, Samples<T>(dtype, 2)}}) {
    const HostTensor y = RunOne(Opcode::kPow, pair);
    for (int64_t i = 0; i < y.type.element_count() && !testing::Test::HasFailure(); ++i) {
      const T base = pair[0].At<T>(i);
      const T exponent = pair[1].At<T>(i);
      ExpectWithinUlps(y.At<T>(i), std::pow(double{base}, double{exponent}), 1,
                       testing::Message() << base << " to the " << exponent);
    }
  }
}

using ElementwiseTest = EveryBackEndTest;
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(ElementwiseTest);

TEST_P(ElementwiseTest, F32TranscendentalsAreWithinAFewUlp) {
  CheckTranscendentals<float>(DType::kF32);
}
TEST_P(ElementwiseTest, F64TranscendentalsAreWithinAFewUlp) {
  CheckTranscendentals<double>(DType::kF64);
}

TEST_P(ElementwiseTest, LogOfAnF64DenormalIsExactOnAGpuAndThatOfZeroElsewhere) {
  const std::vector<double> values = {5e-324, 1e-320, 1e-310, 2e-308};
  const HostTensor y =
      RunOne(Opcode::kLog, {HostTensor::FromValues<double>({DType::kF64, {4}}, values).value()});
  for (size_t i = 0; i < values.size(); ++i) {
    ExpectWithinUlps(y.At<double>(i), GetParam() == BackEnd::kGpu ? logl(values[i]) : -kInfinity, 2,
                     testing::Message() << values[i]);
  }
}

TEST_P(ElementwiseTest, ExactPrimitivesAgreeOnEdgeValues) {
  for (DType dtype : DTypesIn(kMachineTypes)) {
    SCOPED_TRACE(Name(dtype));
    const std::vector<HostTensor> inputs = EdgePairs(dtype);
    Program program{.inputs = {inputs[0].type, inputs[1].type}};
    for (auto opcode = Opcode::kNeg; opcode <= Opcode::kLe;
         opcode = static_cast<Opcode>(static_cast<int>(opcode) + 1)) {
      const bool is_approximate = (opcode >= Opcode::kExp && opcode <= Opcode::kCos) ||
                                  (opcode == Opcode::kPow && IsFloat(dtype));
      if (is_approximate || !InfoOf(opcode).dtypes.Contains(dtype)) continue;
      const TensorType type{IsComparison(opcode) ? DType::kBool : dtype, inputs[0].type.shape};
      program.results.push_back(
          Append(program, {opcode, type},
                 InfoOf(opcode).operand_count == 1 ? std::vector{0} : std::vector{0, 1}));
    }
    ExpectTiersAgree(program, inputs);
  }
}

TEST_P(ElementwiseTest, EveryConversionAgreesOnEdgeValues) {
  for (DType from : DTypesIn(kMachineTypes)) {
    SCOPED_TRACE(Name(from));
    const HostTensor input = EdgePairs(from)[1];
    Program program{.inputs = {input.type}};
    for (DType to : DTypesIn(kMachineTypes))
      program.results.push_back(Append(program, {Opcode::kConvert, {to, input.type.shape}}, {0}));
    ExpectTiersAgree(program, {input});
  }
}

TEST_P(ElementwiseTest, NarrowingTailWritesOnlyItsOwnBytes) {
  std::mt19937 random(static_cast<int>(GetParam()));
  for (int64_t size : {1, 9, 17, 33}) {
    Program program{.inputs = {{DType::kI64, {size}}}};
    program.results = {Append(program, {Opcode::kConvert, {DType::kI8, {size}}}, {0})};
    ExpectTiersAgree(program, SmallIntegerInputs(program, random));
  }
}

}  // namespace
}  // namespace keen
