#include "test/api_checks/support.h"
#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

TEST(Function, RunsByNameUnderEachExecutor) {
  Context context;
  AddFunctions(context, {"sum_and_product"});
  for (Mode mode : {kSync, kAsync, kSync}) {
    ScopedExecutor executor(context, Executor(TFE_NewExecutor(mode, true, 0)));
    Handles out = Op(context, "SumAndProduct", {Scalar(3.0F), Vector({1, 2})}).RunAll(4);
    EXPECT_EQ(out.size(), 2);
    EXPECT_THAT(out[0].values(), ElementsAre(4, 5));
    EXPECT_THAT(out[1].values(), ElementsAre(3, 6));
  }
}

TEST(Function, AddHasGetRemove) {
  Context context;
  EXPECT_FALSE(TFE_ContextHasFunction(context, "Twice"));
  EXPECT_FALSE(TFE_ContextHasFunction(context, "Neg"));
  AddFunctions(context, {"twice"});
  EXPECT_TRUE(TFE_ContextHasFunction(context, "Twice"));
  Status status;
  Buffer b;
  TFE_ContextGetFunctionDef(context, "Twice", b, status);
  std::string def = b.bytes();
  TFE_ContextRemoveFunction(context, "Twice", status);
  EXPECT_THAT(status, IsOk());
  EXPECT_FALSE(TFE_ContextHasFunction(context, "Twice"));
  EXPECT_FALSE(TFE_NewOp(context, "Twice", status));
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
  TFE_ContextRemoveFunction(context, "Twice", status);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_THAT(TryAddFunction(context, def), IsOk());
  EXPECT_THAT(Op(context, "Twice", {Scalar(4.0F)}).Run().values(), ElementsAre(8));
}

TEST(Function, RegistrationsAreCountedAndMustAgree) {
  Context context;
  AddFunctions(context, {"twice", "twice"});
  EXPECT_THAT(TryAddFunction(context, FunctionDef("twice_squares")), IsInvalid());
  TFE_ContextRemoveFunction(context, "Twice", Status());
  EXPECT_THAT(Op(context, "Twice", {Scalar(3.0F)}).Run().values(), ElementsAre(6));
  TFE_ContextRemoveFunction(context, "Twice", Status());
  EXPECT_FALSE(TFE_ContextHasFunction(context, "Twice"));
}

TEST(Function, BadBytesAndBadArgumentsAreRefused) {
  Context context;
  EXPECT_THAT(TryAddFunction(context, FunctionDef("twice").substr(0, 9)), IsInvalid());
  AddFunctions(context, {"twice"});
  EXPECT_THAT(Op(context, "Twice", {Scalar(1)}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "Twice", {Scalar(1.0F), Scalar(1.0F)}).Try(), IsInvalid());
  EXPECT_THAT(Op(context, "Twice", {Scalar(1.0F)}).Try(0), IsInvalid());
}

TEST(Function, TypeAttrsAreSubstituted) {
  Context context;
  AddFunctions(context, {"square_any"});
  EXPECT_THAT(Op(context, "SquareAny", {Scalar(1.5F)}).Type("T", TF_FLOAT).Run().values(),
              ElementsAre(2.25F));
  EXPECT_THAT(Op(context, "SquareAny", {Scalar(3)}).Type("T", TF_INT32).Run().values<int>(),
              ElementsAre(9));
}

TEST(Function, CallsOtherFunctions) {
  Context context;
  AddFunctions(context, {"four_times", "twice"});  // the callee may come later
  EXPECT_THAT(Op(context, "FourTimes", {Scalar(2.0F)}).Run().values(), ElementsAre(8));
  for (const char* call : {"PartitionedCall", "StatefulPartitionedCall"})
    EXPECT_THAT(Op(context, call)
                    .InputList({Scalar(3.0F)})
                    .Types("Tout", {TF_FLOAT})
                    .Function("f", "FourTimes")
                    .Run()
                    .values(),
                ElementsAre(12));
}

