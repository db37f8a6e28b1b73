// What a call of a function does.
#include "unittests/graph/functions/support.h"

namespace keen::test {
namespace {

using Bodies = FunctionTest;
KEEN_TEST_IN_EVERY_MODE(Bodies);

const Attrs& FloatVariable() {
  static const Attrs attrs = {{"dtype", TF_FLOAT}};
  return attrs;
}

TEST_P(Bodies, NodesMayComeInAnyOrder) {
  Add(Def("F")
          .In("a")
          .In("b")
          .Node("product", "Mul", {"halves:output:1", "sum:z:0", "^first"})
          .Node("sum", "AddV2", {"halves:output:0", "b"})
          .Node("first", "NoOp", {})
          .Node("halves", "Unpack", {"a"}, {{"T", TF_FLOAT}, {"num", 2}})
          .Out("product:z:0")
          .Out("b")
          .Out("product:z:0"));
  const Handles results = Op(context, "F", {Vector<float>({2, 3}), Scalar(5.0F)}).RunAll(3);
  EXPECT_THAT(results[0].values(), ElementsAre(21));
  EXPECT_THAT(results[1].values(), ElementsAre(5));
  EXPECT_THAT(results[2].values(), ElementsAre(21));
}

TEST_P(Bodies, ArgumentsAreCheckedAtOnce) {
  Add(Unary("F", "Neg"));
  EXPECT_THAT(context.Try("F", {Scalar(1)}), IsInvalid());
  EXPECT_THAT(context.Try("F", {}), IsInvalid());
  EXPECT_THAT(context.Try("F", {Scalar(1.0F), Scalar(1.0F)}), IsInvalid());
}

TEST_P(Bodies, AreCheckedAtTheFirstCall) {
  const auto f = [] { return Def("F").In("x"); };
  const std::vector<std::tuple<Def, TF_Code, const char*>> cases = {
      {f().Node("a", "Neg", {"b:y:0"}).Node("b", "Neg", {"a:y:0"}).Out("x"), TF_INVALID_ARGUMENT,
       "cycle"},
      {f().Node("a", "Neg", {"x", "^a"}).Out("a:y:0"), TF_INVALID_ARGUMENT, "cycle"},
      {f().Node("a", "Neg", {"ghost:y:0"}).Out("a:y:0"), TF_INVALID_ARGUMENT, "ghost"},
      {f().Node("a", "Neg", {"x", "^ghost"}).Out("a:y:0"), TF_INVALID_ARGUMENT, "ghost"},
      {f().Node("a", "Neg", {"x"}).Out("a:y:1"), TF_INVALID_ARGUMENT, "a:y:1"},
      {f().Node("a", "Neg", {"x"}).Out("a:w:0"), TF_INVALID_ARGUMENT, "\"w\""},
      {f().Node("short", "AddV2", {"x"}).Out("x"), TF_INVALID_ARGUMENT, "short"},
      {f().Node("twin", "Neg", {"x"}).Node("twin", "Neg", {"x"}).Out("x"), TF_INVALID_ARGUMENT,
       "twin"},
      {f().Out("x", TF_INT32), TF_INVALID_ARGUMENT, "i32"},
      {f().Node("p", "Placeholder", {}, FloatVariable()).Out("p:output:0"), TF_INVALID_ARGUMENT,
       "fed"},
      {f().Node("a", "Neg", {"x"}, {{"T", Attr::Placeholder("U")}}).Out("x"), TF_INVALID_ARGUMENT,
       "\"U\""},
      {f().Node("a", "Nonesuch", {"x"}).Out("x"), TF_NOT_FOUND, "Nonesuch"},
      {f().Node("bare", "Neg", {"x"}, {}).Out("bare:y:0"), TF_NOT_FOUND, "bare"},
  };
  for (const auto& [def, code, text] : cases) {
    Add(def);
    EXPECT_THAT(Outcome("F", {Scalar(1.0F)}), Fails(code, text));
    Remove("F");
  }
}

TEST_P(Bodies, AttributesReplacePlaceholdersAndAreNotInferred) {
  const Attrs same = {{"T", Attr::Placeholder("T")}};
  Add(Def("Inner").In("x").Node("n", "Square", {"x"}, same).Out("n:y:0").Generic());
  Add(Def("Outer").In("x").Node("n", "Inner", {"x"}, same).Out("n:out0:0").Generic());
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT(Op(context, "Outer", {Scalar(3)}).Type("T", TF_INT32).Run().values<int>(),
                ElementsAre(9));
    EXPECT_THAT(Op(context, "Outer", {Scalar(0.5F)}).Type("T", TF_FLOAT).Run().values(),
                ElementsAre(0.25));
  }
  EXPECT_THAT(context.Try("Outer", {Scalar(3)}), HasCode(TF_NOT_FOUND));

