#include "gtest/gtest.h"
#include "tensorflow/c/tf_tstring.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

HostTensor Scatter(const HostTensor& base, const Dims& indices, const HostTensor& updates,
                   Combiner combiner) {
  Builder builder;
  const Value result = ScatterAlongAxis(builder.Operand(0, base.type),
                                        builder.Literal({kI64, {std::ssize(indices)}}, indices),
                                        builder.Operand(1, updates.type), 0, combiner);
  return Evaluate(builder.Finish({result}), {base, updates})[0];
}

TEST(ScatterTest, CombinesInOrderAndDropsWildIndices) {
  const auto with = [](Combiner combiner) {
    return NumbersOf(Scatter(MakeTensor({kI8, {3}}, {4, 5, 6}), {2, -1, 0, 2, 3, INT64_MIN},
                             MakeTensor({kI8, {6}}, {7, 9, 1, 2, 9, 9}), combiner));
  };
  EXPECT_THAT(with(Combiner::kReplace), ElementsAre(1, 5, 2));
  EXPECT_THAT(with(Combiner::kAdd), ElementsAre(5, 5, 15));
  EXPECT_THAT(with(Combiner::kMul), ElementsAre(4, 5, 84));
  EXPECT_THAT(with(Combiner::kMax), ElementsAre(4, 5, 7));
  EXPECT_THAT(with(Combiner::kMin), ElementsAre(1, 5, 2));
}

TEST(ScatterTest, NoUpdatesLeaveTheBase) {
  EXPECT_THAT(NumbersOf(Scatter(MakeTensor({kF32, {2}}, {4, 5}), {}, MakeTensor({kF32, {0}}, {}),
                                Combiner::kMul)),
              ElementsAre(4, 5));
}

TEST(ScatterTest, Complex) {
  const auto with = [](Combiner combiner) {
    return NumbersOf(Scatter(MakeTensor({kC128, {2}}, {1, 2, 3, 4}), {0, 0},
                             MakeTensor({kC128, {2}}, {0, 1, 2, -1}), combiner));
  };
  EXPECT_THAT(with(Combiner::kReplace), ElementsAre(2, -1, 3, 4));
  EXPECT_THAT(with(Combiner::kAdd), ElementsAre(3, 2, 3, 4));
  EXPECT_THAT(with(Combiner::kMul), testing::Pointwise(testing::DoubleNear(1e-14), {-3, 4, 3, 4}));
  EXPECT_THROW(with(Combiner::kMax), Failure);
}

TEST(ScatterTest, ReplacesStrings) {
  const std::string text(100, 'x');
  const HostTensor update = Unwrap(HostTensor::Allocate({kString, {}}));
  TF_TString_Copy(update.data<TF_TString>(), text.data(), text.size());
  const HostTensor result =
      Scatter(Unwrap(HostTensor::Allocate({kString, {2}})), {1, 1}, update, Combiner::kReplace);
  const TF_TString* cells = result.data<TF_TString>();
  EXPECT_EQ(TF_TString_GetSize(cells), 0);
  EXPECT_EQ(std::string(TF_TString_GetDataPointer(cells + 1), TF_TString_GetSize(cells + 1)), text);
}

}  // namespace
}  // namespace keen::ops
