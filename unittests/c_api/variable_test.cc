#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

using Variables = TierTest;
KEEN_TEST_IN_BOTH_TIERS(Variables, kSmall, kLarge);

auto HasNoValue() { return HasCode(TF_FAILED_PRECONDITION); }

TEST_P(Variables, ReadsAreSnapshotsInProgramOrder) {
  const Variable variable(context);
  const Handle start = Repeat(1.0F, size);
  variable.Assign(start);
  const Handle before = variable.Read();
  variable.Add(Repeat(10.0F, size));
  const Handle between = variable.Read();
  variable.Update("AssignSubVariableOp", start);
  const Handle negated = context.Run("Neg", {variable.Read()});
  variable.Add(variable.Read());
  EXPECT_THAT(variable.Read(), IsFilled(20.0F, size));
  EXPECT_THAT(negated, IsFilled(-10.0F, size));
  EXPECT_THAT(between, IsFilled(11.0F, size));
  EXPECT_THAT(before, IsFilled(1.0F, size));
  EXPECT_THAT(start, IsFilled(1.0F, size));
}

TEST_P(Variables, TwoThatShareAValueUpdateApart) {
  const Variable a(context);
  const Variable b(context);
  a.Assign(Repeat(1.0F, size));
  b.Assign(a.Read());
  a.Add(b.Read());
  EXPECT_THAT(a.Read(), IsFilled(2.0F, size));
  EXPECT_THAT(b.Read(), IsFilled(1.0F, size));
}

TEST_P(Variables, FailedUpdateKeepsTheValue) {
  const Variable variable(context);
  variable.Assign(context.Run("Neg", {Repeat(1.0F, size)}));
  const Handle& handle = variable.handle();
  EXPECT_THAT(Op(context, "ReadVariableOp", {handle}).Type("dtype", TF_INT32).Try(), IsInvalid());
  EXPECT_THAT(context.Try("AssignVariableOp", {handle, Repeat(1, size)}), IsInvalid());
  EXPECT_THAT(context.Try("AssignAddVariableOp", {handle, Scalar(1.0F)}), IsInvalid());
  EXPECT_THAT(
      Op(context, "AssignVariableOp", {handle, Scalar(1.0F)}).Bool("validate_shape", true).Try(),
      IsInvalid());
  EXPECT_THAT(variable.Read(), IsFilled(-1.0F, size));
  variable.Assign(Scalar(1.0F));
  EXPECT_THAT(variable.Read().dims(), IsEmpty());
}

TEST_P(Variables, DestructionLeavesEarlierReads) {
  const Variable variable(context, "v");
  variable.Assign(context.Run("Neg", {Repeat(1.0F, size)}));
  const Handle read = variable.Read();
  const auto destroy = [&](bool ignore_absence) {
    return Op(context, "DestroyResourceOp", {variable.handle()})
        .Bool("ignore_lookup_error", ignore_absence)
        .Try();
  };
  EXPECT_THAT(destroy(false), IsOk());
  EXPECT_THAT(destroy(true), IsOk());
  EXPECT_THAT(destroy(false), HasCode(TF_NOT_FOUND));
  EXPECT_THAT(variable.Reading().Try(), HasNoValue());
  EXPECT_THAT(read, IsFilled(-1.0F, size));
}

TEST(Variable, CannotBeReadBeforeItIsAssigned) {
  const Context context;
  for (const char* name : {"w", Variable::kAnonymous}) {
    const Variable variable(context, name);
    const auto is_initialized = [&] {
      return context.Run("VarIsInitializedOp", {variable.handle()}).values<uint8_t>();
    };
    EXPECT_EQ(variable.handle().dtype(), TF_RESOURCE);
    EXPECT_THAT(variable.handle().dims(), IsEmpty());
    EXPECT_THAT(is_initialized(), ElementsAre(0));
    EXPECT_THAT(variable.Reading().Try(), HasNoValue());
    variable.Assign(Scalar(1.0F));
    EXPECT_THAT(is_initialized(), ElementsAre(1));
  }
}

TEST(Variable, NameLeadsToOneValuePerContextAndDevice) {
  const Context context(2);
  for (const char* name : {"w", ""}) {
    Variable(context, name).Assign(Scalar(4.0F));
    for (int i = 0; i < 20; ++i)
      EXPECT_THAT(Variable(context, std::to_string(i)).Reading().Try(), HasNoValue());
    EXPECT_THAT(Variable(context, name).Read().values(), ElementsAre(4));
    EXPECT_THAT(Variable(context, name, Cpu(1)).Reading().Try(), HasNoValue());
    EXPECT_THAT(Variable(Context(), name).Reading().Try(), HasNoValue());
  }
}

TEST(Variable, CopiesOfAHandleAreAliases) {
  const Context context;
  const Variable variable(context);
  const Handle& handle = variable.handle();
  variable.Assign(Scalar(1.0F));
  for (const Handle& alias : {context.Run("Identity", {handle}), Handle(handle.Resolve())})
    Op(context, "AssignAddVariableOp", {alias, Scalar(1.0F)}).RunAll(0);
  EXPECT_THAT(variable.Read().values(), ElementsAre(3));
}

TEST(Variable, AChainOfHandlesIsFreedWithoutRecursion) {
  const Context context;
  Handle latest = Variable(context).handle();
  for (int i = 0; i < 150'000; ++i) {
    Op make(context, "VarHandleOp");
    TFE_OpSetAttrShape(make, "shape", nullptr, -1, ExpectOk());
    const Handle holder =
        make.Type("dtype", TF_RESOURCE).String("shared_name", Variable::kAnonymous).Run();
    Op(context, "AssignVariableOp", {holder, latest}).RunAll(0);
    latest = holder;
  }
}

TEST(Variable, IsUpdatedInPlaceByCompiledCode) {
  const ScopedOption tier("KEEN_JIT", "always");
  const Context context;
  const Variable variable(context);
  const Handle step = Repeat(1.0F, kLarge);
  variable.Assign(Repeat(0.0F, kLarge));
  const void* address = variable.Address();
  for (int i = 0; i < 3; ++i) {
    variable.Add(step);
    EXPECT_EQ(variable.Address(), address);
  }
  EXPECT_THAT(variable.Read(), IsFilled(3.0F, kLarge));
}

}  // namespace
}  // namespace keen::test
