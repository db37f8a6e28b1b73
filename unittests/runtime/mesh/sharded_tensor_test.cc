#include <numeric>
#include <thread>

#include "unittests/autodiff/testing.h"

namespace keen {
namespace {

class Sharded : public ContextTest {
 protected:
  Sharded() { SetCpuDevices(4); }

  static Tensor Ramp(const Shape& shape) {
    std::vector<float> values(
        std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 7) - 3;
    return {shape, values};
  }
  static Mesh Line(int64_t size) { return Mesh({{"x", size}}); }
  static Mesh Grid() { return Mesh({{"x", 2}, {"y", 2}}); }
};
KEEN_TEST_UNDER_BOTH_EXECUTORS(Sharded);

TEST_P(Sharded, ShardsAreTheBlocksOnTheirDevices) {
  const Mesh mesh({{"x", 3}}, {"CPU:3", "CPU:1", "CPU:0"});
  const Tensor x = mesh.Shard(Floats({1, 2, 3, 4}), {"x"}) * 10;
  EXPECT_THAT(x.shape(), ElementsAre(4));
  const Shards shards(x);
  EXPECT_THAT(shards.splits(), ElementsAre("x"));
  EXPECT_THAT(shards[0].values(), ElementsAre(10, 20));
  EXPECT_THAT(shards[0].device(), HasSubstr("CPU:3"));
  EXPECT_THAT(shards[1].values(), ElementsAre(30, 40));
  EXPECT_THAT(shards[2].shape(), ElementsAre(0));
  EXPECT_THAT(x.values(), ElementsAre(10, 20, 30, 40));
  const auto* data = static_cast<float*>(Checked(TFE_TensorHandleDevicePointer, x.handle()));
  EXPECT_EQ(data[3], 40);
  EXPECT_EQ(data, Checked(TFE_TensorHandleDevicePointer, x.handle()));
}

TEST_P(Sharded, ShardingsPropagateAndUnrelatedValuesStayPlain) {
  const Tensor a = Ramp({6, 5});
  const Tensor b = Ramp({5, 4});
  const Tensor unrelated = -a;
  const Tensor product = MatMul(Grid().Shard(a, {"x"}), Grid().Shard(b, {"", "y"}));
  EXPECT_THAT(Shards(product).splits(), ElementsAre("x", "y"));
  EXPECT_EQ(Shards(unrelated).size(), 0);
  EXPECT_THAT(Shards(Reshape(product, {2, 3, 4})).splits(), ElementsAre("x", "", "y"));
  EXPECT_THAT(Shards(Grid().Shard(product, {"", "x, y"})).splits(), ElementsAre("", "x,y"));
  EXPECT_EQ(Reshape(product, {-1}).values(), MatMul(a, b).values());
}

TEST_P(Sharded, AValueStaysShardedWhenItsTraceIsCut) {
  Tensor x = Line(2).Shard(Floats({1, 2, 3, 4}), {"x"});
  for (int i = 0; i < 2500; ++i) x = -x;
  EXPECT_THAT(Shards(x).splits(), ElementsAre("x"));
  EXPECT_THAT(x.values(), ElementsAre(1, 2, 3, 4));
}

TEST_P(Sharded, ValuesMoveBetweenMeshesAndToTheHost) {
  const Tensor x = Ramp({7, 3});
  const Tensor on_three = Line(3).Shard(x, {"x"});
  const Tensor on_grid = Grid().Shard(x, {"y", "x"});
  EXPECT_EQ((on_three * on_grid + Line(2).Shard(on_three)).values(), (x * x + x).values());
  const Tensor shape = Line(2).Shard(Tensor({2}, std::vector{3, 7}), {"x"});
  EXPECT_THAT(Op("Reshape", {on_grid, shape}).Result().shape(), ElementsAre(3, 7));
  const Tensor complex = Line(2).Shard(Cast(x, TF_COMPLEX64), {"", "x"});
  EXPECT_THAT(Shards(complex)[1].shape(), ElementsAre(7, 1));
  EXPECT_EQ(Sum(complex * complex).item<std::complex<float>>(), 84.0F);
  EXPECT_THAT(Line(2).Shard(Floats({}), {"x"}).shape(), ElementsAre(0));
}

TEST_P(Sharded, F16IsSummedBeforeItIsRounded) {
  const Tensor x = Cast(Floats({2048, 1, -2048, 0}), TF_HALF);
  EXPECT_EQ(Cast(Sum(Line(2).Shard(x, {"x"})), TF_FLOAT).item(), 1);
}

TEST_P(Sharded, ReplicaDoesNotShareTheClientsMemory) {
  const int64_t count = 1 << 15;
  const std::shared_ptr<TF_Tensor> host(
      Checked(TFE_AllocateHostTensor, context.get(), TF_FLOAT, &count, 1), TF_DeleteTensor);
  auto* data = static_cast<float*>(TF_TensorData(host.get()));
  std::fill_n(data, count, 1);
  const Tensor replicated = Line(2).Shard(Tensor::Adopt(Checked(TFE_NewTensorHandle, host.get())));
  data[0] = 100;
  EXPECT_EQ(Max(replicated).item(), 1);
}

TEST_P(Sharded, TrainingKeepsLayoutsAndMatchesOneDevice) {
  const auto train = [&](const Mesh* mesh) {
    Variable filter(Ramp({3, 3, 2, 4}) * 0.05);
    Variable weights(Ramp({64, 6}) * 0.05);
    Tensor images = Ramp({6, 4, 4, 2});
    if (mesh != nullptr) {
      mesh->ShardVariable(filter);
      mesh->ShardVariable(weights, {"x", "y"});
      images = mesh->Shard(images, {"x"});
    }
    const auto step = [&] {
      Tape tape({filter, weights});
      const Tensor features = Reshape(Relu(Conv2D(images, filter)), {6, -1});
      Tensor loss =
          Mean(CrossEntropy(MatMul(features, weights), Tensor({6}, std::vector{0, 1, 2, 3, 4, 5})));
      const Tensors gradients = tape.Gradients(loss, {filter, weights});
      filter -= 0.1 * gradients[0];
      weights.Assign(weights - 0.1 * gradients[1]);
      return loss;
    };
    std::vector<float> losses(5);
    for (float& loss : losses) loss = step().item();
    if (mesh != nullptr) {
      EXPECT_THAT(Shards(filter).splits(), ElementsAre("", "", "", ""));
      EXPECT_THAT(Shards(weights).splits(), ElementsAre("x", "y"));
    }
    return losses;
  };
  const Mesh mesh = Grid();
  EXPECT_THAT(train(&mesh), testing::Pointwise(testing::FloatNear(1e-4), train(nullptr)));
}

TEST_P(Sharded, GradientFlowsThroughShard) {
  const Tensor x = Floats({1, 2, 3});
  Tape tape({x});
  EXPECT_THAT(tape.Gradient(Square(Line(2).Shard(x, {"x"})), x).values(), ElementsAre(2, 4, 6));
}

TEST_P(Sharded, EachDeviceHoldsAQuarterAndPlansAreReused) {
  const int64_t before = KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES);
  Variable v(Full({512, 128}, 1));
  Line(4).ShardVariable(v, {"x"});
  const auto update = [&] {
    v += v * 2;
    EXPECT_THAT(Shards(v)[3].shape(), ElementsAre(128, 128));
  };
  for (int i = 0; i < 2; ++i) update();
  const int64_t flushes =
      KEEN_GetCounter(KEEN_COUNTER_FLUSHES) - KEEN_GetCounter(KEEN_COUNTER_PLAN_CACHE_HITS);
  update();
  if (!GetParam()) {
    EXPECT_EQ(KEEN_GetCounter(KEEN_COUNTER_FLUSHES) - KEEN_GetCounter(KEEN_COUNTER_PLAN_CACHE_HITS),
              flushes);
  }
  EXPECT_NEAR(KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES) - before, 512 * 128 * 4, 1024);
}

