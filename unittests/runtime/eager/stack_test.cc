#include "unittests/c_api/support/loan.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

class Stack : public testing::Test {
 protected:
  Handle New(int max_size = -1, TF_DataType dtype = TF_FLOAT) const {
    return Op(context, "StackV2", {Scalar(max_size)}).Type("elem_type", dtype).Run();
  }
  Op Push(const Handle& stack, const Handle& value) const {
    return {context, "StackPushV2", {stack, value}};
  }
  Op Pop(const Handle& stack, TF_DataType dtype = TF_FLOAT) const {
    return Op(context, "StackPopV2", {stack}).Type("elem_type", dtype);
  }

  const Context context;
  const Handle one = Scalar(1.0F);
};

TEST_F(Stack, GivesBackWhatWasPushedLastWithoutComputingIt) {
  const Handle stack = New();
  Loan loan(2, 5);
  const Counters counters;
  Push(stack, loan.AsHandle(context, ExpectOk())).Run();
  loan.Fill(0);
  const Handle pushed = Push(stack, context.Run("Neg", {one})).Run();
  const Handle popped = Pop(stack).Run();
  EXPECT_EQ(counters.flushes(), 0);
  EXPECT_THAT(pushed.values(), ElementsAre(-1));
  EXPECT_THAT(popped.values(), ElementsAre(-1));
  EXPECT_THAT(Pop(stack).Run().values(), ElementsAre(5, 5));
}

TEST_F(Stack, RefusesMisuse) {
  const Handle stack = New(1);
  EXPECT_THAT(Pop(stack).Try(), IsInvalid());
  EXPECT_THAT(Push(stack, Scalar(1)).Try(), IsInvalid());
  Push(stack, one).Run();
  EXPECT_THAT(Push(stack, one).Try(), IsInvalid());
  EXPECT_THAT(Pop(stack, TF_INT32).Try(), IsInvalid());
  EXPECT_THAT(Pop(Variable(context).handle()).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "StackV2", {Vector<int>({1})}).Type("elem_type", TF_FLOAT).Try(),
              IsInvalid());
  EXPECT_THAT(context.Try("StackCloseV2", {stack}), IsOk());
  EXPECT_THAT(Pop(stack).Try(), AllOf(IsInvalid(), Says("closed")));
}

TEST_F(Stack, EndsWithTheOutermostStep) {
  const Handle stack = New();
  TFE_ContextEndStep(context);  // of no step
  TFE_ContextStartStep(context);
  TFE_ContextStartStep(context);
  const Counters counters;
  Push(stack, Repeat(1.0F, kLarge)).Run();
  TFE_ContextEndStep(context);
  EXPECT_THAT(Push(stack, one).Try(), IsOk());
  TFE_ContextEndStep(context);
  EXPECT_LE(counters.live_bytes(), 0);
  EXPECT_THAT(Pop(stack).Try(), HasCode(TF_NOT_FOUND));
  EXPECT_THAT(context.Try("StackCloseV2", {stack}), HasCode(TF_NOT_FOUND));
  EXPECT_THAT(Push(New(), one).Try(), IsOk());
}

TEST_F(Stack, AChainOfThemIsFreedWithoutRecursion) {
  Handle stack = New(-1, TF_RESOURCE);
  for (int i = 0; i < 50000; ++i) {
    const Handle outer = New(-1, TF_RESOURCE);
    Push(outer, stack).Run();
    stack = outer;
  }
  EXPECT_THAT(Pop(Pop(stack, TF_RESOURCE).Run(), TF_RESOURCE).Try(), IsOk());
}

}  // namespace
}  // namespace keen::test