  Add(Def("Nested")
          .In("x")
          .Node("n", "PartitionedCall", {"x"},
                {{"Tin", DTypes{TF_INT32}},
                 {"Tout", DTypes{TF_INT32}},
                 {"f", Attr::Function("Inner", same)}})
          .Out("n:output:0")
          .Generic());
  EXPECT_THAT(Op(context, "Nested", {Scalar(4)}).Type("T", TF_INT32).Run().values<int>(),
              ElementsAre(16));
}

TEST_P(Bodies, StatefulNodesRunUnusedAndInOrder) {
  Add(Def("F")
          .In("v", TF_RESOURCE)
          .In("x")
          .Node("set", "AssignVariableOp", {"v", "late:y:0"}, FloatVariable())
          .Node("add", "AssignAddVariableOp", {"v", "x", "^read"}, FloatVariable())
          .Node("read", "ReadVariableOp", {"v"}, FloatVariable())
          .Node("late", "Square", {"x"})
          .Out("read:value:0"));
  const Variable variable(context);
  EXPECT_THAT(context.Run("F", {variable.handle(), Scalar(3.0F)}).values(), ElementsAre(9));
  EXPECT_THAT(variable.Read().values(), ElementsAre(12));
}

TEST_P(Bodies, AnUnusedCallRunsOnceItReachesAStatefulOp) {
  const auto f = [](const char* name) { return Def(name).In("v", TF_RESOURCE).In("x").Out("x"); };
  Add({f("Outer").Node("n", "Middle", {"v", "x"}), f("Middle").Node("n", "Inner", {"v", "x"}),
       f("Inner")});
  const Variable variable(context);
  variable.Assign(Scalar(1.0F));
  context.Run("Outer", {variable.handle(), Scalar(2.0F)});
  Remove("Inner");
  Add(f("Inner").Node("n", "AssignAddVariableOp", {"v", "x"}, FloatVariable()));
  context.Run("Outer", {variable.handle(), Scalar(3.0F)});
  EXPECT_THAT(variable.Read().values(), ElementsAre(4));
}

TEST_P(Bodies, UnusedStatelessNodesAreDroppedUnlessTheyAreControlResults) {
  Def def = Def("F").In("x").Node("misfit", "MatMul", {"x", "x"}).Out("x");
  Add(def);
  EXPECT_THAT(Outcome("F", {Scalar(1.0F)}), IsOk());
  Remove("F");
  (*def.message().mutable_control_ret())["effect"] = "misfit";
  Add(def);
  EXPECT_THAT(Outcome("F", {Scalar(1.0F)}),
              Fails(TF_INVALID_ARGUMENT, "F: node \"misfit\": MatMul"));
}

TEST_P(Bodies, NodesHaveDevicesAndResultsAreOnTheCalls) {
  Add({Unary("Near", "Neg").On("/device:CPU:1"), Unary("Far", "Neg").On("/device:CPU:7")});
  EXPECT_EQ(context.Run("Near", {Scalar(1.0F)}).device(), Cpu(0));
  EXPECT_EQ(Op(context, "Near", {Scalar(1.0F)}).On(Cpu(1)).Run().device(), Cpu(1));
  EXPECT_THAT(Outcome("Far", {Scalar(1.0F)}), Fails(TF_INVALID_ARGUMENT, "CPU:7"));
}

TEST_P(Bodies, EachNodeSeesItsOwnComponentOfAPackedHandle) {
  Add(Def("F")
          .In("v", TF_RESOURCE)
          .Node("a", "ReadVariableOp", {"v"}, FloatVariable())
          .On(Cpu(0))
          .Node("b", "ReadVariableOp", {"v"}, FloatVariable())
          .On(Cpu(1))
          .Node("d", "Sub", {"a:value:0", "b:value:0"})
          .Out("d:z:0"));
  const Variable first(context, "v", Cpu(0));
  const Variable second(context, "v", Cpu(1));
  first.Assign(Scalar(10.0F));
  second.Assign(Scalar(3.0F));
  std::array<TFE_TensorHandle*, 2> components = {first.handle(), second.handle()};
  int count = 2;
  const Handle packed(TFE_CreatePackedTensorHandle(context, components.data(), &count, ExpectOk()));
  EXPECT_THAT(context.Run("F", {packed}).values(), ElementsAre(7));
}

TEST_P(Bodies, FuseWithTheirCallersAndStoreOnlyResults) {
  Add({Def("Inner").In("x").Node("a", "Neg", {"x"}).Node("b", "Square", {"a:y:0"}).Out("b:y:0"),
       Caller("Outer", "Inner")});
  const Handle x = Repeat(2.0F, kLarge);
  const Counters counters;
  Handle y = context.Run("Neg", {x});
  y = context.Run("Outer", {y});
  y = context.Run("AddV2", {y, x});
  EXPECT_THAT(y, IsFilled(6.0F, kLarge));
  if (is_async) return;  // Its worker flushes whenever this thread is slow.
  EXPECT_EQ(counters.flushes(), 1);
  EXPECT_EQ(counters[KEEN_COUNTER_LAUNCHES], std::get<0>(GetParam()) == "always" ? 1 : 0);
  EXPECT_EQ(counters.live_bytes(), kLarge * sizeof(float));
}

TEST_P(Bodies, MayBeLong) {
  constexpr int kLength = 20000;
  Def def = Def("F").In("x").Out("0:output:0");
  for (int i = 0; i < kLength; ++i)
    def.Node(std::to_string(i), "Identity",
             {i + 1 < kLength ? std::to_string(i + 1) + ":output:0" : "x"});
  Add(def);
  EXPECT_THAT(context.Run("F", {Scalar(4.0F)}).values(), ElementsAre(4));
}

}  // namespace
}  // namespace keen::test
