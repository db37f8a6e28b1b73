// A session's later runs reuse the work of its first. That must never show in their results.
#include "unittests/graph/functions/session_fixture.h"

namespace keen::test {
namespace {

class LaterRuns : public Sessions {
 protected:
  static constexpr int kRuns = 4;

  // A float and an integer to feed, a constant, and a variable with ops that start and change it.
  static Def Sources() {
    const Attrs floats = {{"dtype", TF_FLOAT}};
    return Def("")
        .Node("f", "Placeholder", {}, floats)
        .Node("i", "Placeholder", {}, {{"dtype", TF_INT32}})
        .Const("c", TF_FLOAT, {2})
        .Node("w", "VariableV2", {}, {{"dtype", TF_FLOAT}, {"shape", ScalarShape()}})
        .Node("start", "Assign", {"w", "c"})
        .Node("add", "AssignAdd", {"w", "f"});
  }
  static Attr ScalarShape() {
    Attr shape;
    shape.value.mutable_shape();
    return shape;
  }
  static Tensor Integer(int value) { return Tensor::Of<int>({value}, {}); }
};
INSTANTIATE_TEST_SUITE_P(, LaterRuns, testing::Values("never", "always"),
                         [](const auto& test) { return test.param; });

TEST_P(LaterRuns, ComputeOnceWhatDependsOnNoFeed) {
  Import(Sources()
             .Node("power", "Exp", {"w"})
             .Node("out", "Mul", {"power", "f"})
             .Node("fixed", "Neg", {"power"}));
  Run({}, {}, {"start"});
  EXPECT_THAT(Run({}, {"fixed"}), ElementsAre(testing::FloatEq(-std::exp(2.0F))));
  const Counters counters;
  EXPECT_THAT(Run({}, {"fixed"}), ElementsAre(testing::FloatEq(-std::exp(2.0F))));
  EXPECT_EQ(counters.flushes(), 0);
  for (int i = 0; i < kRuns; ++i)
    EXPECT_THAT(Run({{"f", Float(i)}}, {"out"}), ElementsAre(testing::FloatEq(i * std::exp(2.0F))));
}

TEST_P(LaterRuns, SeeEveryChangeOfAVariable) {
  Import(Sources().Node("square", "Square", {"w"}).Node("out", "AddV2", {"square", "f"}));
  Run({}, {}, {"start"});
  for (int value = 2; value < 20; ++value) {
    for (int i = 0; i < 1 + value % 3; ++i)
      EXPECT_THAT(Run({{"f", Float(i)}}, {"out"}), ElementsAre(value * value + i));
    Run({{"f", Float(1)}}, {}, {"add"});
  }
}

TEST_P(LaterRuns, FollowAShapeThatIsFed) {
  Import(Sources()
             .Const("zero", TF_INT32, {0})
             .Const("one", TF_INT32, {1})
             .Node("range", "Range", {"zero", "i", "one"}, {{"Tidx", TF_INT32}}));
  for (const int n : {2, 2, 3, 2, 0, 5})
    EXPECT_EQ(Try({{"i", Integer(n)}}, {"range"}).values.at(0).values<int>().size(), n);
}

TEST_P(LaterRuns, TakeTheBranchThatTheFeedChooses) {
  Import(Sources()
             .Node("is_big", "Greater", {"f", "c"})
             .Node("if", "If", {"is_big", "f"},
                   {{"Tcond", TF_BOOL},
                    {"Tin", DTypes{TF_FLOAT}},
                    {"Tout", DTypes{TF_FLOAT}},
                    {"then_branch", Attr::Function("Then")},
                    {"else_branch", Attr::Function("Else")}}),
         {Unary("Then", "Square"), Unary("Else", "Neg")});
  for (const float x : {3, 4, 1, 5, 0, 1, 6})
    EXPECT_THAT(Run({{"f", Float(x)}}, {"if"}), ElementsAre(x > 2 ? x * x : -x));
}

TEST_P(LaterRuns, CheckTheirFeeds) {
  Import(
      Sources()
          .Const("table", TF_FLOAT, {5, 6}, {2})
          .Node("item", "Gather", {"table", "i"}, {{"Tparams", TF_FLOAT}, {"Tindices", TF_INT32}}));
  for (int i = 0; i < kRuns; ++i) {
    EXPECT_THAT(Run({{"i", Integer(i % 2)}}, {"item"}), ElementsAre(5 + i % 2));
    EXPECT_THAT(Try({{"i", Integer(2)}}, {"item"}).status, IsInvalid());
  }
}

TEST_P(LaterRuns, DrawNewRandomNumbers) {
  Import(Sources()
             .Const("shape", TF_INT32, {1}, {1})
             .Node("noise", "RandomUniform", {"shape"},
                   {{"T", TF_INT32}, {"dtype", TF_FLOAT}, {"seed", 1}}));
  std::set<float> seen;
  for (int i = 0; i < kRuns; ++i) seen.insert(Run({}, {"noise"}).at(0));
  EXPECT_EQ(seen.size(), kRuns);
}

TEST_P(LaterRuns, KeepTheirConstantsFromTheClient) {
  Import(Sources().Node("four", "Square", {"c"}));
  for (int i = 0; i < kRuns; ++i) {
    const Tensor result = Try({}, {"four"}).values.at(0);
    EXPECT_EQ(std::exchange(*result.data(), -1), 4);
  }
}

}  // namespace
}  // namespace keen::test
