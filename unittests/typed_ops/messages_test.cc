// What the library says about common mistakes.
#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

auto Says(const std::string& message) {
  return testing::ThrowsMessage<Error>(testing::StrEq(message));
}

class MessagesTest : public testing::Test {
 protected:
  const Tensor x = Full({2, 3}, 1);
  const Tensor doubles = Cast(x, TF_DOUBLE);
  const Tensor ints = Cast(x, TF_INT32);
};

TEST_F(MessagesTest, NameTheInputThatIsNull) {
  const std::string is_null =
      " is null; a tape gives null for a source that the target does not depend on";
  EXPECT_THAT([&] { Op("MatMul").Input(x).Input({}); }, Says("MatMul: input 1 (b)" + is_null));
  EXPECT_THAT([&] { Op("Neg").Input(x).Input({}); }, Says("Neg: input 1" + is_null));
  EXPECT_THAT([&] { Op("AddN").InputList({x, x, {}}); }, Says("AddN: input 2" + is_null));
}

TEST_F(MessagesTest, NameBothInputsWhoseDTypesDiffer) {
  EXPECT_THAT([&] { Op("Mul", {x, doubles}).Result(); },
              Says("Mul: input 1 (y) is f64; expected f32 like input 0 (x), so cast one of them"));
  EXPECT_THAT([&] { Op("AddN").InputList({ints, ints, Cast(x, TF_INT64)}).Result(); },
              Says("AddN: input 2 (inputs) is i64; expected i32 like input 0 (inputs), so cast one "
                   "of them"));
  EXPECT_THAT([&] { Op("LogicalNot", {x}).Result(); },
              Says("LogicalNot: input 0 (x) is f32; expected bool"));
}

TEST_F(MessagesTest, NameTheInputAndNotItsTypeAttribute) {
  EXPECT_THAT([&] { Op("Softmax", {ints}).Result(); },
              Says("Softmax: input 0 (logits) is i32; expected one of f16, bf16, f32, f64"));
  EXPECT_THAT([&] { Op("Sum", {x, x}).Result(); },
              Says("Sum: input 1 (reduction_indices) is f32; expected one of i32, i64"));
  EXPECT_THAT([&] { Op("RealDiv", {ints, ints}).Result(); },
              Says("RealDiv: input 0 (x) is i32, for which there is no kernel; expected one of "
                   "f16, bf16, f32, f64, c64, c128"));
}

TEST_F(MessagesTest, ShowANumberOnlyForWhatIsNoDType) {
  // Through the message, since most numbers are not values of the enum.
  const auto cast = [&](char dtype) {
    return [this, dtype] {
      Op op("Cast", {x});
      const std::string value = {'\x30', dtype};  // an AttrValue whose `type` is set
      Checked(TFE_OpSetAttrValueProto, op.get(), "DstT", value.data(), value.size());
      op.Result();
    };
  };
  EXPECT_THAT(cast(0), Says("Cast: attribute DstT is no dtype (unset, or that of a null tensor)"));
  EXPECT_THAT(cast(77), Says("Cast: attribute DstT is 77 (not a dtype)"));
  EXPECT_THAT(cast(101), Says("Cast: attribute DstT is f32_ref"));
  EXPECT_THAT(cast(TF_INT4), testing::ThrowsMessage<Error>(HasSubstr("i4")));
}

TEST_F(MessagesTest, SayHowToGiveAList) {
  EXPECT_THAT(
      [&] { Op("AddN", {x, x}).Result(); },
      Says("AddN: attribute N is not set and has no default; add the input inputs as a list"));
}

TEST_F(MessagesTest, RelateAxesToTheTensor) {
  EXPECT_THAT([&] { Op("Sum", {x, Tensor(2)}).Result(); },
              Says("Sum: axis 2 is out of range for rank 2; expected -2 to 1"));
  EXPECT_THAT([&] { Op("Sum", {Tensor(1.f), Tensor(0)}).Result(); },
              Says("Sum: a scalar has no axis 0"));
  EXPECT_THAT([&] { Op("Transpose", {x, IntList({0})}).Result(); },
              Says("Transpose: [0] is not a permutation of the axes of [2,3]"));
  EXPECT_THAT([&] { Op("Slice", {x, IntList({0}), IntList({1})}).Result(); },
              Says("Slice: begin is [0] and size is [1]; expected each to have a number for every "
                   "axis of [2,3]"));
}

TEST_F(MessagesTest, CompareTheChannelsOfAConvolution) {
  EXPECT_THAT([] { Conv2D(Full({1, 4, 4, 1}, 1), Full({1, 1, 3, 4}, 1)); },
              Fails(TF_INVALID_ARGUMENT, "channel count is 1, but the filter [1,1,3,4] takes 3"));
}

TEST_F(MessagesTest, SayWhatAVariableHolds) {
  EXPECT_THAT([&] { Op("AssignVariableOp", {Variable(x).resource(), doubles}).Run(); },
              Fails(TF_INVALID_ARGUMENT, "holds f32, and was used with f64"));
}

}  // namespace
}  // namespace keen
