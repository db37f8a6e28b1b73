// Times mlp_train's step at batch 1024 on one device and data-parallel on two, each with one
// thread, and the partitioning of such a step for a small mesh and a large one.
#include <cstdio>

#include "examples/fashion_mnist/models.h"
#include "examples/fashion_mnist/steps.h"
#include "keen/statistics.h"
#include "lib/formats/protos/config.pb.h"
#include "tools/keen-bench/partition_time.h"
#include "tools/keen-bench/timing.h"

namespace {

using keen::bench::TimeInTurns;

constexpr int64_t kBatchSize = 1024;

struct Trainer {
  void Step() { Train(model, adam, batch).item(); }

  keen::nn::Sequential model = fashion_mnist::Mlp({784, 512, 256, 10});
  keen::optim::Adam adam{model, {.learning_rate = 1e-6}};
  fashion_mnist::Batch batch{Cast(256 * keen::RandomUniform({kBatchSize, 784}, 1), TF_UINT8),
                             Cast(10 * keen::RandomUniform({kBatchSize}, 1), TF_INT32)};
};

void CompareTraining() {
  Trainer alone;
  Trainer parallel;
  const keen::Mesh mesh({{"data", 2}});
  parallel.batch = {mesh.Shard(parallel.batch.pixels, {"data"}),
                    mesh.Shard(parallel.batch.labels, {"data"})};
  const std::vector<double> times =
      TimeInTurns({[&] { alone.Step(); }, [&] { parallel.Step(); }}, 5);
  std::printf("mlp_train: one device %.0f us, two %.0f us, ratio %.2f\n", times[0], times[1],
              times[0] / times[1]);
}

void MeasureBytes() {
  const int64_t before = KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES);
  const keen::nn::Sequential model = fashion_mnist::Mlp({784, 512, 256, 10});
  const keen::Mesh mesh({{"x", 4}});
  model.Shard(mesh, {{"*", {"x"}}});
  int64_t whole = 0;
  for (const auto& [name, weight] : model.Parameters())
    whole += std::ssize(weight.Read().values()) * 4;
  const int64_t held = (KEEN_GetCounter(KEEN_COUNTER_LIVE_BYTES) - before) / 4;
  std::printf("weights: %ld bytes, of which each of four devices holds %ld\n", whole, held);
}

}  // namespace

int main() try {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  keen::proto::ConfigProto config;
  config.set_intra_op_parallelism_threads(1);
  const std::string one_thread = config.SerializeAsString();
  keen::Checked(TFE_ContextOptionsSetConfig, options, one_thread.data(), one_thread.size());
  const keen::ContextScope scope(keen::Checked(TFE_NewContext, options));
  TFE_DeleteContextOptions(options);
  keen::SetCpuDevices(4);
  MeasureBytes();
  CompareTraining();
  const std::vector<double> times =
      TimeInTurns({keen::bench::Partitioning(4), keen::bench::Partitioning(1024)}, 20);
  std::printf("partitioning: 4 devices %.0f us, 1024 devices %.0f us, ratio %.2f\n", times[0],
              times[1], times[1] / times[0]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "keen-bench-sharding: %s\n", error.what());
  return 1;
}
