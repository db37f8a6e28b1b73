// The two ways in which a backward pass saves memory: sparse gradients and recomputation.
#include <algorithm>
#include <functional>

#include "keen/cpp/nn/recompute.hpp"
#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

using testing::FloatNear;
using testing::Pointwise;

int64_t LiveBytes() { return KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES); }

class SparseGradients : public ContextTest {
 protected:
  const Variable table{Reshape(Floats({1, 2, 3, 4, 5, 6}), {3, 2})};
};
KEEN_TEST_UNDER_BOTH_EXECUTORS(SparseGradients);

TEST_P(SparseGradients, ListTheRowsOfEveryKindOfGatherInTheOrderOfUse) {
  Tape tape({table}, Tape::kPersistent);
  const Tensor early = Op("Identity", {table.Read()}).Result();
  const Tensor a = Gather(early, Reshape(IntList({2, 0}), {2, 1}), -2);
  const Tensor b =
      Op("ResourceGather", {table.resource(), Tensor(1)}).Type("dtype", TF_FLOAT).Result();
  const Tensor c = Op("Gather", {early, IntList({2})}).Result();
  const Tensor loss = Sum(Square(a)) + Sum(b) + 3 * Sum(c) + Sum(Gather(table, IntList({})));
  const Gradient gradient = tape.SparseGradients(loss, {table})[0];
  EXPECT_THAT(gradient.rows.values<int64_t>(), ElementsAre(2, 0, 1, 2));
  EXPECT_THAT(gradient.values.shape(), ElementsAre(4, 2));
  EXPECT_THAT(gradient.values.values(), ElementsAre(10, 12, 2, 4, 1, 1, 3, 3));
  EXPECT_EQ(gradient.row_count, 3);
  EXPECT_THAT(gradient.Dense().values(), ElementsAre(2, 4, 1, 1, 13, 15));
  const Tensors dense = tape.Gradients(loss, {table, early, table});
  EXPECT_THAT(dense[0].values(), ElementsAre(2, 4, 1, 1, 13, 15));
  EXPECT_THAT(dense[1].values(), ElementsAre(2, 4, 0, 0, 13, 15));
  EXPECT_EQ(dense[2].values(), dense[0].values());
}

TEST_P(SparseGradients, AreDenseIfTheTableIsUsedInAnyOtherWay) {
  const auto gradient = [&](const std::function<Tensor()>& loss) {
    Tape tape({table});
    const Gradient result = tape.SparseGradients(loss(), {table})[0];
    EXPECT_TRUE(result.rows.is_null());
    return result.values.values();
  };
  const Tensor rows = IntList({1, 1});
  EXPECT_THAT(gradient([&] { return Sum(Gather(table, rows)) + Sum(table); }),
              ElementsAre(1, 1, 3, 3, 1, 1));
  EXPECT_THAT(gradient([&] { return Gather(table * 2, rows); }), ElementsAre(0, 0, 4, 4, 0, 0));
  EXPECT_THAT(gradient([&] { return Gather(table, rows, 1); }), ElementsAre(0, 2, 0, 2, 0, 2));
  Tape tape({table});
  EXPECT_TRUE(tape.SparseGradients(Floats({1}), {table})[0].Dense().is_null());
}

TEST_P(SparseGradients, AddUpHalvesInFloat) {
  const Tensor halves = Cast(table, TF_BFLOAT16);
  Tape tape({halves});
  const Tensor gradient = tape.Gradient(Gather(halves, Full({1024}, 2, TF_INT32)), halves);
  EXPECT_THAT(Cast(gradient, TF_FLOAT).values(), ElementsAre(0, 0, 0, 0, 1024, 1024));
}

TEST_P(SparseGradients, GiveWayToARegistry) {
  for (const char* op : {"GatherV2", "ReadVariableOp"}) {
    GradientRegistry registry;
    registry.RegisterNotDifferentiable(op);
    Tape tape({table});
    tape.Use(registry);
    EXPECT_TRUE(tape.SparseGradients(Gather(table, IntList({1})), {table})[0].values.is_null());
  }
}

TEST_P(SparseGradients, AreDifferentiatedAgain) {
  Tape outer({table});
  Tape inner({table});
  const Tensor first = inner.Gradient(Pow(Gather(table, IntList({1, 1})), 3), table);
  EXPECT_THAT(outer.Gradient(first, table).values(), ElementsAre(0, 0, 36, 48, 0, 0));
}

TEST_P(SparseGradients, AreTracedForAFreeBatchSize) {
  const Function rows("Rows", {{TF_FLOAT, {3, 2}}, {TF_INT64, {-1}}}, [](const Tensors& x) {
    Tape tape({x[0]});
    const Gradient gradient = tape.SparseGradients(Square(Gather(x[0], x[1])), {x[0]})[0];
    return Tensors{gradient.rows, gradient.values};
  });
  const Tensors results = rows({table, IntList({2, 2})});
  EXPECT_THAT(results[0].values<int64_t>(), ElementsAre(2, 2));
  EXPECT_THAT(results[1].values(), ElementsAre(10, 12, 10, 12));
}

