#include "unittests/graph/functions/support.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

class ControlFlow : public FunctionTest {
 protected:
  ControlFlow() { Add({Unary("Negate", "Neg"), Unary("Squared", "Square")}); }

  Op If(const Handle& condition, const char* otherwise = "Negate", TF_DataType result = TF_FLOAT,
        const char* name = "If") const {
    Op op(context, name, {condition});
    op.Function("then_branch", "Squared").Function("else_branch", otherwise);
    return op.Types("Tout", {result}).InputList({Scalar(3.0F)});
  }
};
KEEN_TEST_IN_EVERY_MODE(ControlFlow);

TEST_P(ControlFlow, PartitionedCallCallsItsAttribute) {
  for (const char* name : {"PartitionedCall", "StatefulPartitionedCall"}) {
    Op op(context, name);
    op.Function("f", "Squared").Types("Tout", {TF_FLOAT}).InputList({Scalar(3.0F)});
    EXPECT_THAT(op.Run().values(), ElementsAre(9));
  }
}

TEST_P(ControlFlow, WritingToAnArgumentThatCameBackLeavesTheOriginalAlone) {
  Add({Def("Same").In("x").Out("x"), CountingLoop()[0], CountingLoop()[1]});
  const Tensor held = Tensor::Of<float>({1}, {});
  for (const Handle& x : {Handle(held), Scalar(1.0F)}) {
    *context.Run("Same", {x}).Resolve().data() = 2;
    *While("Below", "Step", {Scalar(0), Scalar(0), x}).RunAll(3)[2].Resolve().data() = 3;
    EXPECT_THAT(x.values(), ElementsAre(1));
  }
}

TEST_P(ControlFlow, IfTakesAnyTensorAsItsCondition) {
  for (const Handle& yes : {Scalar<uint8_t>(1), Scalar(-2), Scalar(0.5F), Vector<float>({0})})
    EXPECT_THAT(If(yes).Run().values(), ElementsAre(9));
  for (const Handle& no : {Scalar<uint8_t>(0), Scalar(0), Scalar(-0.0F), Vector<float>({})})
    EXPECT_THAT(If(no, "Negate", TF_FLOAT, "StatelessIf").Run().values(), ElementsAre(-3));
}

TEST_P(ControlFlow, BranchesMustExistAndFit) {
  EXPECT_THAT(Outcome(If(Scalar(1), "Absent")), Fails(TF_NOT_FOUND, "Absent"));
  EXPECT_THAT(Outcome(If(Scalar(1), "Negate", TF_INT32)), HasCode(TF_INTERNAL));
}

TEST_P(ControlFlow, CaseTakesTheLastBranchOutOfRange) {
  const Op first(context, "Squared");
  const Op last(context, "Negate");
  std::array<const TFE_Op*, 2> branches = {first, last};
  for (const char* name : {"Case", "StatelessCase"}) {
    for (int index : {-1, 0, 1, 2}) {
      Op op(context, name, {Scalar(index)});
      TFE_OpSetAttrFunctionList(op, "branches", branches.data(), 2);
      op.Types("Tout", {TF_FLOAT}).InputList({Scalar(3.0F)});
      EXPECT_THAT(op.Run().values(), ElementsAre(index == 0 ? 9 : -3));
    }
  }
}

TEST_P(ControlFlow, WhileTestsFirst) {
  Add(CountingLoop());
  for (const char* name : {"While", "StatelessWhile"}) {
    for (int count : {0, 1, 7}) {
      const Handles state =
          While("Below", "Step", {Scalar(0), Scalar(count), Scalar(0.5F)}, name).RunAll(3);
      EXPECT_THAT(state[0].values<int>(), ElementsAre(count));
      EXPECT_THAT(state[2].values(), ElementsAre(count + 0.5));
    }
  }
  EXPECT_THAT(Outcome(While("Step", "Step", {Scalar(0), Scalar(1), Scalar(0.0F)})), IsInvalid());
  EXPECT_THAT(Outcome(While("Below", "Below", {Scalar(0), Scalar(1), Scalar(0.0F)})), IsInvalid());
}

TEST_P(ControlFlow, ALongLoopSettlesOnAFewPlans) {
  Add(CountingLoop());
  const Counters counters;
  const Handles state = While("Below", "Step", {Scalar(0), Scalar(20000), Scalar(0.0F)}).RunAll(3);
  EXPECT_THAT(state[2].values(), ElementsAre(20000));
  EXPECT_LT(counters.new_plans(), 20);
  EXPECT_LT(counters.live_bytes(), 1000);
}

TEST_P(ControlFlow, CancellingInterruptsALoopAndRefusesCalls) {
  Add(EndlessLoop());
  const Canceller manager;
  const Counters counters;
  const std::jthread canceller([&] {
    while (counters[KEEN_COUNTER_OPS] < 1000) std::this_thread::yield();
    manager.Cancel();
  });
  for (const Op& op :
       {While("Always", "Same", {Scalar(1.0F)}), Op(context, "Negate", {Scalar(1.0F)})}) {
    TFE_OpSetCancellationManager(op, manager, ExpectOk());
    EXPECT_THAT(Outcome(op), HasCode(TF_CANCELLED));
  }
  EXPECT_THAT(Outcome("Negate", {Scalar(1.0F)}), IsOk());
}

}  // namespace
}  // namespace keen::test
