// Each random node of a graph or a function has a generator of its own.
#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

constexpr int kSeed = 42;

Attrs Seeded() { return {{"T", TF_INT32}, {"dtype", TF_FLOAT}, {"seed", kSeed}}; }

// The first values of a new generator.
std::vector<float> Stream(int count) {
  const Context context;
  std::vector<float> values(count);
  std::ranges::generate(values, [&] {
    Op draw(context, "RandomUniform", {Vector<int>({})});
    return draw.Type("dtype", TF_FLOAT).Int("seed", kSeed).Run().values().at(0);
  });
  return values;
}

// Draw(x) = x + a random number
Def Draw() {
  return Def("Draw")
      .In("x")
      .Const("shape", TF_INT32, {}, {0})
      .Node("noise", "RandomUniform", {"shape:output:0"}, Seeded())
      .Node("sum", "AddV2", {"x", "noise:output:0"})
      .Out("sum:z:0");
}

Def DrawTwice() {
  return Def("Twice")
      .In("x")
      .Node("a", "Draw", {"x"}, {})
      .Node("b", "Draw", {"x"}, {})
      .Out("a:out0:0")
      .Out("b:out0:0");
}

class NodeGenerators : public FunctionTest {
 protected:
  std::vector<float> Call(const char* function, int outputs) const {
    std::vector<float> values;
    for (const Handle& result : Op(context, function, {Scalar(0.0F)}).RunAll(outputs))
      values.push_back(result.values().at(0));
    return values;
  }

  const std::vector<float> stream = Stream(4);
};
KEEN_TEST_IN_EVERY_MODE(NodeGenerators);

TEST_P(NodeGenerators, EqualNodesDrawTheSameAndLeaveEagerOpsAlone) {
  Add(Draw().Node("twin", "RandomUniform", {"shape:output:0"}, Seeded()).Out("twin:output:0"));
  for (const float expected : stream) {
    EXPECT_THAT(Call("Draw", 2), ElementsAre(expected, expected));
    Op eager(context, "RandomUniform", {Vector<int>({})});
    EXPECT_THAT(eager.Type("dtype", TF_FLOAT).Int("seed", kSeed).Run().values(),
                ElementsAre(expected));
  }
}

TEST_P(NodeGenerators, EachCallOfAFunctionHasItsOwnAsIfItWereInlined) {
  Add({Draw(), DrawTwice()});
  for (const float expected : stream)
    EXPECT_THAT(Call("Twice", 2), ElementsAre(expected, expected));
}

TEST_P(NodeGenerators, TheCallsOfAFunctionThatIsNeverInlinedShareOne) {
  Def shared = Draw();
  (*shared.message().mutable_attr())["_noinline"].set_b(true);
  Add({shared, DrawTwice()});
  EXPECT_THAT(Call("Twice", 2), testing::UnorderedElementsAre(stream[0], stream[1]));
}

TEST_P(NodeGenerators, ALoopDrawsNewValuesInEachTurn) {
  Add({Draw(), CountingLoop()[0],
       Def("Step")
           .In("i", TF_INT32)
           .In("n", TF_INT32)
           .In("x")
           .Const("one", TF_INT32, {1})
           .Node("next", "AddV2", {"i", "one:output:0"}, {{"T", TF_INT32}})
           .Node("more", "Draw", {"x"}, {})
           .Out("next:z:0", TF_INT32)
           .Out("n", TF_INT32)
           .Out("more:out0:0")});
  const Handles state = While("Below", "Step", {Scalar(0), Scalar(3), Scalar(0.0F)}).RunAll(3);
  EXPECT_THAT(state[2].values(), ElementsAre(stream[0] + stream[1] + stream[2]));
}

using GraphGenerators = Sessions;
INSTANTIATE_TEST_SUITE_P(, GraphGenerators, testing::Values("never", "always"),
                         [](const auto& test) { return test.param; });

TEST_P(GraphGenerators, ANodeKeepsItsStreamWhateverIsFetchedWithIt) {
  Import(Def("")
             .Const("shape", TF_INT32, {}, {0})
             .Node("a", "RandomUniform", {"shape"}, Seeded())
             .Node("b", "RandomUniform", {"shape"}, Seeded()));
  const std::vector<float> stream = Stream(4);
  EXPECT_THAT(Run({}, {"a", "b"}), ElementsAre(stream[0], stream[0]));
  EXPECT_THAT(Run({}, {"a"}), ElementsAre(stream[1]));
  EXPECT_THAT(Run({}, {"b", "a"}), ElementsAre(stream[1], stream[2]));
  StartPartialRun({}, {"a"});
  EXPECT_THAT(Run({}, {"a"}), ElementsAre(stream[3]));
}

}  // namespace
}  // namespace keen::test
