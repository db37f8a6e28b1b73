#include <thread>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

using Taping = ContextTest;
KEEN_TEST_UNDER_BOTH_EXECUTORS(Taping);

TEST_P(Taping, SumsOverPathsAndUndoesBroadcasts) {
  const Tensor x = Floats({1, 2, 3});
  const Tensor scale(2.0F);
  Tape tape({x, scale});
  const Tensor product = x * scale;
  const Tensors gradients = tape.Gradients(product * x + x, {x, scale, product});
  EXPECT_THAT(gradients[0].values(), ElementsAre(5, 9, 13));
  EXPECT_EQ(gradients[1].item(), 14);
  EXPECT_THAT(gradients[2].values(), ElementsAre(1, 2, 3));
}

TEST_P(Taping, GivesNullWhereNothingFlows) {
  const Tensor x(3.0F);
  const Tensor unused(1.0F);
  const Tensor unwatched(2.0F);
  const Tensor stopped(4.0F);
  const Tensor integer(5);
  Tape tape({x, unused, stopped, integer});
  const Tensor y = x * unwatched * StopGradient(stopped) * Cast(integer, TF_FLOAT);
  const Tensors gradients = tape.Gradients(y, {x, unused, unwatched, stopped, integer});
  EXPECT_EQ(gradients[0].item(), 40);
  for (int i = 1; i < 5; ++i) EXPECT_TRUE(gradients[i].is_null()) << i;
}

TEST_P(Taping, TargetIsItsOwnSource) {
  const Tensor x = Floats({7, 8});
  EXPECT_THAT(Tape().Gradient(x, x).values(), ElementsAre(1, 1));
}

TEST_P(Taping, OutputGradientsWeighSeveralTargets) {
  const Tensor x = Floats({1, 2});
  const Tape tape({x});
  const Tensors targets = {Square(x), 10 * x};
  const Tensors seeds = {Floats({1, -1}), Tensor()};
  TFE_TensorHandle* handle = x.handle();  // The sources and the gradients may be one array.
  Checked(KEEN_TapeGradient, tape.get(), HandlesOf(targets).data(), 2, HandlesOf(seeds).data(),
          &handle, 1, &handle);
  EXPECT_THAT(Tensor::Adopt(handle).values(), ElementsAre(12, 6));
}

TEST_P(Taping, UnusedOutputsCountAsZeros) {
  const Tensor x = Floats({1, 2});
  Tape tape({x});
  const Tensors parts = Op("Unpack", {x}).Int("num", 2).Results(2);
  EXPECT_THAT(tape.Gradient(3 * parts[1], x).values(), ElementsAre(0, 3));
}

TEST_P(Taping, AnswersOnceUnlessPersistent) {
  const Tensor x(3.0F);
  Tape once({x});
  Tape persistent({x}, Tape::kPersistent);
  const Tensor y = x * x;
  EXPECT_THAT([&] { once.Gradient(y, x, Floats({1, 1})); }, Fails(TF_INVALID_ARGUMENT, "f32[2]"));
  EXPECT_THAT([&] { once.Gradient(y, x, Tensor(1.0)); }, Fails(TF_INVALID_ARGUMENT, "f64"));
  EXPECT_EQ(once.Gradient(y, x).item(), 6);
  EXPECT_THAT([&] { once.Gradient(y, x); }, Fails(TF_FAILED_PRECONDITION));
  EXPECT_EQ(persistent.Gradient(y, x).item(), 6);
  EXPECT_EQ(persistent.Gradient(y * y, x).item(), 108);
}

TEST_P(Taping, StopsAndResumes) {
  const Tensor x(3.0F);
  Tape tape({x});
  tape.SetRecording(false);
  EXPECT_FALSE(KEEN_TapeIsRecording(tape.get()));
  const Tensor constant = x * x;
  tape.SetRecording(true);
  EXPECT_EQ(tape.Gradient(constant * x, x).item(), 9);
}

TEST_P(Taping, NestsToHigherDerivatives) {
  const Tensor x(2.0);
  Tape third({x});
  Tape second({x});
  Tape first({x});
  const Tensor slope = first.Gradient(x * x * x * x, x);
  const Tensor curvature = second.Gradient(slope, x);
  EXPECT_EQ(slope.item<double>(), 32);
  EXPECT_EQ(curvature.item<double>(), 48);
  EXPECT_EQ(third.Gradient(curvature, x).item<double>(), 48);
}

TEST_P(Taping, LinearFunctionHasNoSecondDerivative) {
  const Tensor x(2.0F);
  Tape outer({x});
  Tape inner({x});
  EXPECT_TRUE(outer.Gradient(inner.Gradient(3 * x, x), x).is_null());
}

