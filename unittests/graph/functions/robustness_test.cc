// Runaway recursion, races and damaged definitions.
#include <pthread.h>

#include <atomic>
#include <random>

#include "unittests/graph/functions/support.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

using Robustness = FunctionTest;
KEEN_TEST_IN_EVERY_MODE(Robustness);

Def PartitionedCaller(const std::string& name, const Attr& callee) {
  return Def(name)
      .In("x")
      .Node("call", "PartitionedCall", {"x"},
            {{"Tin", DTypes{TF_FLOAT}}, {"Tout", DTypes{TF_FLOAT}}, {"f", callee}})
      .Out("call:output:0");
}

void RunWithStack(size_t bytes, std::function<void()> body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &body), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_P(Robustness, RunawayRecursionIsAnError) {
  Add({Caller("Direct", "Direct"), PartitionedCaller("Indirect", Attr::Function("Indirect"))});
  const auto recurse = [&] {
    TFE_ContextSetExecutorForThread(context, executor);
    for (const char* name : {"Direct", "Indirect"}) {
      const Status status = Outcome(name, {Scalar(1.0F)});
      EXPECT_THAT(status, Fails(TF_RESOURCE_EXHAUSTED, "nested"));
      EXPECT_LT(status.message().size(), 2000);
    }
  };
  recurse();
  RunWithStack(256 << 10, recurse);
  RunWithStack(1 << 20, recurse);
}

TEST_P(Robustness, AttributesThatGrowAtEachLevelAreAnError) {
  const Attr g = Attr::Placeholder("g");
  for (const Attrs& growth : {Attrs{{"a", g}}, Attrs{{"a", g}, {"b", g}}}) {
    Def def = PartitionedCaller("F", Attr::Function("F", {{"g", Attr::Function("G", growth)}}));
    proto::OpDef::AttrDef& attr = *def.message().mutable_signature()->add_attr();
    attr.set_name("g");
    attr.set_type("func");
    Add(def);
    Op op(context, "F", {Scalar(1.0F)});
    EXPECT_THAT(Outcome(op.Function("g", std::string(1 << 14, 'G'))).code(),
                testing::AnyOf(TF_INVALID_ARGUMENT, TF_RESOURCE_EXHAUSTED));
    Remove("F");
  }
}

TEST_P(Robustness, CallsRaceWithChangesOfTheLibrary) {
  Add({Caller("Outer", "Inner"), Unary("Stable", "Neg")});
  InThreads(8, [&](int thread) {
    const Owned<TFE_Executor, TFE_DeleteExecutor> own(TFE_NewExecutor(is_async, false, 0));
    TFE_ContextSetExecutorForThread(context, own);
    const std::string inner = Unary("Inner", thread == 0 ? "Neg" : "Square").bytes();
    for (int i = 0; i < 200; ++i) {
      const bool is_added = thread < 2 && TryAdd(inner).code() == TF_OK;
      if (thread == 2) TFE_ContextClearCaches(context);
      EXPECT_THAT(context.Run("Stable", {Scalar(3.0F)}).values(), ElementsAre(-3));
      const Status status;
      TFE_TensorHandle* raw = nullptr;
      int count = 1;
      TFE_Execute(Op(context, "Outer", {Scalar(3.0F)}), &raw, &count, status);
      const Handle result(raw);
      if (status.code() == TF_OK) TFE_ExecutorWaitForAllPendingNodes(own, status);
      if (status.code() == TF_OK || is_added) {
        EXPECT_THAT(result.values(), ElementsAre(testing::AnyOf(-3, 9)));
      } else {
        EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
      }
      TFE_ExecutorClearError(own);
      if (is_added) Remove("Inner");
    }
  });
}

// Uses constants, lists, a loop and a call.
Def Sampler() {
  const Attrs floats = {{"element_dtype", TF_FLOAT}, {"shape_type", TF_INT32}};
  return Def("F")
      .In("x")
      .Const("zero", TF_INT32, {0})
      .Const("three", TF_INT32, {3})
      .Const("shape", TF_INT32, {}, {0})
      .Node("loop", "While", {"zero:output:0", "three:output:0", "x"},
            {{"T", DTypes{TF_INT32, TF_INT32, TF_FLOAT}},
             {"cond", Attr::Function("Below")},
             {"body", Attr::Function("Step")}})
      .Node("list", "TensorListFromTensor", {"loop:output:2", "shape:output:0"}, floats)
      .Node("all", "TensorListStack", {"list:output_handle:0", "shape:output:0", "^loop"}, floats)
      .On("/CPU:1")
      .Node("call", "Negate", {"all:tensor:0"})
      .Out("call:out0:0");
}

std::string Damage(std::string bytes, std::mt19937& random) {
  if (random() % 8 == 0) return bytes.substr(0, random() % bytes.size());
  for (int changes = 1 + random() % 2; changes > 0; --changes) {
    char& byte = bytes[random() % bytes.size()];
    byte = static_cast<char>(random() % 2 == 0 ? random() : byte ^ (1 << random() % 3));
  }
  return bytes;
}

TEST_P(Robustness, DamagedDefinitionsGiveStatuses) {
  std::vector<Def> defs = CountingLoop();
  defs.insert(defs.end(), {Unary("Negate", "Neg"), Sampler()});
  Add(defs);
  const Handle x = Vector<float>({1, 2});
  ASSERT_THAT(context.Run("F", {x}).values(), ElementsAre(-4, -5));

  std::mt19937 random(is_async ? 1 : 2);  // NOLINT(bugprone-random-generator-seed)
  std::map<TF_Code, int> outcomes;
  for (int round = 0; round < 1500; ++round) {
    Def& victim = defs[std::min<size_t>(random() % 6, defs.size() - 1)];
    const std::string name = victim.message().signature().name();
    Remove(name.c_str());
    TryAdd(Damage(victim.bytes(), random));
    if (TFE_ContextHasFunction(context, name.c_str()) != 0) {
      const Canceller manager;
      const Counters counters;
      const std::jthread guard([&](const std::stop_token& stop) {
        while (!stop.stop_requested() && counters[KEEN_COUNTER_OPS] < 500)
          std::this_thread::yield();
        manager.Cancel();
      });
      const Op op(context, "F", {x});
      TFE_OpSetCancellationManager(op, manager, ExpectOk());
      ++outcomes[Outcome(op).code()];
      Remove(name.c_str());
    }
    Add(victim);
  }
  for (TF_Code code : {TF_OK, TF_INVALID_ARGUMENT, TF_NOT_FOUND}) EXPECT_GT(outcomes[code], 0);
  EXPECT_THAT(context.Run("F", {x}).values(), ElementsAre(-4, -5));
}

}  // namespace
}  // namespace keen::test
