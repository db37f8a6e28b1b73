// Modules as holders of variables, and whole training runs: on a mesh, and resumed.
#include "unittests/common/files.h"
#include "unittests/nn/support.h"

namespace keen::test {
namespace {

using testing::IsEmpty;

struct Block : nn::Module {
  Tensor operator()(const Tensor& x) const { return x + dropout(down(Relu(up(norm(x))))); }

  nn::BatchNorm norm = Add("norm", nn::BatchNorm(8));
  nn::Linear up = Add("up", nn::Linear(8, 16, /*has_bias=*/false));
  nn::Linear down = Add("down", nn::Linear(16, 8, /*has_bias=*/false));
  nn::Dropout dropout = Add("dropout", nn::Dropout(0.25));
};

struct Model : nn::Module {
  explicit Model(int64_t count = 12) : words(Add("words", nn::Embedding(count, 8))) {}

  Tensor operator()(const Tensor& ids) const { return head(blocks[0](words(ids))); }

  nn::Embedding words;
  std::vector<Block> blocks = AddList<Block>("blocks", 1);
  nn::Linear head = Add("head", nn::Linear(words.weight));
};

Tensor Ids() { return IntList({3, 1, 4, 1, 5, 9, 2, 6}); }

std::vector<float> Train(const Model& model, optim::Optimizer& optimizer, int steps,
                         const Tensor& ids = Ids()) {
  const auto step = [&] {
    auto [loss, gradients] =
        nn::ValueAndGradients(model, [&] { return nn::CrossEntropy(model(ids), Ids() + 1); });
    optim::ClipGradientNorm(gradients, 1);
    optimizer.Step(gradients);
    return loss;
  };
  std::vector<float> losses(steps);
  for (float& loss : losses) loss = step().item();
  return losses;
}

TEST(Module, NamesEachVariableOnce) {
  const Model model;
  EXPECT_THAT(
      model.Parameters(),
      ElementsAre(Key("blocks.0.down.weight"), Key("blocks.0.norm.bias"),
                  Key("blocks.0.norm.weight"), Key("blocks.0.up.weight"), Key("words.weight")));
  EXPECT_EQ(model.parameter_count(), 12 * 8 + 2 * 8 + 2 * 8 * 16);
  EXPECT_EQ(model.State().size(), 7);
  EXPECT_TRUE(model.Variables().contains("blocks.0.norm.running_var"));

  struct Twice : Block {
    nn::Linear again = Add("up", nn::Linear(1, 1));
  };
  EXPECT_THAT([] { Twice(); }, Refuses("the name \"up\" is empty or taken"));
}

TEST(Module, CopiesShareTheMode) {
  const Model model;
  EXPECT_TRUE(model.blocks[0].dropout.is_training());
  Model(model).SetTraining(false);
  EXPECT_FALSE(model.blocks[0].dropout.is_training());
}

TEST(Module, DoesNotTrainFrozenParameters) {
  const Model model;
  model.Freeze();
  EXPECT_THAT(model.Parameters(), IsEmpty());
  model.Unfreeze();
  model.Freeze("head.*");
  model.Freeze("*.norm.*");
  EXPECT_THAT(model.Parameters(),
              ElementsAre(Key("blocks.0.down.weight"), Key("blocks.0.up.weight")));
  const NamedTensors before = model.State();
  optim::SGD optimizer(model);
  Train(model, optimizer, 1);
  ExpectNear(model.words.weight, before.at("words.weight"), 0);
  EXPECT_NE(ValuesOf(model.blocks[0].up.weight), ValuesOf(before.at("blocks.0.up.weight")));
  EXPECT_THAT([&] { model.Freeze("haed.*"); }, Refuses("no variable's name matches \"haed.*\""));
}

TEST(Module, LoadsAllOfAStateOrNothing) {
  const Model model;
  const NamedTensors before = model.State();
  NamedTensors state = Model().State();
  const auto load = [&] { model.LoadState(state); };
  state["words.weight"] = Full({8, 12}, 1);
  EXPECT_THAT(load, Refuses("\"words.weight\" is f32[8,12]; expected f32[12,8]"));
  state["words.weight"] = Full({12, 8}, 1, TF_INT32);
  EXPECT_THAT(load, Refuses("\"words.weight\" is i32[12,8]"));
  state.erase("words.weight");
  EXPECT_THAT(load, Refuses("no tensor is named"));
  state["head.weight"] = Full({12, 8}, 1, TF_BFLOAT16);
  state["other"] = Tensor(1);
  EXPECT_THAT(load, Refuses("no variable \"other\""));
  ExpectNear(model.State(), before, 0);
  model.LoadState(state, nn::Module::kCommonNames);
  EXPECT_THAT(model.words.weight.Read().values(), testing::Each(1));
}

TEST(Module, ChangesItsDType) {
  const Model model;
  model.SetTraining(false);
  const Tensor logits = model(Ids());
  model.To(TF_HALF);
  EXPECT_EQ(model.head.weight.dtype(), TF_HALF);
  EXPECT_EQ(model.blocks[0].norm.running_var.dtype(), TF_FLOAT);
  ExpectNear(model(Ids()), logits, 0.03);
  optim::AdamW optimizer(model, {.learning_rate = 0.03});
  const std::vector<float> losses = Train(model, optimizer, 20);
  EXPECT_LT(losses.back(), losses.front() / 2);
  EXPECT_THAT([&] { model.To(TF_INT8); }, Refuses("expected a float dtype"));
}

TEST(Module, QuantizesAndLoadsAQuantizedState) {
  SetSeed(1);
  const Model model;
  model.SetTraining(false);
  const Tensor logits = model(Ids());
  model.Quantize();
  EXPECT_EQ(model.head.weight.dtype(), TF_INT8);
  EXPECT_THAT(model.Parameters(),
              ElementsAre(Key("blocks.0.norm.bias"), Key("blocks.0.norm.weight")));
  ExpectNear(model(Ids()), logits, 0.1);

  const auto empty = nn::SkipInit<Model>();
  empty.SetTraining(false);
  empty.Quantize();
  empty.LoadState(model.State());
  ExpectNear(empty(Ids()), model(Ids()));
}

using ShardedModule = FourDevices;

TEST_F(ShardedModule, TrainsAsOnOneDeviceWithItsStateSplitAlike) {
  const Mesh mesh({{"data", 2}, {"model", 2}});
  const std::vector<nn::Module::Annotation> annotations = {
      {"*.up.weight", {"model"}}, {"*.down.weight", {"", "model"}}, {"words.*", {"model"}}};
  enum When { kNever, kBeforeOptimizer, kAfterOptimizer };
  std::vector<float> alone;
  for (const When when : {kNever, kBeforeOptimizer, kAfterOptimizer}) {
    SetSeed(1);
    const Model model;
    if (when == kBeforeOptimizer) model.Shard(mesh, annotations);
    optim::AdamW optimizer(model, {.learning_rate = 0.01});
    if (when == kAfterOptimizer) model.Shard(mesh, annotations);
    if (when == kNever) {
      alone = Train(model, optimizer, 3);
      continue;
    }
    EXPECT_THAT(Train(model, optimizer, 3, mesh.Shard(Ids(), {"data"})),
                testing::Pointwise(testing::FloatNear(1e-4), alone));
    const NamedVariables state = optimizer.Variables();
    EXPECT_THAT(Shards(model.blocks[0].up.weight)[0].shape(), ElementsAre(8, 8));
    EXPECT_THAT(Shards(state.at("blocks.0.up.weight.exp_avg")).splits(), ElementsAre("model", ""));
    EXPECT_THAT(Shards(state.at("blocks.0.down.weight.exp_avg_sq")).splits(),
                ElementsAre("", "model"));
  }
}

TEST_F(ShardedModule, ResumesOnAnotherMesh) {
  const ScratchFolder folder;
  std::vector<std::vector<float>> losses;
  for (const int64_t devices : {4, 2}) {
    const Model model;
    model.Shard(Mesh({{"model", devices}}), {{"*.up.weight", {"model"}}});
    optim::Adam optimizer(model, {.learning_rate = 0.01});
    if (losses.empty()) {
      Train(model, optimizer, 1);
      optim::SaveCheckpoint(folder.path + "/run", model, optimizer);
    } else {
      optim::LoadCheckpoint(folder.path + "/run", model, optimizer);
    }
    EXPECT_EQ(Shards(optimizer.Variables().at("blocks.0.up.weight.exp_avg")).size(), devices);
    losses.push_back(Train(model, optimizer, 2));
  }
  EXPECT_THAT(losses[1], testing::Pointwise(testing::FloatNear(1e-4), losses[0]));
}

class Checkpoint : public testing::Test {
 protected:
  ScratchFolder folder_;
  std::string prefix_ = folder_.path + "/run";
};

TEST_F(Checkpoint, RestoresEverything) {
  const optim::AdamOptions options{.learning_rate = optim::CosineDecay(0.1, 6)};
  const Model model;
  model.To(TF_BFLOAT16);
  optim::AdamW optimizer(model, options);
  Train(model, optimizer, 3);
  EXPECT_FALSE(optim::CheckpointExists(prefix_));
  optim::SaveCheckpoint(prefix_, model, optimizer, {{"data/place", Tensor(7)}});
  EXPECT_TRUE(optim::CheckpointExists(prefix_));
  const Tensor noise = RandomUniform({4});

  const Model other;
  other.To(TF_BFLOAT16);
  optim::AdamW resumed(other, options);
  ExpectNear(optim::LoadCheckpoint(prefix_, other, resumed), {{"data/place", Tensor(7)}});
  ExpectNear(RandomUniform({4}), noise, 0);
  ExpectNear(other.State(), model.State(), 0);
  ExpectNear(resumed.State(), optimizer.State(), 0);
  EXPECT_EQ(resumed.learning_rate(), optimizer.learning_rate());
}

TEST_F(Checkpoint, OfSomethingElseChangesNothing) {
  const Model saved;
  optim::SGD plain(saved);
  Train(saved, plain, 1);
  const auto expect = [&](const Model& model, optim::Optimizer&& optimizer, const char* message) {
    const NamedTensors weights = model.State();
    const Tensor random = RandomState();
    EXPECT_THAT([&] { optim::LoadCheckpoint(prefix_, model, optimizer); }, Refuses(message));
    ExpectNear(model.State(), weights, 0);
    ExpectNear(RandomState(), random, 0);
    EXPECT_EQ(optimizer.steps(), 0);
  };
  const Model same;
  expect(same, optim::SGD(same), "/run");
  Save(prefix_, saved.State());
  expect(same, optim::SGD(same), "was not written by SaveCheckpoint");
  optim::SaveCheckpoint(prefix_, saved, plain);
  const Model larger(13);
  expect(larger, optim::SGD(larger),
         "another model: \"words.weight\" is f32[12,8]; expected f32[13,8]");
  expect(same, optim::Adam(same), "another optimizer: it has SGD; expected Adam");
  expect(same, optim::SGD(same, {.momentum = 0.9}), "momentum_buffer\" is missing");
  same.Freeze("words.*");
  expect(same, optim::SGD(same), "\"words.weight.steps\" is not expected");
}

}  // namespace
}  // namespace keen::test