TEST(Function, FromAGraph) {
  Context context;
  Status status;
  {
    Graph graph;
    TF_Output a = graph.Placeholder("a"), b = graph.Placeholder("b"),
              d = graph.Add("Sub", "d", {a, b});
    Function f = graph.ToFunction("Minus", {b, a}, {d, a}, status);
    ASSERT_THAT(status, IsOk());
    EXPECT_EQ(TF_FunctionName(f), std::string("Minus"));
    TFE_ContextAddFunction(context, f, status);
    f.reset();
    EXPECT_FALSE(graph.ToFunction("Twin", {a, a}, {d}, status));
    EXPECT_THAT(status, IsInvalid());
    EXPECT_FALSE(graph.ToFunction("Beyond", {a, b}, {{d.oper, 1}}, status));
    EXPECT_THAT(status, HasCode(TF_OUT_OF_RANGE));
  }
  Handles out = Op(context, "Minus", {Scalar(1.0F), Scalar(10.0F)}).RunAll(2);
  EXPECT_THAT(out[0].values(), ElementsAre(9));
  EXPECT_THAT(out[1].values(), ElementsAre(10));
}

TEST(Function, IfAndWhile) {
  Context context;
  AddFunctions(context, {"twice", "negate", "loop_cond", "loop_body"});
  auto choose = [&](const Handle& cond) {
    return Op(context, "If", {cond})
        .InputList({Scalar(3.0F)})
        .Types("Tout", {TF_FLOAT})
        .Function("then_branch", "Twice")
        .Function("else_branch", "Negate")
        .Run()
        .values()[0];
  };
  EXPECT_EQ(choose(Scalar<uint8_t>(true)), 6);
  EXPECT_EQ(choose(Scalar<uint8_t>(false)), -3);
  EXPECT_EQ(choose(Scalar(0)), -3);
  EXPECT_EQ(choose(Vector({0})), 6);
  EXPECT_EQ(choose(Vector({})), -3);
  for (int n : {0, 5}) {
    Handles out = Op(context, "While")
                      .InputList({Scalar(0), Scalar(n), Scalar(1.0F)})
                      .Function("cond", "LoopGoesOn")
                      .Function("body", "LoopStep")
                      .RunAll(3);
    EXPECT_THAT(out[0].values<int>(), ElementsAre(n));
    EXPECT_THAT(out[2].values(), ElementsAre(static_cast<float>(1 << n)));
  }
}

TEST(Function, SideEffectsRunWithoutBeingFetched) {
  Context context;
  AddFunctions(context, {"bump", "guarded"});
  Variable v = Assigned(Variable(context), Scalar(1.0F));
  Op(context, "Bump", {v.handle(), Scalar(2.0F)}).RunAll(0);
  EXPECT_THAT(v.Read().values(), ElementsAre(3));
  EXPECT_THAT(Op(context, "Guarded", {Scalar<uint8_t>(true), Scalar(1.0F)}).Try(), IsOk());
  EXPECT_THAT(Op(context, "Guarded", {Scalar<uint8_t>(false), Scalar(1.0F)}).Try(), IsInvalid());
}

TEST(Function, PackedVariableIsReadPerDevice) {
  Context context(2);
  AddFunctions(context, {"sum_packed_local"});
  Status status;
  Handle both = Pack(context,
                     {Assigned(Variable(context, "a", Cpu(0)), Scalar(1.0F)).handle(),
                      Assigned(Variable(context, "b", Cpu(1)), Scalar(20.0F)).handle()},
                     status);
  ASSERT_THAT(status, IsOk());
  EXPECT_THAT(both.device(), HasSubstr("/device:COMPOSITE:0"));
  EXPECT_THAT(Op(context, "SumPacked", {both}).Run().values(), ElementsAre(21));
}

}  // namespace
}  // namespace keen::test
