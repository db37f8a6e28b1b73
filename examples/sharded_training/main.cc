// Trains one model in four ways. Only the annotations differ, and so the losses agree.
#include <cstdio>
#include <vector>

#include "../fashion_mnist/models.h"
#include "../fashion_mnist/steps.h"

namespace {

using keen::Splits;

struct Strategy {
  const char* name;
  Splits batch;
  std::vector<keen::nn::Module::Annotation> weights;
  // Otherwise the optimizer's state is split as the weights are.
  bool splits_optimizer = false;
};

// How many numbers of the variables the first device holds.
long HeldByOneDevice(const keen::NamedVariables& variables) {
  long count = 0;
  for (const auto& [name, variable] : variables) count += keen::Shards(variable)[0].numel();
  return count;
}

void TrainWith(const Strategy& strategy) {
  keen::SetSeed(1);
  const keen::nn::Sequential model = fashion_mnist::Mlp({64, 256, 8});
  keen::Tensor pixels = Cast(256 * keen::RandomUniform({512, 64}), TF_UINT8);
  keen::Tensor labels = ArgMax(Slice(pixels, {0, 0}, {-1, 8}), 1, TF_INT32);

  keen::Mesh mesh({{"x", 4}});
  fashion_mnist::Batch batch{mesh.Shard(pixels, strategy.batch),
                             mesh.Shard(labels, strategy.batch)};
  model.Shard(mesh, strategy.weights);
  keen::optim::Adam adam(model, {.learning_rate = 0.01});
  if (strategy.splits_optimizer) {
    for (const auto& [name, state] : adam.Variables()) mesh.ShardVariable(state, {"x"});
  }

  float loss = 0;
  for (int step = 0; step < 30; ++step) loss = Train(model, adam, batch).item() / 512;

  std::printf("%-17s loss %.2f, a device holds %5ld weights and %5ld of Adam's state\n",
              strategy.name, loss, HeldByOneDevice(model.Variables()),
              HeldByOneDevice(adam.Variables()));
}

}  // namespace

int main() try {
  keen::SetCpuDevices(4);
  const keen::nn::Module::Annotation whole = {"*", {}};
  TrainWith({"replicated", {}, {whole}});
  TrainWith({"data-parallel", {"x"}, {whole}});
  // A weight is [outputs, inputs]. The first layer splits its outputs, and the second its inputs.
  TrainWith({"tensor-parallel", {}, {whole, {"0.*", {"x"}}, {"2.weight", {"", "x"}}}});
  TrainWith({"sharded optimizer", {"x"}, {whole}, /*splits_optimizer=*/true});
} catch (const std::exception& error) {
  std::fprintf(stderr, "sharded_training: %s\n", error.what());
  return 1;
}