TEST_P(Sharded, ThreadsShareShardedValues) {
  const Tensor x = Grid().Shard(Full({33, 65}, 1), {"x", "y"});
  std::vector<std::jthread> threads;
  for (int i = 1; i <= 4; ++i) {
    threads.emplace_back([&, i] {
      const ContextScope same(context.get());
      for (int round = 0; round < 20; ++round) EXPECT_EQ(Sum(x * i).item(), 33 * 65 * i);
    });
  }
}

TEST_P(Sharded, RefusesBadMeshesAndSplits) {
  const auto invalid = [](const char* text) { return Fails(TF_INVALID_ARGUMENT, text); };
  EXPECT_THAT([] { Line(5); }, invalid("needs 5 devices"));
  EXPECT_THAT([] { Line(0); }, invalid("[0]"));
  EXPECT_THAT([] { Mesh({{"x", 2}, {"x", 2}}); }, invalid("twice"));
  EXPECT_THAT([] { Mesh({{"a\"b", 2}}); }, invalid("a\"b"));
  EXPECT_THAT([] { Mesh({{"x", 2}}, {"CPU:1", "CPU:1"}); }, invalid("twice"));
  EXPECT_THAT([] { Mesh({{"x", 1}}, {"CPU:9"}); }, invalid("CPU:9"));
  EXPECT_THAT([] { Checked(KEEN_GetMesh, CurrentContext(), 1, nullptr, nullptr, nullptr); },
              invalid("null"));
  const Tensor x = Floats({1, 2});
  EXPECT_THAT([&] { return Grid().Shard(x, {"z"}); }, invalid("\"z\""));
  EXPECT_THAT([&] { return Grid().Shard(x, {"y,x"}); }, invalid("order"));
  EXPECT_THAT([&] { return Grid().Shard(x, {"x", "x"}); }, invalid("twice"));
  EXPECT_THAT([] { return Grid().Shard(Tensor()); }, invalid("null"));
  EXPECT_THAT([&] { Shards(Line(2).Shard(x))[2]; }, invalid("device_index"));
  EXPECT_THAT([&] { Shards{x}[0]; }, invalid("null"));
  EXPECT_THAT([&] { Grid().Shard(x, {"", "x"}).values(); }, invalid("f32[2] lacks"));
  EXPECT_EQ(Line(2).get(), Line(2).get());
  EXPECT_STREQ(KEEN_MeshAxisName(Grid().get(), 1), "y");
  EXPECT_EQ(KEEN_MeshAxisSize(Grid().get(), 2), -1);
  EXPECT_EQ(KEEN_MeshDeviceCount(nullptr), -1);
}

}  // namespace
}  // namespace keen
