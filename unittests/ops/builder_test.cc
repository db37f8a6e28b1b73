#include "gtest/gtest.h"
#include "tensorflow/c/tf_tstring.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

class BuilderTest : public testing::Test {
 protected:
  Value Input(const TensorType& type, const std::vector<double>& numbers = {}) {
    operands_.push_back(MakeTensor(type, numbers));
    return builder_.Operand(operands_.size() - 1, type);
  }
  HostTensor Compute(Value result) { return Evaluate(builder_.Finish({result}), operands_)[0]; }
  std::vector<double> Numbers(Value result) { return NumbersOf(Compute(result)); }
  std::string Steps(Value result) { return Mnemonics(builder_.Finish({result}).program); }

  static absl::Status Rejection(const std::function<void()>& build) {
    try {
      build();
    } catch (const Failure& failure) {
      return failure.status;
    }
    return absl::OkStatus();
  }

  Builder builder_;
  std::vector<HostTensor> operands_;
};

TEST_F(BuilderTest, OperatorsBroadcastAndTakeNumbers) {
  const Value column = Input({kI32, {2, 1}}, {10, 20});
  const Value row = Input({kI32, {3}}, {1, 2, 3});
  EXPECT_THAT(Numbers(column + 2 * row), ElementsAre(12, 14, 16, 22, 24, 26));
  EXPECT_THAT(Numbers(Select(row >= 2, column, 0)), ElementsAre(0, 10, 10, 0, 20, 20));
}

TEST_F(BuilderTest, InputsMadeAfterInstructionsAreNumberedFirst) {
  const Value negated = -Input({kF32, {}}, {3});
  const Value result = negated * builder_.Literal(kF32, 2);
  const Expansion expansion = builder_.Finish({result});
  EXPECT_THAT(expansion.program.instructions[1].operands, ElementsAre(2, 1));
  EXPECT_EQ(expansion.inputs[1].kind, Source::kLiteral);
  EXPECT_THAT(Numbers(result), ElementsAre(-6));
}

TEST_F(BuilderTest, DeadWorkAndUnusedInputsAreDropped) {
  Exp(Input({kF32, {2}}) * builder_.Literal(kF32, 2));
  const Expansion expansion = builder_.Finish({Log(Input({kF32, {2}}))});
  EXPECT_EQ(Mnemonics(expansion.program), "log");
  ASSERT_EQ(expansion.inputs.size(), 1);
  EXPECT_EQ(expansion.inputs[0].index, 1);
  EXPECT_THAT(expansion.literals, IsEmpty());
}

TEST_F(BuilderTest, ResultsWithTheSameBytesShareOneComputedValue) {
  const Value y = Exp(Input({kF32, {2, 3}}));
  const Expansion expansion = builder_.Finish({Reshape(y, {6}), y});
  EXPECT_EQ(Mnemonics(expansion.program), "exp");
  EXPECT_EQ(expansion.program.results.size(), 1);
  EXPECT_EQ(expansion.results[0].type, (TensorType{kF32, {6}}));
  EXPECT_EQ(expansion.results[1].source.index, 0);
}

TEST_F(BuilderTest, MovesThatKeepTheOrderAliasTheirOperand) {
  const Value x = Input({kF32, {1, 3}});
  const Value nothing = Input({kF32, {0, 3}});
  const Expansion expansion =
      builder_.Finish({Transpose(x, {1, 0}), Broadcast(x, {1, 1, 3}), Sum(x, 0), Convert(x, kF32),
                       DynamicSlice(x, {0, 0}, {1, 3}), Concatenate({nothing, x}, 0), Stack({x}, 1),
                       Pad(x, builder_.Constant({kF32, {}}, 0), {0, 0}, {0, 0})});
  EXPECT_EQ(expansion.program.value_count(), 0);
  for (const auto& result : expansion.results) EXPECT_EQ(result.source.kind, Source::kOperand);
}

TEST_F(BuilderTest, EmptyTensorsNeverReachTheProgram) {
  const Value x = Input({kF32, {2, 0}});
  EXPECT_EQ(builder_.Finish({Exp(x)}).results[0].source.kind, Source::kLiteral);
  EXPECT_EQ(Steps(MatMul(x, TransposeMatrices(x))), "constant");
  EXPECT_EQ(Steps(Max(Exp(x), 1)), "constant");
  EXPECT_THAT(Numbers(Max(x, 1)), ElementsAre(-INFINITY, -INFINITY));
  EXPECT_THAT(Numbers(Prod(x, 1)), ElementsAre(1, 1));
  EXPECT_THAT(Numbers(Pad(x, Input({kF32, {}}, {7}), {0, 1}, {0, 0})), ElementsAre(7, 7));
}

TEST_F(BuilderTest, ReductionsTakeAxesInAnyOrder) {
  const Value x = Input({kI32, {2, 2, 2}}, {1, 2, 3, 4, 5, 6, 7, 8});
  const Value sums = Sum(x, Dims{-1, 0}, kKeepDims);
  EXPECT_THAT(sums.shape(), ElementsAre(1, 2, 1));
  EXPECT_THAT(Numbers(sums), ElementsAre(14, 22));
}

TEST_F(BuilderTest, MeanOfIntegersDoesNotWrap) {
  EXPECT_THAT(Numbers(Mean(Input({kI8, {3}}, {-100, -100, -102}), 0)), ElementsAre(-100));
}

TEST_F(BuilderTest, BatchTimesOneMatrixIsOneTallMatmul) {
  const Program program =
      builder_.Finish({MatMul(Input({kF32, {5, 2, 3}}), Input({kF32, {3, 4}}))}).program;
  EXPECT_EQ(Mnemonics(program), "reshape dot");
  EXPECT_THAT(program.instructions.back().type.shape, ElementsAre(10, 4));
}

TEST_F(BuilderTest, StringsAreSelectedByMovingThem) {
  const HostTensor word = Unwrap(HostTensor::Allocate({kString, {}}));
  TF_TString_Copy(word.data<TF_TString>(), "keen", 4);
  const HostTensor chosen = Compute(Select(Input({kBool, {2}}, {0, 1}), builder_.Literal(word), 0));
  EXPECT_EQ(TF_TString_GetSize(chosen.data<TF_TString>()), 0);
  EXPECT_EQ(TF_TString_GetSize(chosen.data<TF_TString>() + 1), 4);
}

TEST_F(BuilderTest, RejectionsGiveTheValues) {
  const Value x = Input({kF32, {2, 3}});
  EXPECT_THAT(Rejection([&] { return x > Input({kF32, {4}}); }),
              IsInvalid("shapes [2,3] and [4] do not broadcast"));
  EXPECT_THAT(Rejection([&] { Sum(x, 2); }),
              IsInvalid("axis 2 is out of range for rank 2; expected -2 to 1"));
  EXPECT_THAT(Rejection([&] { Sum(x, Dims{1, -1}); }), IsInvalid("axes [1,-1] name an axis twice"));
  EXPECT_THAT(Rejection([&] { Exp(Input({kI32, {}})); }),
              IsInvalid(HasSubstr("exp: is not defined for i32")));
}

}  // namespace
}  // namespace keen::ops
