// The memory of a run follows the size of its tensors, and not the number of its steps.
#include "lib/formats/protos/config.pb.h"
#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

class SessionMemory : public Sessions {
 protected:
  static constexpr int kElements = 1 << 18;
  static constexpr int64_t kBytes = kElements * sizeof(float);

  // "filled" is kElements twos.
  static Def Filled() {
    return Def("")
        .Const("size", TF_INT32, {kElements}, {1})
        .Const("value", TF_FLOAT, {2})
        .Node("f", "Placeholder", {}, {{"dtype", TF_FLOAT}})
        .Node("filled", "Fill", {"size", "value"});
  }
};
INSTANTIATE_TEST_SUITE_P(, SessionMemory, testing::Values("never", "always"),
                         [](const auto& test) { return test.param; });

TEST_P(SessionMemory, WhatDependsOnNoFeedKeepsOnlyItsResult) {
  constexpr int kSteps = 2500;  // more than one trace holds
  Def nodes = Filled().Node("step0", "Square", {"filled"});
  for (int step = 0; step < kSteps; ++step)
    nodes.Node("step" + std::to_string(step + 1), "Neg", {"step" + std::to_string(step)});
  Import(nodes.Node("out", "Mul", {"step" + std::to_string(kSteps), "f"}));
  const auto runs = [&] {
    for (int i = 0; i < 3; ++i) EXPECT_THAT(Run({{"f", Float(i)}}, {"out"}), ElementsAre(4 * i));
  };
  EXPECT_LT(PeakBytesOf(runs), 16 * kBytes);
}

TEST_P(SessionMemory, FoldingDoesNotKeepAValueForEachStep) {
  constexpr int kSteps = 100;
  Def nodes = Filled().Node("fixed0", "Square", {"filled"}).Node("sum0", "Mul", {"fixed0", "f"});
  for (int step = 1; step <= kSteps; ++step) {
    const std::string before = std::to_string(step - 1);
    const std::string now = std::to_string(step);
    nodes.Node("fixed" + now, "Neg", {"fixed" + before})
        .Node("sum" + now, "AddV2", {"sum" + before, "fixed" + now});
  }
  Import(nodes);
  const Counters counters;
  for (int i = 0; i < 3; ++i)
    EXPECT_THAT(Run({{"f", Float(i)}}, {"sum" + std::to_string(kSteps)}), ElementsAre(4 * i));
  EXPECT_LT(counters.live_bytes(), kSteps / 2 * kBytes);
}

TEST_P(SessionMemory, TheConfigBoundsWhatIsFolded) {
  Import(Filled().Node("fixed", "Square", {"filled"}).Node("out", "Mul", {"fixed", "f"}));
  for (const int64_t bound : {2 * kBytes, kBytes / 2}) {
    proto::ConfigProto config;
    config.mutable_graph_options()->mutable_optimizer_options()->set_max_folded_constant_in_bytes(
        bound);
    const std::string bytes = config.SerializeAsString();
    TF_SetConfig(options, bytes.data(), bytes.size(), ExpectOk());
    TF_DeleteSession(session, ExpectOk());
    session = TF_NewSession(graph, options, ExpectOk());
    const Counters counters;
    for (int i = 0; i < 3; ++i) EXPECT_THAT(Run({{"f", Float(i)}}, {"out"}), ElementsAre(4 * i));
    EXPECT_EQ(counters.live_bytes() >= kBytes, bound > kBytes);
  }
}

TEST_P(SessionMemory, ASparseUpdateAfterALookupDoesNotCopyTheTable) {
  Attr shape;
  shape.value.mutable_shape()->add_dim()->set_size(kElements);
  Import(Filled()
             .Node("i", "Placeholder", {}, {{"dtype", TF_INT32}})
             .Node("table", "VariableV2", {}, {{"dtype", TF_FLOAT}, {"shape", shape}})
             .Node("start", "Assign", {"table", "filled"})
             .Node("row", "Gather", {"table", "i"}, {{"Tparams", TF_FLOAT}, {"Tindices", TF_INT32}})
             .Node("update", "ScatterAdd", {"table", "i", "f"},
                   {{"T", TF_FLOAT}, {"Tindices", TF_INT32}}));
  const Tensor index = Tensor::Of<int>({5}, {});
  Run({}, {}, {"start"});
  for (int i = 0; i < 3; ++i) EXPECT_THAT(Run({{"i", index}}, {"row"}), ElementsAre(2));
  const Counters counters;
  Run({{"i", index}, {"f", Float(1)}}, {}, {"update"});
  EXPECT_LT(counters.live_bytes(), kBytes / 2);
  EXPECT_THAT(Run({{"i", index}}, {"row"}), ElementsAre(3));
}

TEST(ReductionMemory, ALengthWithoutDivisorsStoresNothingLarge) {
  constexpr int64_t kPrime = 4'000'037;
  const ScopedOption tier("KEEN_JIT", "always");
  const Context context;
  std::vector<float> values(kPrime, 1);
  values[kPrime - 2] = 9;
  values[7] = 0;
  for (const TF_DataType dtype : {TF_INT8, TF_FLOAT}) {
    const Handle x = Op(context, "Cast", {Vector(values)}).Type("DstT", dtype).Run();
    TFE_ContextAsyncWait(context, ExpectOk());
    const auto reduce = [&] {
      EXPECT_THAT(context.Run("ArgMax", {x, Scalar(0)}).values<int64_t>(), ElementsAre(kPrime - 2));
      EXPECT_THAT(context.Run("ArgMin", {x, Scalar(0)}).values<int64_t>(), ElementsAre(7));
      Handle sum = Op(context, "Cast", {x}).Type("DstT", TF_INT64).Run();
      sum = context.Run("Square", {sum});
      sum = context.Run("Sum", {sum, Scalar(0)});
      EXPECT_THAT(sum.values<int64_t>(), ElementsAre(kPrime + 79));
    };
    EXPECT_LT(PeakBytesOf(reduce), kPrime / 4);
  }
}

}  // namespace
}  // namespace keen::test
