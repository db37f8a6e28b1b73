// Constants, placeholders and Assert.
#include "unittests/graph/functions/support.h"

namespace keen::test {
namespace {

using Sources = FunctionTest;
KEEN_TEST_IN_EVERY_MODE(Sources);

TEST_P(Sources, AClientCannotOverwriteAFunctionsConstant) {
  Add(Def("F")
          .Const("c", TF_FLOAT, {1, 2}, {2})
          .Node("same", "Identity", {"c:output:0"})
          .Out("c:output:0")
          .Out("same:output:0"));
  const Variable variable(context);
  for (int i = 0; i < 2; ++i) {
    Handles results = Op(context, "F").RunAll(2);
    variable.Assign(results[0]);
    results.push_back(variable.Read());
    for (const Handle& result : results) {
      EXPECT_THAT(result.values(), ElementsAre(1, 2));
      result.Resolve().data()[0] = 99;
      auto* data = static_cast<float*>(TFE_TensorHandleDevicePointer(result, ExpectOk()));
      EXPECT_EQ(data, TFE_TensorHandleDevicePointer(result, ExpectOk()));
      EXPECT_EQ(std::exchange(data[1], 99), 2);
    }
  }
}

TEST_P(Sources, ConstIsAnOpToo) {
  for (const char* name : {"Const", "HostConst"}) {
    const auto constant = [&](TF_DataType dtype) {
      Op op(context, name);
      TFE_OpSetAttrTensor(op, "value", Tensor::Of<float>({5}, {}), ExpectOk());
      return op.Type("dtype", dtype);
    };
    Op op = constant(TF_FLOAT);
    op.Run().Resolve().data()[0] = 99;
    EXPECT_THAT(op.Run().values(), ElementsAre(5));
    EXPECT_THAT(Outcome(constant(TF_INT32)), IsInvalid());
  }
  EXPECT_THAT(context.Run("_EagerConst", {Scalar(2.0F)}).values(), ElementsAre(2));
}

TEST_P(Sources, AssertShowsItsData) {
  const auto check = [&](const Handle& condition, int summarize) {
    return Outcome(
        Op(context, "Assert", {condition})
            .InputList({Scalar(0.1F), Vector<int>({1, 2, 3, 4}), Array<int>({1, 2, 3, 4}, {2, 2})})
            .Int("summarize", summarize));
  };
  EXPECT_THAT(check(Scalar<uint8_t>(1), 3), IsOk());
  EXPECT_THAT(check(Scalar<uint8_t>(0), 3),
              Fails(TF_INVALID_ARGUMENT, "assertion failed: [0.1] [1 2 3...] [[1 2][3...]...]"));
  EXPECT_THAT(check(Scalar<uint8_t>(0), -1), Fails(TF_INVALID_ARGUMENT, "[1 2 3 4] [[1 2][3 4]]"));
  EXPECT_THAT(check(Vector<uint8_t>({1, 1}), 3), Fails(TF_INVALID_ARGUMENT, "scalar"));
}

TEST_P(Sources, AssertThatHoldsLeavesItsDataPending) {
  const Counters counters;
  const Handle data = context.Run("Neg", {Scalar(1.0F)});
  Op(context, "Assert", {Scalar<uint8_t>(1)}).InputList({data}).RunAll(0);
  if (!is_async) EXPECT_EQ(counters.flushes(), 0);
  EXPECT_THAT(data.values(), ElementsAre(-1));
}

}  // namespace
}  // namespace keen::test
