#include <array>
#include <cmath>

#include "lib/ir/verifier.h"
#include "unittests/compiler/both_tiers.h"

namespace keen {
namespace {

Program Reduction(Opcode opcode, const TensorType& type, const Dims& axes) {
  Program program{.inputs = {type}};
  program.results = {
      Append(program, {opcode, {type.dtype, ReducedShape(type.shape, axes)}, axes}, {0})};
  return program;
}

using ReductionTest = EveryBackEndTest;
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(ReductionTest);

TEST_P(ReductionTest, LongAxesAreSplitWithoutLoss) {
  const std::vector<std::pair<Dims, Dims>> cases = {{{100003}, {0}},         {{131072}, {0}},
                                                    {{3, 70001}, {1}},       {{10007, 5}, {0}},
                                                    {{211, 3, 331}, {0, 2}}, {{2, 9001, 3}, {1}}};
  std::mt19937 random(cases.size());
  for (const auto& [shape, axes] : cases) {
    SCOPED_TRACE(ToString(shape));
    const Program program = Reduction(Opcode::kReduceSum, {DType::kI32, shape}, axes);
    ExpectTiersAgree(program, SmallIntegerInputs(program, random));
  }
}

// Values with several uses, some of them results, under reductions that leave different remainders.
TEST_P(ReductionTest, WhatFeedsALongAxisIsSplitWithoutLoss) {
  constexpr std::array kOpcodes = {Opcode::kAdd, Opcode::kMul, Opcode::kXor, Opcode::kMin};
  const TensorType type{DType::kI32, {10007, 7}};
  for (int seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Program program{.inputs = {type, type}};
    std::vector<ValueId> values = {0, 1};
    const auto any = [&] { return values[random() % values.size()]; };
    for (int i = 0; i < 5; ++i)
      values.push_back(Append(program, {kOpcodes[random() % 4], type}, {values.back(), any()}));
    const ValueId flat = Append(program, {Opcode::kReshape, {type.dtype, {70049}}}, {any()});
    program.results = {
        Append(program, {Opcode::kReduceSum, {type.dtype, {7}}, {0}}, {values.back()}),
        Append(program, {Opcode::kReduceMax, {type.dtype, {7}}, {0}}, {any()}),
        Append(program, {Opcode::kReduceSum, {type.dtype, {}}, {0}}, {flat})};
    if (seed % 2 == 1) program.results.push_back(any());
    ExpectTiersAgree(program, SmallIntegerInputs(program, random));
  }
}

TEST_P(ReductionTest, LongFloatSumStaysAccurate) {
  for (const Dims& shape : {Dims{3000000, 1}, Dims{1000000, 3}}) {
    const TensorType type{DType::kF32, shape};
    const HostTensor tenths =
        HostTensor::FromValues<float>(type, std::vector<float>(type.element_count(), 0.1F)).value();
    const std::vector<HostTensor> sums =
        RunCompiled(Reduction(Opcode::kReduceSum, type, {0}), {tenths});
    EXPECT_NEAR(sums.at(0).At<double>(0) / shape[0], 0.1, 2e-6) << ToString(shape);
  }
}

TEST_P(ReductionTest, MaxAndMinFindANanAnywhere) {
  constexpr int64_t kSide = 83;
  std::mt19937 random(kSide);  // NOLINT(bugprone-random-generator-seed): meant to repeat
  const HostTensor matrix = SmallIntegers({DType::kF32, {kSide, kSide}}, random);
  for (int64_t i = 0; i < kSide; ++i) matrix.data<float>()[i * kSide + i] = NAN;
  for (Opcode opcode : {Opcode::kReduceMax, Opcode::kReduceMin}) {
    for (int64_t axis : {0, 1}) {
      const HostTensor result = RunCompiled(Reduction(opcode, matrix.type, {axis}), {matrix}).at(0);
      for (int64_t i = 0; i < kSide; ++i)
        EXPECT_TRUE(std::isnan(result.At<float>(i))) << "axis " << axis << ", " << i;
    }
  }
}

TEST_P(ReductionTest, EmptyAxisGivesTheIdentity) {
  std::mt19937 random(static_cast<int>(GetParam()));
  for (Opcode opcode :
       {Opcode::kReduceSum, Opcode::kReduceProd, Opcode::kReduceMax, Opcode::kReduceMin}) {
    const Program program = Reduction(opcode, {DType::kF32, {3, 0}}, {1});
    ExpectTiersAgree(program, SmallIntegerInputs(program, random));
  }
}

}  // namespace
}  // namespace keen