TEST_P(SparseGradients, CostTheRowsAndNotTheTable) {
  const Variable large(Full({100000, 64}, 1));
  Checked(TFE_ContextAsyncWait, context.get());
  const int64_t before = LiveBytes();
  const int64_t flushes = KEEN_GetCounter(KEEN_COUNTER_FLUSHES);
  Tape tape({large});
  const Gradient gradient =
      tape.SparseGradients(Square(Gather(large, IntList({7, 9}))), {large})[0];
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES), flushes);
  EXPECT_EQ(Sum(gradient.values).item(), 256);
  EXPECT_LT(LiveBytes() - before, 10000);
}

using Block = std::function<Tensor(const Tensor&)>;
// Calls a block, with or without Recompute.
using Caller = std::function<Tensor(const Block&, const Tensor&)>;

class Recomputation : public ContextTest {
 protected:
  static Tensor Plainly(const Block& block, const Tensor& x) { return block(x); }
  static Tensor Recomputing(const Block& block, const Tensor& x) { return nn::Recompute(block, x); }

  // `program` gives the same values either way, and draws as many random numbers.
  static void ExpectTheSame(const std::function<Tensors(const Caller&)>& program) {
    SetSeed(1);
    const Tensors expected = program(Plainly);
    const Tensor state = RandomState();
    SetSeed(1);
    const Tensors actual = program(Recomputing);
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_THAT(actual[i].values(), Pointwise(FloatNear(1e-5), expected[i].values())) << i;
    EXPECT_EQ(RandomState().values<int64_t>(), state.values<int64_t>());
  }

  const Tensor x = Floats({0.1, -0.7, 0.4, 0.9});
  const Variable w{Floats({1.5, 0.5, -1, 2})};
};
KEEN_TEST_UNDER_BOTH_EXECUTORS(Recomputation);

TEST_P(Recomputation, FindsWhatTheBodyCapturesAndOutlivesIt) {
  ExpectTheSame([&](const Caller& call) {
    Tape tape({w, x}, Tape::kPersistent);
    const Tensor y = call([&, shift = Sin(x)](const Tensor& h) { return Tanh(h * w + shift) * h; },
                          Floats({1, 2, 3, 4}));
    tape.Gradient(y, w);
    return tape.Gradients(y, {w, x});
  });
}

TEST_P(Recomputation, RepeatsDrawsAndNotUpdates) {
  ExpectTheSame([&](const Caller& call) {
    const Variable scale(Tensor(2.0F));
    Tape tape({w});
    const Tensor y = call(
        [&](const Tensor& h) {
          scale += Mean(h);
          const Tensor noise = RandomUniform({4}) + RandomNormal({4}, 3) + TruncatedNormal({4});
          return Sin(h * w * scale * noise) * Cast(RandomInteger({4}, 1, 9), TF_FLOAT);
        },
        x);
    scale += 1;
    return Tensors{tape.Gradient(y, w), scale};
  });
}

TEST_P(Recomputation, FollowsValuesThatLeaveTheBodyInOtherWays) {
  ExpectTheSame([&](const Caller& call) {
    Tape tape({w});
    Tensor hidden;
    const Tensor y = call([&](const Tensor& h) { return Sin(Exp(hidden = Cos(h * w))); }, x);
    return tape.Gradients(y + Square(hidden), {w, hidden});
  });
}

TEST_P(Recomputation, NestsAndIsDifferentiatedTwice) {
  ExpectTheSame([&](const Caller& call) {
    const Block layer = [&](const Tensor& h) { return Sin(h * w) * Exp(h); };
    Tape outer({w, x});
    Tape inner({x});
    const Tensor y =
        call([&](const Tensor& h) { return Tanh(call(layer, call(layer, Cos(h) * h))) * h; }, x);
    const Tensor slope = inner.Gradient(call(layer, y), x);
    return outer.Gradients(Square(slope), {w, x});
  });
}

TEST_P(Recomputation, KeepsPausesRegistriesFunctionsAndInnerTapes) {
  const Function twice("Twice", {{TF_FLOAT, {4}}},
                       [](const Tensors& h) { return Tensors{Sin(h[0]) * 2}; });
  GradientRegistry registry;
  registry.Register("Exp", [](const Tensors& in, const Tensors&, const Tensors& gradients) {
    return Tensors{gradients[0] * in[0]};
  });
  ExpectTheSame([&](const Caller& call) {
    Tape tape({w});
    tape.Use(registry);
    const Block body = [&](const Tensor& h) {
      tape.SetRecording(false);
      const Tensor constant = Cos(w * h);
      tape.SetRecording(true);
      const Tensor y = twice({Exp(w * h) * constant})[0];
      Tape own({y});
      return own.Gradient(call([](const Tensor& z) { return Sin(z * z); }, y), y);
    };
    return Tensors{tape.Gradient(call(body, x), w)};
  });
}

