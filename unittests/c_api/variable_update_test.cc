// The optimizers, and the ops on some rows of a variable.

#include "keen/tape.h"
#include "unittests/c_api/support/harness.h"

namespace keen::test {
namespace {

// After the variables, `inputs` has a letter for each of a scalar, a negative one and the gradient.
struct Optimizer {
  std::string name;
  int variables;
  std::string inputs;
};

std::vector<Optimizer> Optimizers() {
  return {
      {"GradientDescent", 1, "sg"},
      {"Momentum", 2, "sgs"},
      {"KerasMomentum", 2, "sgs"},
      {"Adam", 3, "ssssssg"},
      {"AdamWithAmsgrad", 4, "ssssssg"},
      {"AdaMax", 3, "sssssg"},
      {"Adagrad", 2, "sg"},
      {"AdagradV2", 2, "ssg"},
      {"Adadelta", 3, "sssg"},
      {"RMSProp", 3, "ssssg"},
      {"CenteredRMSProp", 4, "ssssg"},
      {"Ftrl", 3, "gsssn"},
      {"FtrlV2", 3, "gssssn"},
  };
}

class VariableUpdate : public testing::Test {
 protected:
  Variable Filled(float value, const Dims& dims) const {
    const Variable variable(context);
    variable.Assign(context.Run("Fill", {Vector(dims), Scalar(value)}));
    return variable;
  }
  void Flush() const { TFE_ContextAsyncWait(context, ExpectOk()); }

