#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Variable, ReadsAreSnapshotsInProgramOrder) {
  for (Mode mode : {kSync, kAsync}) {
    Context context(1, mode);
    Handle start = Vector({1, 2});
    Variable v = Assigned(Variable(context), start);
    Handle before = v.Read();
    v.Add(Vector({10, 10}));
    Handle between = v.Read();
    Op(context, "AssignSubVariableOp", {v.handle(), Vector({1, 1})}).RunAll(0);
    EXPECT_THAT(v.Read().values(), ElementsAre(10, 11));
    EXPECT_THAT(between.values(), ElementsAre(11, 12));
    EXPECT_THAT(before.values(), ElementsAre(1, 2));
    EXPECT_THAT(start.values(), ElementsAre(1, 2));
    EXPECT_EQ(v.handle().dtype(), TF_RESOURCE);
    EXPECT_TRUE(v.handle().dims().empty());
  }
}

TEST(Variable, UnassignedCannotBeRead) {
  Context context;
  Variable v(context, "w");
  auto ready = [&] {
    return Op(context, "VarIsInitializedOp", {v.handle()}).Run().values<uint8_t>()[0];
  };
  EXPECT_FALSE(ready());
  EXPECT_THAT(v.Reading().Try(), HasCode(TF_FAILED_PRECONDITION));
  v.Assign(Scalar(1.0F));
  EXPECT_TRUE(ready());
}

TEST(Variable, SharedNameAliasesAndOutlivesHandles) {
  Context context, other;
  Assigned(Variable(context, "w"), Scalar(4.0F));
  EXPECT_THAT(Variable(context, "w").Read().values(), ElementsAre(4));
  EXPECT_THAT(Variable(context, "x").Reading().Try(), HasCode(TF_FAILED_PRECONDITION));
  EXPECT_THAT(Variable(other, "w").Reading().Try(), HasCode(TF_FAILED_PRECONDITION));
}

TEST(Variable, OnlyTheAnonymousNameMakesANewOne) {
  Context context;
  Variable a = Assigned(Variable(context, Variable::kAnonymous), Scalar(1.0F)),
           b = Assigned(Variable(context, Variable::kAnonymous), Scalar(2.0F));
  EXPECT_THAT(a.Read().values(), ElementsAre(1));
  EXPECT_THAT(b.Read().values(), ElementsAre(2));
  Variable x = Assigned(Variable(context, ""), Scalar(3.0F)),
           y = Assigned(Variable(context, ""), Scalar(4.0F));
  EXPECT_THAT(x.Read().values(), ElementsAre(4));
}

TEST(Variable, TypeIsFixedAndShapeIsNot) {
  Context context;
  Variable v = Assigned(Variable(context), Scalar(1.0F));
  EXPECT_THAT(Op(context, "ReadVariableOp", {v.handle()}).Type("dtype", TF_INT32).Try(),
              IsInvalid());
  EXPECT_THAT(Op(context, "AssignVariableOp", {v.handle(), Scalar(1)}).Try(0), IsInvalid());
  EXPECT_THAT(Op(context, "AssignAddVariableOp", {v.handle(), Vector({1, 2})}).Try(0), IsInvalid());
  EXPECT_THAT(Op(context, "AssignVariableOp", {v.handle(), Vector({1, 2})})
                  .Bool("validate_shape", true)
                  .Try(0),
              IsInvalid());
  v.Assign(Vector({1, 2}));
  EXPECT_THAT(v.Read().dims(), ElementsAre(2));
}

}  // namespace
}  // namespace keen::test