TEST_P(Recomputation, TakesSeveralTensorsAndKeepsGradientsSparse) {
  Tape tape({w});
  const Tensors y = nn::Recompute(
      [&](const Tensor& rows, const Tensor& scale) {
        return Tensors{Square(Gather(w, rows + 1)) * scale, scale};
      },
      IntList({2}), Tensor(3.0F));
  const Gradient gradient = tape.SparseGradients(y[0], {w})[0];
  EXPECT_THAT(gradient.rows.values<int64_t>(), ElementsAre(3));
  EXPECT_THAT(gradient.values.values(), ElementsAre(12));
}

TEST_P(Recomputation, OnlyCallsTheBodyWithoutATapeOrWhileTracing) {
  const Block square = [](const Tensor& h) { return Square(h + 1); };
  const int64_t flushes = KEEN_GetCounter(KEEN_COUNTER_FLUSHES);
  const Tensor y = Recomputing(square, Tensor(2.0F));
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES), flushes);
  EXPECT_EQ(y.item(), 9);
  const Function slope("Slope", {{TF_FLOAT, {}}}, [&](const Tensors& h) {
    Tape tape({h[0]});
    return Tensors{tape.Gradient(Recomputing(square, h[0]), h[0])};
  });
  EXPECT_EQ(slope({Tensor(2.0F)})[0].item(), 6);
}

TEST_P(Recomputation, HandsExceptionsOnAndLosesNothing) {
  ExpectTheSame([&](const Caller& call) {
    Tape tape({w});
    Tensor reached;
    const Block failing = [&](const Tensor& h) -> Tensor {
      reached = Sin(Exp(h * w));
      throw std::out_of_range("body");
    };
    const Block catching = [&](const Tensor& h) {
      EXPECT_THROW(call(failing, Cos(h)), std::out_of_range);
      return Tanh(reached) * h;
    };
    EXPECT_THROW(call(failing, x), std::out_of_range);
    return Tensors{tape.Gradient(call(catching, reached), w)};
  });
  EXPECT_THAT([&] { Checked(KEEN_Recompute, context.get(), nullptr, nullptr); },
              Fails(TF_INVALID_ARGUMENT, "body"));
}

TEST_P(Recomputation, WorksOnAMeshWithAnEmbedding) {
  const Mesh mesh({{"data", 2}});
  ExpectTheSame([&](const Caller& call) {
    const Tensor ids = mesh.Shard(IntList({3, 0, 3, 1}), {"data"});
    Tape tape({w});
    const Tensor y = call(
        [&](const Tensor& h) { return Sin(mesh.Shard(Exp(h), {"data"}) * w * RandomUniform({4})); },
        Gather(w, ids));
    return Tensors{tape.Gradient(y, w)};
  });
}

// Otherwise the compiler would merge each replay with the first run, or could start all at once.
TEST_P(Recomputation, GivesEachBlockATraceInEachDirection) {
  const int64_t flushes = KEEN_GetCounter(KEEN_COUNTER_FLUSHES);
  Tape tape({w});
  Tensor y = x;
  for (int i = 0; i < 3; ++i) y = Recomputing([&](const Tensor& h) { return Sin(h * w); }, y);
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES) - flushes, 3);
  tape.Gradient(Square(y), w).values();
  EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES) - flushes, 3 + 3 + 1);
}

TEST_P(Recomputation, HoldsOneValueForEachBlock) {
  constexpr int64_t kSize = 1 << 14;
  constexpr int kBlocks = 8;
  // The most activations that are alive when the backward pass passes an Identity, if all that are
  // pending then run.
  const auto peak = [&](const Caller& call) {
    const int64_t before = LiveBytes();
    int64_t most = 0;
    GradientRegistry probe;
    probe.Register("Identity", [&](const Tensors&, const Tensors&, const Tensors& gradients) {
      Checked(TFE_ContextAsyncWait, context.get());
      most = std::max(most, LiveBytes() - before);
      return gradients;
    });
    const Tensor start = Full({kSize}, 1);
    Tape tape({start});
    tape.Use(probe);
    const Block block = [](Tensor h) {
      for (int i = 0; i < 4; ++i) h = Sin(h) * RandomUniform({kSize});
      return Op("Identity", {h}).Result() + 1;
    };
    Tensor y = start;
    for (int i = 0; i < kBlocks; ++i) y = call(block, y);
    tape.Gradient(y, start).values();
    return most / (4 * kSize);
  };
  EXPECT_GE(peak(Plainly), 13 * kBlocks);
  EXPECT_LE(peak(Recomputing), 13 + kBlocks + 4);
}

}  // namespace
}  // namespace keen