  const ScopedOption tier{"KEEN_JIT", "always"};
  const Context context;
};

TEST_F(VariableUpdate, EachOptimizerIsOneKernelThatWorksInPlace) {
  const Handle gradient = Repeat(0.25F, kLarge);
  for (const Optimizer& optimizer : Optimizers()) {
    SCOPED_TRACE(optimizer.name);
    std::vector<Variable> variables;
    variables.reserve(optimizer.variables);
    for (int i = 0; i < optimizer.variables; ++i) variables.push_back(Filled(0.5F + i, {kLarge}));
    const auto addresses = [&] {
      std::vector<const void*> all;
      std::ranges::transform(variables, std::back_inserter(all), &Variable::Address);
      return all;
    };
    const auto step = [&](float scalar) {
      Op op(context, ("ResourceApply" + optimizer.name).c_str());
      for (const Variable& variable : variables) op.Input(variable.handle());
      for (const char kind : optimizer.inputs)
        op.Input(kind == 'g' ? gradient : Scalar(kind == 'n' ? -scalar : scalar));
      op.RunAll(0);
      Flush();
    };
    const std::vector<const void*> before = addresses();
    step(0.5F);
    const Counters counters;
    step(0.125F);
    EXPECT_EQ(counters[KEEN_COUNTER_LAUNCHES], 1);
    EXPECT_EQ(counters.new_plans(), 0);
    EXPECT_EQ(counters[KEEN_COUNTER_COMPILATIONS], 0);
    EXPECT_EQ(counters.live_bytes(), 0);
    EXPECT_THAT(addresses(), testing::UnorderedElementsAreArray(before));
  }
}

TEST_F(VariableUpdate, FailedStepChangesNothing) {
  const Variable var = Filled(1, {kSmall});
  const Variable accum = Filled(2, {kSmall});
  const auto step = [&](const Variable& linear) {
    const Handle zero = Scalar(0.0F);
    return context.Try("ResourceApplyFtrl", {var.handle(), accum.handle(), linear.handle(),
                                             Repeat(1.0F, kSmall), Scalar(1.0F), zero, zero, zero});
  };
  EXPECT_THAT(step(Filled(3, {kSmall + 1})),
              AllOf(IsInvalid(), Says("ResourceApplyFtrl: linear has shape [4]")));
  EXPECT_THAT(step(Variable(context)), HasCode(TF_FAILED_PRECONDITION));
  EXPECT_THAT(
      context.Try("ResourceScatterUpdate", {var.handle(), Vector<int32_t>({0, 3}), Scalar(9.0F)}),
      IsInvalid());
  EXPECT_THAT(var.Read(), IsFilled(1.0F, kSmall));
  EXPECT_THAT(accum.Read(), IsFilled(2.0F, kSmall));
}

// Each step takes 1 from its variable and adds 1 to its slot, so a lost or torn one shows.
TEST_F(VariableUpdate, StepsFromManyThreadsAreAtomicInAnyOrder) {
  constexpr int kSteps = 100;
  const std::vector<Variable> variables = {Filled(1000, {kSmall}), Filled(1000, {kSmall})};
  InThreads(3, [&](int thread) {
    for (int i = 0; i < kSteps; ++i) {
      // An epsilon this large swallows the root of the slot.
      const Handle large = Scalar(0x1p40F);
      Op(context, "ResourceApplyAdagradV2",
         {variables[thread % 2].handle(), variables[1 - thread % 2].handle(), large, large,
          Repeat(1.0F, kSmall)})
          .RunAll(0);
    }
  });
  EXPECT_THAT(variables[0].Read(), IsFilled(1000.0F - kSteps, kSmall));
  EXPECT_THAT(variables[1].Read(), IsFilled(1000.0F + kSteps, kSmall));
}

TEST_F(VariableUpdate, VariableMayBeItsOwnSlot) {
  const Variable var = Filled(4, {kSmall});
  Op(context, "ResourceApplyMomentum",
     {var.handle(), var.handle(), Scalar(1.0F), Repeat(1.0F, kSmall), Scalar(0.5F)})
      .RunAll(0);
  EXPECT_THAT(var.Read(), IsFilled(1.0F, kSmall));
}

// With a flush after each step, and with several steps in one trace.
TEST_F(VariableUpdate, TrainingAnEmbeddingNeverCopiesIt) {
  for (const int steps_per_flush : {1, 3}) {
    const Variable table = Filled(1, {5000, 4, 2});
    const void* address = table.Address();
    for (int step = 0; step < 6; ++step) {
      const Handle ids = Vector<int32_t>({7, 100 + step});
      Op(context, "ResourceScatterAdd",
         {table.handle(), ids,
          Op(context, "ResourceGather", {table.handle(), ids}).Type("dtype", TF_FLOAT).Run()})
          .RunAll(0);
      Op(context, "ResourceScatterNdSub",
         {table.handle(), Array<int32_t>({9, 0}, {1, 2}), Array<float>({1, 2}, {1, 2})})
          .RunAll(0);
      if ((step + 1) % steps_per_flush == 0) {
        EXPECT_EQ(table.Address(), address);
      }
    }
    const Handle places = Array<int32_t>({7, 3, 9, 0, 105, 1, 106, 1}, {4, 2});
    EXPECT_THAT(Op(context, "ResourceGatherNd", {table.handle(), places})
                    .Type("dtype", TF_FLOAT)
                    .Run()
                    .values(),
                ElementsAre(64, 64, -5, -11, 2, 2, 1, 1));
  }
}

TEST_F(VariableUpdate, ASparseOptimizerNeverCopiesItsVariables) {
  const Variable table = Filled(1, {50000, 2});
  const Variable velocity = Filled(0, {50000, 2});
  const std::pair addresses(table.Address(), velocity.Address());
  for (const int last : {8, 7}) {
    Op(context, "ResourceSparseApplyMomentum",
       {table.handle(), velocity.handle(), Scalar(1.0F), Array<float>({1, 2, 3, 4}, {2, 2}),
        Vector<int32_t>({7, last}), Scalar(0.5F)})
        .RunAll(0);
    EXPECT_EQ(std::pair(table.Address(), velocity.Address()), addresses);
  }
  EXPECT_THAT(context.Run("Gather", {table.Read(), Vector<int32_t>({7, 8, 9})}).values(),
              ElementsAre(-5.25, -9.5, -2, -3, 1, 1));
}

TEST_F(VariableUpdate, UpdatesThatTheClientCanWriteAreCopiedInsteadOfTheTable) {
  const Variable table = Filled(1, {4, kLarge});
  const void* address = table.Address();
  const Tensor row = Tensor::Of(std::vector<float>(kLarge, 2), {kLarge});
  Op(context, "ResourceScatterMul", {table.handle(), Scalar(3), Handle(row)}).RunAll(0);
  row.data()[0] = 5;
  EXPECT_EQ(table.Address(), address);
  EXPECT_THAT(context.Run("Gather", {table.Read(), Scalar(3)}), IsFilled(2.0F, kLarge));
}

// The product of the divisors would overflow, or round to zero.
TEST_F(VariableUpdate, ScatterDivDividesByOneUpdateAfterAnother) {
  for (const double divisor : {0x1p600, 0x1p-600}) {
    Op make(context, "VarHandleOp");
    TFE_OpSetAttrShape(make, "shape", nullptr, -1, ExpectOk());
    const Handle table =
        make.Type("dtype", TF_DOUBLE).String("shared_name", Variable::kAnonymous).Run();
    Op(context, "AssignVariableOp", {table, Vector<double>({divisor, 7})}).RunAll(0);
    Op(context, "ResourceScatterDiv", {table, Vector<int32_t>({0, 0}), Repeat(divisor, 2)})
        .RunAll(0);
    EXPECT_THAT(
        Op(context, "ReadVariableOp", {table}).Type("dtype", TF_DOUBLE).Run().values<double>(),
        ElementsAre(1 / divisor, 7));
  }
}

TEST_F(VariableUpdate, LookupsHaveGradients) {
  const Variable table = Filled(1, {2, 3});
  const auto gradient_of = [&](Op lookup) {
    const Owned<KEEN_Tape, KEEN_DeleteTape> tape(KEEN_NewTape(context, 0, ExpectOk()));
    KEEN_TapeWatch(tape, table.handle(), ExpectOk());
    const Handle rows = lookup.Type("dtype", TF_FLOAT).Run();
    TFE_TensorHandle* target = rows;
    TFE_TensorHandle* source = table.handle();
    TFE_TensorHandle* gradient = nullptr;
    KEEN_TapeGradient(tape, &target, 1, nullptr, &source, 1, &gradient, ExpectOk());
    return Handle(gradient).values();
  };
  const Handles inputs = {table.handle(), Array<int32_t>({1, 1, 0, 1}, {2, 2})};
  EXPECT_THAT(gradient_of(Op(context, "ResourceGather", inputs)), ElementsAre(1, 1, 1, 3, 3, 3));
  EXPECT_THAT(gradient_of(Op(context, "ResourceGather", inputs).Int("batch_dims", 1)),
              ElementsAre(0, 2, 0, 1, 1, 0));
  EXPECT_THAT(gradient_of(Op(context, "ResourceGatherNd", inputs)), ElementsAre(0, 1, 0, 0, 1, 0));
}

using MovingIndices = VariableUpdate;

TEST_F(MovingIndices, NeedNoNewPlan) {
  const Handle x = Vector<float>({1, 2, 3, 4});
  const auto run = [&](int32_t n) {
    const Handle one = Vector<int32_t>({1});
    EXPECT_EQ(context.Run("Roll", {x, Scalar(n), Scalar(0)}).values()[n], 1);
    EXPECT_EQ(context.Run("SegmentSum", {x, Vector<int32_t>({n, 3, 3, 3})}).values()[n], 1);
    EXPECT_EQ(context
                  .Run("StridedSliceGrad", {Vector<int32_t>({9}), Vector<int32_t>({n}),
                                            Vector<int32_t>({n + 4}), one, x})
                  .values()[n],
              1);
  };
  run(0);
  const Counters counters;
  run(1);
  run(2);
  EXPECT_EQ(counters.new_plans(), 0);
}

}  // namespace
}  // namespace keen::test
