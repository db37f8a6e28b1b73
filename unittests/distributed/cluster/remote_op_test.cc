// Ops, functions and variables on other tasks.
#include <numeric>

#include "keen/tape.h"
#include "unittests/distributed/cluster/support.h"

namespace keen::test {
namespace {

class RemoteTest : public testing::TestWithParam<Mode> {
 protected:
  RemoteTest() {
    auto& cpus = *cluster.config.add_device_count();
    cpus.set_key("CPU");
    cpus.set_value(2);
    for (const int task : {1, 2}) cluster.Serve(task);
    cluster.Connect(context);
  }

  Op At(int task, const char* op, const Handles& inputs) const {
    return Op(context, op, inputs).On(cluster.Device(task));
  }
  void Add(const Def& def) const { AddFunction(context, def); }
  // Of the client and the workers together.
  int64_t BytesSentBy(const std::function<void()>& action) const {
    EXPECT_THAT(WaitForAll(context), IsOk());
    const int64_t before = KEEN_GetCounter(KEEN_COUNTER_RPC_BYTES);
    action();
    EXPECT_THAT(WaitForAll(context), IsOk());
    return KEEN_GetCounter(KEEN_COUNTER_RPC_BYTES) - before;
  }

  Cluster cluster{3};
  const Context context{1, GetParam()};
};
INSTANTIATE_TEST_SUITE_P(, RemoteTest, testing::Values(kSync, kAsync),
                         [](const auto& test) { return test.param ? "async" : "sync"; });

TEST_P(RemoteTest, ResultsStayThereAndInputsTravel) {
  const Handle a = At(1, "Neg", {Vector({1, 2})}).Run();
  const Handle b = At(2, "Mul", {a, Scalar(3.F)}).Run();
  const Handle c = Op(context, "AddV2", {a, b}).On(cluster.Device(2, 1)).Run();
  EXPECT_EQ(a.device(), cluster.Device(1));
  EXPECT_EQ(c.device(), cluster.Device(2, 1));
  EXPECT_EQ(c.dims(), Dims{2});
  EXPECT_THAT(c.values(), ElementsAre(-4, -8));
  EXPECT_THAT(context.Run("Neg", {c}).values(), ElementsAre(4, 8));
  EXPECT_THAT(CopyTo(context, CopyTo(context, c, cluster.Device(1)), cluster.Device(0)).values(),
              ElementsAre(-4, -8));
  const Status status;
  TFE_TensorHandleDevicePointer(c, status);
  EXPECT_THAT(status, IsInvalid());
  EXPECT_THAT(Op(context, "Neg", {a}).On(cluster.Task(1)).Try(), IsInvalid());
}

TEST_P(RemoteTest, EachRandomNodeHasItsOwnGeneratorThere) {
  const Attrs seeded = {{"T", TF_INT32}, {"dtype", TF_FLOAT}, {"seed", 42}};
  Def pair("Pair");
  pair.In("shape", TF_INT32);
  for (const std::string name : {"a", "b"})
    pair.Node(name, "RandomUniform", {"shape"}, seeded)
        .On(cluster.Device(1))
        .Out(name + ":output:0");
  Add(pair);
  std::set<std::vector<float>> seen;
  for (int call = 0; call < 3; ++call) {
    const Handles drawn = Op(context, "Pair", {Vector<int>({4})}).RunAll(2);
    EXPECT_EQ(drawn[0].values(), drawn[1].values());
    seen.insert(drawn[0].values());
  }
  EXPECT_EQ(seen.size(), 3);
}

TEST_P(RemoteTest, TheConfigsTimeoutEndsALoopThere) {
  cluster.config.set_operation_timeout_in_ms(20);
  cluster.Connect(context);
  for (const Def& def : EndlessLoop()) Add(def);
  Op loop = At(1, "While", {});
  loop.InputList({Scalar(0.F)}).Function("cond", "Always").Function("body", "Same").Try();
  EXPECT_THAT(WaitForAll(context), Fails(TF_DEADLINE_EXCEEDED, "the timeout of 20 ms"));
}

TEST_P(RemoteTest, StringsAndEmptyTensorsTravel) {
  const Handle texts = At(1, "AsString", {Repeat(1234567, 10'000)}).Run();
  EXPECT_THAT(At(2, "StringLength", {texts}).Run().values<int32_t>(), Each(7));
  EXPECT_EQ(At(1, "Neg", {Array<float>({}, {0, 3})}).Run().Resolve().values().size(), 0);
}

TEST_P(RemoteTest, TheWorkerFusesAndAHotTraceIsNamed) {
  const ScopedOption tier("KEEN_JIT", "always");
  const Handle one = CopyTo(context, Repeat(1.F, 64), cluster.Device(1));
  const auto chain = [&] {
    Handle sum = one;
    for (int i = 0; i < 50; ++i) sum = At(1, "AddV2", {sum, one}).Run();
    EXPECT_THAT(sum.values(), Each(51));
  };
  const int64_t first_bytes = BytesSentBy(chain);
  // A busy machine may pause the caller long enough to cut a trace.
  EXPECT_TRUE(Eventually([&] {
    const int64_t launches = KEEN_GetCounter(KEEN_COUNTER_LAUNCHES);
    return BytesSentBy(chain) < first_bytes - 400 &&
           KEEN_GetCounter(KEEN_COUNTER_LAUNCHES) == launches + 1;
  }));
}

TEST_P(RemoteTest, MoreTracesThanAWorkerKeeps) {
  const Handle x = CopyTo(context, Scalar(-1.F), cluster.Device(1));
  for (int i = 0; i < 1100; ++i) {
    const float alpha = i % 1050;
    ASSERT_THAT(At(1, "LeakyRelu", {x}).Float("alpha", alpha).Run().values(), ElementsAre(-alpha));
  }
}

TEST_P(RemoteTest, AMirrorSparesTheSecondCopyUntilTheValueChanges) {
  const Handle local = Repeat(1.F, 100'000);
  const Handle remote = At(2, "Neg", {local}).Run();
  const auto use = [&] { At(1, "AddV2", {local, remote}).Run(); };
  EXPECT_GT(BytesSentBy(use), 800'000);
  EXPECT_LT(BytesSentBy(use), 1000);
  local.Resolve().data()[0] = 5;
  EXPECT_EQ(At(1, "AddV2", {local, remote}).Run().values()[0], 4);

  cluster.servers.erase(2);
  EXPECT_EQ(At(1, "Neg", {remote}).Run().values()[0], 1);
  EXPECT_THAT(TryResolve(remote), HasCode(TF_UNAVAILABLE));
}

TEST_P(RemoteTest, MemoryThatTheClientHoldsIsReadAtOnce) {
  for (const int64_t count : {4, 100'000}) {
    const Tensor tensor = Tensor::Of(std::vector<float>(count, 1), {count});
    const Handle result = At(1, "Neg", {Handle(tensor)}).Run();
    tensor.data()[0] = 9;
    EXPECT_THAT(result.values(), Each(-1));
  }
}

TEST_P(RemoteTest, AStreamedErrorReachesTheReadAndTheWait) {
  const Handle spoilt = At(1, "Neg", {DivideByZero(context).On(cluster.Device(1)).Run()}).Run();
  EXPECT_THAT(TryResolve(spoilt), Fails(TF_INVALID_ARGUMENT, "Div"));
  EXPECT_THAT(WaitForAll(context), IsInvalid());
  EXPECT_THAT(WaitForAll(context), IsOk());
  const ScopedExecutor unstreamed(context, Executor(TFE_NewExecutor(false, false, 0)));
  EXPECT_THAT(DivideByZero(context).On(cluster.Device(1)).Try(), IsInvalid());
  EXPECT_THAT(WaitForAll(context), IsOk());
}

TEST_P(RemoteTest, AStreamedErrorSparesWhatDoesNotDependOnIt) {
  const Handle before = At(1, "Neg", {Scalar(3.F)}).Run();
  const Handle failed = DivideByZero(context).On(cluster.Device(1)).Run();
  const Handle after = At(1, "Square", {before}).Run();
  EXPECT_THAT(after.values(), ElementsAre(9));
  EXPECT_THAT(before.values(), ElementsAre(-3));
  // In a later batch too.
  EXPECT_THAT(TryResolve(At(1, "Neg", {failed}).Run()), Fails(TF_INVALID_ARGUMENT, "Div"));
  EXPECT_THAT(WaitForAll(context), Fails(TF_INVALID_ARGUMENT, "Div"));
}

TEST_P(RemoteTest, DroppedValuesAreFreedUnasked) {
  const int64_t before = KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES);
  const auto holds_much = [&] {
    return KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES) > before + 1'000'000;
  };
  Handle large = At(1, "Fill", {Vector<int32_t>({1'000'000}), Scalar(1.F)}).Run();
  EXPECT_TRUE(Eventually(holds_much));
  large.reset();
  EXPECT_TRUE(Eventually([&] { return !holds_much(); }));
}

TEST_P(RemoteTest, FunctionsRunThereAndMayBeReplaced) {
  Add(Unary("Inner", "Neg"));
  Add(Caller("Outer", "Inner"));
  const Handle result = At(1, "Outer", {Scalar(3.F)}).Run();
  TFE_ContextRemoveFunction(context, "Inner", ExpectOk());
  Add(Unary("Inner", "Square"));
  EXPECT_THAT(At(1, "Outer", {result}).Run().values(), ElementsAre(9));
  EXPECT_EQ(result.device(), cluster.Device(1));

  for (const Def& def : CountingLoop()) Add(def);
  Handles state;
  EXPECT_LT(BytesSentBy([&] {
              state = At(2, "While", {})
                          .InputList({Scalar(0), Scalar(500), Scalar(1.F)})
                          .Function("cond", "Below")
                          .Function("body", "Step")
                          .RunAll(3);
            }),
            2000);
  EXPECT_THAT(state[2].values(), ElementsAre(501));
}

TEST_P(RemoteTest, AFunctionsNodesMayNameOtherTasks) {
  Add(Def("Spread")
          .In("v", TF_RESOURCE)
          .Node("a", "ReadVariableOp", {"v"}, {{"dtype", TF_FLOAT}})
          .On(cluster.Device(0))
          .Node("b", "ReadVariableOp", {"v"}, {{"dtype", TF_FLOAT}})
          .On("/job:worker/task:2")
          .Node("sum", "AddV2", {"a:value:0", "b:value:0"})
          .Out("sum:z:0"));
  const Variable here(context, "v", cluster.Device(0));
  const Variable there(context, "v", cluster.Device(2));
  here.Assign(Scalar(1.F));
  there.Assign(Scalar(20.F));
  const Handle both = Pack(context, {here.handle(), there.handle()}, ExpectOk());
  for (const int task : {0, 1}) {
    const Handle sum = At(task, "Spread", {both}).Run();
    EXPECT_THAT(sum.values(), ElementsAre(21));
    EXPECT_EQ(sum.device(), cluster.Device(task));
  }
}

TEST_P(RemoteTest, ACancelledLoopEndsOnTheWorker) {
  for (const Def& def : EndlessLoop()) Add(def);
  const Canceller canceller;
  [[maybe_unused]] const auto later = InBackground([&] {
    Linger();
    canceller.Cancel();
  });
  const Status status = At(1, "While", {})
                            .InputList({Scalar(1.F)})
                            .Function("cond", "Always")
                            .Function("body", "Same")
                            .CancelledBy(canceller)
                            .Try();
  EXPECT_THAT(status.code() != TF_OK ? status : WaitForAll(context), HasCode(TF_CANCELLED));
  EXPECT_THAT(At(1, "Neg", {Scalar(1.F)}).Run().values(), ElementsAre(-1));
}

TEST_P(RemoteTest, TheTapeFollowsValuesAndVariablesAcrossTasks) {
  Add(Unary("Squared", "Square"));
  const Variable weight(context, Variable::kAnonymous, cluster.Device(1));
  weight.Assign(Scalar(3.F));
  const Handle x = Scalar(2.F);
  const Owned<KEEN_Tape, KEEN_DeleteTape> tape(KEEN_NewTape(context, false, ExpectOk()));
  std::array<TFE_TensorHandle*, 2> sources = {x, weight.handle()};
  for (TFE_TensorHandle* source : sources) KEEN_TapeWatch(tape, source, ExpectOk());
  const Handle y = At(2, "Squared", {At(1, "Mul", {x, weight.Read()}).Run()}).Run();
  TFE_TensorHandle* target = y;
  std::array<TFE_TensorHandle*, 2> gradients{};
  KEEN_TapeGradient(tape, &target, 1, nullptr, sources.data(), 2, gradients.data(), ExpectOk());
  EXPECT_THAT(Handle(gradients[0]).values(), ElementsAre(36));
  EXPECT_THAT(Handle(gradients[1]).values(), ElementsAre(24));
}

TEST_P(RemoteTest, AListHoldsRemoteValuesWhileATapeIsOpen) {
  const Owned<KEEN_Tape, KEEN_DeleteTape> tape(KEEN_NewTape(context, false, ExpectOk()));
  const Handle list = At(1, "TensorListFromTensor", {Vector<float>({1, 2}), Scalar(-1)}).Run();
  EXPECT_THAT(
      At(1, "TensorListStack", {list, Scalar(-1)}).Type("element_dtype", TF_FLOAT).Run().values(),
      ElementsAre(1, 2));
}

TEST_P(RemoteTest, SymbolicGradientTakesARemoteVariable) {
  Add(Def("Scaled")
          .In("v", TF_RESOURCE)
          .In("x")
          .Node("w", "ReadVariableOp", {"v"}, {{"dtype", TF_FLOAT}})
          .Node("y", "Mul", {"w:value:0", "x"})
          .Out("y:z:0"));
  const Variable weight(context, Variable::kAnonymous, cluster.Device(1));
  weight.Assign(Scalar(3.F));
  // While a tape is open the client runs the op's body, on remote handles.
  const Owned<KEEN_Tape, KEEN_DeleteTape> tape(KEEN_NewTape(context, false, ExpectOk()));
  const Handles gradients = Op(context, "SymbolicGradient")
                                .InputList({weight.handle(), Scalar(2.F), Scalar(1.F)})
                                .Function("f", "Scaled")
                                .Types("Tout", {TF_FLOAT, TF_FLOAT})
                                .RunAll(2);
  EXPECT_THAT(gradients.at(0).values(), ElementsAre(2));
  EXPECT_THAT(gradients.at(1).values(), ElementsAre(3));
}

TEST_P(RemoteTest, AParallelDeviceSpansTasks) {
  const Parallel parallel(
      context, {cluster.Device(0), cluster.Device(1), cluster.Device(1, 1), cluster.Device(2)});
  const Handle x =
      parallel.Run("Neg", {parallel.Pack({Scalar(1.F), Scalar(2.F), Scalar(3.F), Scalar(4.F)})});
  const Handle four = parallel.Repeat(Scalar(4));
  const auto reduce = [&](const Handle& value) {
    return parallel.Placed("CollectiveReduceV2", {value, four, four, four})
        .String("merge_op", "Add")
        .String("final_op", "Id");
  };
  EXPECT_THAT(parallel.Values(reduce(x).Run()), ElementsAre(-10, -10, -10, -10));

  // One replica's failure frees the others.
  const Handle divisors = parallel.Pack({Scalar(1), Scalar(1), Scalar(1), Scalar(0)});
  EXPECT_THAT(reduce(parallel.Run("Div", {four, divisors})).Try(),
              Fails(TF_INVALID_ARGUMENT, "replica 3"));
  EXPECT_THAT(parallel.Values(reduce(x).Run()), Each(-10));
}

TEST_P(RemoteTest, ABlockedOpHoldsUpNoEarlierValue) {
  const Handle x = At(1, "Neg", {Scalar(1.F)}).Run();
  const Handle first = AllReduce(context, x, 2).On(cluster.Device(1)).Run();
  const Handle second = AllReduce(context, x, 2).On(cluster.Device(2)).Run();
  EXPECT_THAT(first.values(), ElementsAre(-2));
  EXPECT_THAT(second.values(), ElementsAre(-2));
}

TEST_P(RemoteTest, ThreadsShareALane) {
  const Variable total(context, "total", cluster.Device(1));
  total.Assign(Scalar(0.F));
  InThreads(4, [&](int thread) {
    for (int i = 0; i < 50; ++i) {
      total.Add(Scalar(1.F));
      EXPECT_THAT(At(1 + i % 2, "Neg", {Scalar(1.F * thread)}).Run().values(),
                  ElementsAre(-thread));
    }
  });
  EXPECT_THAT(total.Read().values(), ElementsAre(200));
}

TEST(Remote, ATensorOfOver2GBTravelsBothWays) {
#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "ThreadSanitizer's shadow of it would not fit";
#endif
  constexpr int64_t kCount = (int64_t{1} << 28) + 1000;
  Cluster cluster(2);
  cluster.Spawn(1);
  const Context context;
  cluster.Connect(context);
  Tensor tensor(TF_AllocateTensor(TF_INT64, &kCount, 1, 8 * kCount));
  if (tensor == nullptr) GTEST_SKIP() << "not enough memory";
  for (int64_t i = kCount - 1; i >= 0; i -= 100'003) tensor.data<int64_t>()[i] = i;
  const Handle there = CopyTo(context, Handle(tensor), cluster.Device(1));
  tensor.reset();
  TFE_ContextClearCaches(context);
  tensor = there.Resolve();
  for (int64_t i = kCount - 1; i >= 0; i -= 100'003) ASSERT_EQ(tensor.data<int64_t>()[i], i);
  tensor.reset();
  TFE_ContextClearCaches(context);
}

}  // namespace
}  // namespace keen::test
