// Counts what a data-parallel training step sends, for 2 to 8 processes on loopback.
#include <array>
#include <cstdio>
#include <fstream>

#include "examples/cluster_training/local_tasks.h"
#include "examples/fashion_mnist/models.h"
#include "examples/fashion_mnist/steps.h"
#include "keen/cluster.h"
#include "keen/statistics.h"
#include "tensorflow/c/c_api_experimental.h"

namespace {

using keen::Checked;

constexpr int kSteps = 40;

// Of the whole machine, so nothing else may use loopback meanwhile.
double Loopback(const std::string& what) {
  double count = 0;
  std::ifstream("/sys/class/net/lo/statistics/tx_" + what) >> count;
  return count;
}

std::array<double, 4> Counts() {
  return {Loopback("bytes"), Loopback("packets"),
          static_cast<double>(KEEN_GetCounter(KEEN_COUNTER_RPC_MESSAGES)),
          static_cast<double>(KEEN_GetCounter(KEEN_COUNTER_RPC_BYTES))};
}

int RunTask() {
  int rank = 0;
  int size = 0;
  const TF_Buffer* def = Checked(KEEN_ServerDefFromEnvironment, &rank, &size);
  Checked(TFE_EnableCollectiveOps, keen::CurrentContext(), def->data, def->length);
  keen::SetSeed(1);
  const keen::nn::Sequential model = fashion_mnist::Mlp({784, 512, 256, 10});
  keen::optim::Adam adam(model, {.learning_rate = 0.01});
  keen::Tensor pixels = Cast(256 * keen::RandomUniform({840, 784}, /*seed=*/2), TF_UINT8);
  keen::Tensor labels = ArgMax(Slice(pixels, {0, 0}, {-1, 10}), 1, TF_INT32);
  const keen::Mesh mesh({{"data", size}});
  const fashion_mnist::Batch batch{mesh.Shard(pixels, {"data"}), mesh.Shard(labels, {"data"})};
  const auto train = [&](int steps) {
    for (int step = 0; step < steps; ++step) static_cast<void>(Train(model, adam, batch).item());
  };

  train(3);
  const std::array before = Counts();
  train(kSteps);
  const std::array after = Counts();
  const auto each = [&](int i) { return (after[i] - before[i]) / kSteps; };
  if (rank == 0)
    std::printf("%9d %17.0f %19.0f %17.0f %14.0f\n", size, each(0) / size, each(1) / size, each(2),
                each(3));
  Checked(TFE_WaitAtBarrier, keen::CurrentContext(), "done", 0);
  return 0;
}

}  // namespace

int main() try {
  std::puts("processes  bytes a process  packets a process  leader's messages  their bytes");
  for (const int count : {2, 3, 4, 6, 8}) {
    if (local_tasks::Run(count, RunTask) != 0) return 1;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "keen-bench-traffic: %s\n", error.what());
  return 1;
}
