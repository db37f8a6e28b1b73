// Trains one model in four ways. Only the annotations differ, and so the losses agree.
#include <cstdio>
#include <vector>

#include "../fashion_mnist/mlp.h"
#include "../fashion_mnist/steps.h"

namespace {

using keen::Splits;

struct Strategy {
  const char* name;
  Splits batch;
  std::vector<Splits> weights;  // matrix, bias, matrix, bias
  std::vector<Splits> optimizer_state;
};

// How many numbers of a variable the first device holds.
int64_t HeldByOneDevice(const keen::Variable& variable) {
  int64_t count = 1;
  for (int64_t size : keen::Shards(variable)[0].shape()) count *= size;
  return count;
}

void TrainWith(const Strategy& strategy) {
  TFE_ContextClearCaches(keen::CurrentContext());  // Restarts the random numbers.
  fashion_mnist::Mlp model({64, 256, 8});
  fashion_mnist::Adam adam(model.weights);
  keen::Tensor pixels = Cast(256 * keen::RandomUniform({512, 64}, /*seed=*/2), TF_UINT8);
  keen::Tensor labels = ArgMax(Slice(pixels, {0, 0}, {-1, 8}), 1, TF_INT32);

  keen::Mesh mesh({{"x", 4}});
  fashion_mnist::Batch batch{mesh.Shard(pixels, strategy.batch),
                             mesh.Shard(labels, strategy.batch)};
  for (size_t i = 0; i < model.weights.size(); ++i) {
    mesh.ShardVariable(model.weights[i], strategy.weights[i]);
    for (const keen::Variable& state : adam.state(i))
      mesh.ShardVariable(state, strategy.optimizer_state[i]);
  }

  float loss = 0;
  for (int step = 0; step < 30; ++step) loss = Train(model, adam, batch, 0.01).item() / 512;

  long weights = 0;
  long state = 0;
  for (size_t i = 0; i < model.weights.size(); ++i) {
    weights += HeldByOneDevice(model.weights[i]);
    for (const keen::Variable& each : adam.state(i)) state += HeldByOneDevice(each);
  }
  std::printf("%-17s loss %.2f, a device holds %5ld weights and %5ld of Adam's state\n",
              strategy.name, loss, weights, state);
}

}  // namespace

int main() try {
  keen::SetCpuDevices(4);
  const std::vector<Splits> whole(4);
  const std::vector<Splits> columns_then_rows = {{"", "x"}, {"x"}, {"x"}, {}};
  const std::vector<Splits> rows(4, {"x"});
  TrainWith({"replicated", {}, whole, whole});
  TrainWith({"data-parallel", {"x"}, whole, whole});
  TrainWith({"tensor-parallel", {}, columns_then_rows, columns_then_rows});
  TrainWith({"sharded optimizer", {"x"}, whole, rows});
} catch (const std::exception& error) {
  std::fprintf(stderr, "sharded_training: %s\n", error.what());
  return 1;
}