TEST_P(Taping, VariableKeepsItsForwardValuesUnderAnyHandle) {
  Variable v(Tensor(3.0F));
  const Variable alias(Op("Identity", {v.resource()}).Result(), TF_FLOAT);
  Tape tape({v});
  const Tensor y = Square(alias);
  v.Assign(Tensor(10.0F));
  const Tensor z = y + Square(v);
  v.Assign(Tensor(0.0F));
  EXPECT_EQ(tape.Gradient(z, alias).item(), 26);
}

TEST_P(Taping, FlowsBackAcrossDevices) {
  const Tensor x(3.0F);
  Tape tape({x});
  const Tensor there = x.CopyTo("CPU:1");
  const Tensors gradients = tape.Gradients(Op("Square", {there}).On("/CPU:1").Result(), {x, there});
  EXPECT_EQ(gradients[0].item(), 6);
  EXPECT_EQ(gradients[0].device(), x.device());
  EXPECT_EQ(gradients[1].device(), there.device());
}

TEST_P(Taping, MissingGradientNamesTheOpAndKeepsTheTape) {
  const Tensor x = Floats({1, 2});
  Tape tape({x});
  const Tensor square = Square(x);
  const Tensor shuffled = Op("RandomShuffle", {square}).Result();
  EXPECT_THAT([&] { tape.Gradient(shuffled, x); }, Fails(TF_NOT_FOUND, "RandomShuffle"));
  EXPECT_THAT(tape.Gradient(square, x).values(), ElementsAre(2, 4));
}

TEST_P(Taping, SeesOneThreadAndMayBeDeletedByAnother) {
  const Tensor x(3.0F);
  auto tape = std::make_unique<Tape>(std::initializer_list<Source>{x}, Tape::kPersistent);
  Tensor elsewhere;
  std::jthread([&] {
    const ContextScope same(context.get());
    elsewhere = Square(x);
  }).join();
  EXPECT_TRUE(tape->Gradient(elsewhere, x).is_null());
  const std::jthread deleter([&] { tape.reset(); });
  for (int i = 0; i < 100; ++i) elsewhere = elsewhere + x;
  EXPECT_EQ(elsewhere.item(), 309);
}

TEST_P(Taping, LongChainNeedsNoStack) {
  const Tensor x(1.0);
  Tape tape({x});
  Tensor y = x;
  for (int i = 0; i < 5000; ++i) y = y + x;
  EXPECT_EQ(tape.Gradient(y, x).item<double>(), 5001);
}

TEST(Tape, StepIsOneFlushAndLeavesNothingBehind) {
  Variable weights(Full({16, 16}, 0.01));
  const Tensor x = Full({8, 16}, 1);
  const auto step = [&] {
    Tape tape({weights});
    Tensor loss = Mean(Tanh(MatMul(x, weights)));
    weights -= 0.1 * tape.Gradient(loss, weights);
    return loss;
  };
  for (int i = 0; i < 3; ++i) step().item();
  const int64_t flushes = KEEN_GetCounter(KEEN_COUNTER_FLUSHES);
  const int64_t hits = KEEN_GetCounter(KEEN_COUNTER_PLAN_CACHE_HITS);
  const int64_t bytes = KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES);
  for (int i = 0; i < 10; ++i) step().item();
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES) - flushes, 10);
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_PLAN_CACHE_HITS) - hits, 10);
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES), bytes);
}

TEST(Tape, RefusesBadArguments) {
  const Tensor x(1.0F);
  const Variable v(x);
  Tape tape({x});
  const auto invalid = Fails(TF_INVALID_ARGUMENT);
  TFE_TensorHandle* const in = x.handle();
  TFE_TensorHandle* out = nullptr;
  EXPECT_THAT([] { Checked(KEEN_NewTape, nullptr, false); }, invalid);
  EXPECT_THAT([&] { Checked(KEEN_TapeWatch, nullptr, in); }, invalid);
  EXPECT_THAT([&] { tape.Watch(Tensor()); }, invalid);
  EXPECT_THAT([&] { tape.Gradient(Tensor(), x); }, invalid);
  EXPECT_THAT([&] { tape.Gradient(x, Tensor()); }, invalid);
  EXPECT_THAT([&] { tape.Gradient(v.resource(), x); }, invalid);
  EXPECT_THAT([&] { Checked(KEEN_TapeGradient, nullptr, &in, 1, nullptr, &in, 1, &out); }, invalid);
  EXPECT_THAT([&] { Checked(KEEN_TapeGradient, tape.get(), &in, -1, nullptr, &in, 1, &out); },
              invalid);
  EXPECT_THAT([&] { Checked(KEEN_TapeGradient, tape.get(), &in, 1, nullptr, &in, 1, nullptr); },
              invalid);
  KEEN_DeleteTape(nullptr);
  KEEN_TapeSetRecording(nullptr, true);
  KEEN_TapeUseRegistry(nullptr, nullptr);
  EXPECT_FALSE(KEEN_TapeIsRecording(nullptr));
  EXPECT_EQ(tape.Gradient(x, x).item(), 1);
}

}  // namespace
}  // namespace keen
