// Trains data-parallel over processes, which all run this program. Under mpirun or srun, or with
// TF_CONFIG, it is one of them. Otherwise it starts two on this machine.
#include <cstdio>

#include "../fashion_mnist/models.h"
#include "../fashion_mnist/steps.h"
#include "keen/cluster.h"
#include "local_tasks.h"
#include "tensorflow/c/c_api_experimental.h"

namespace {

using keen::Checked;

constexpr int kBatch = 512;

int RunTask() try {
  int rank = 0;
  int size = 0;
  TF_Buffer* def = Checked(KEEN_ServerDefFromEnvironment, &rank, &size);
  Checked(TFE_EnableCollectiveOps, keen::CurrentContext(), def->data, def->length);
  TF_DeleteBuffer(def);

  // Equal seeds give each task the same weights and data. It computes only its part of the batch.
  keen::SetSeed(1);
  const keen::nn::Sequential model = fashion_mnist::Mlp({64, 256, 8});
  keen::optim::Adam adam(model, {.learning_rate = 0.01});
  keen::Tensor pixels = Cast(256 * keen::RandomUniform({kBatch, 64}), TF_UINT8);
  keen::Tensor labels = ArgMax(Slice(pixels, {0, 0}, {-1, 8}), 1, TF_INT32);
  const keen::Mesh mesh({{"data", size}});
  const fashion_mnist::Batch batch{mesh.Shard(pixels, {"data"}), mesh.Shard(labels, {"data"})};

  for (int step = 1; step <= 30; ++step) {
    // A read runs the collectives, so every task reads.
    const float loss = Train(model, adam, batch).item() / kBatch;
    if (rank == 0 && step % 10 == 0)
      std::printf("%d tasks, step %d: loss %.2f\n", size, step, loss);
  }
  // No task may go while another still needs it.
  Checked(TFE_WaitAtBarrier, keen::CurrentContext(), "done", 0);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cluster_training: %s\n", error.what());
  return 1;
}

bool WasLaunched() {
  TF_Status* status = TF_NewStatus();
  TF_DeleteBuffer(KEEN_ServerDefFromEnvironment(nullptr, nullptr, status));
  const bool was_launched = TF_GetCode(status) != TF_NOT_FOUND;
  TF_DeleteStatus(status);
  return was_launched;
}

}  // namespace

int main() try {
  return WasLaunched() ? RunTask() : local_tasks::Run(2, RunTask);
} catch (const std::exception& error) {
  std::fprintf(stderr, "cluster_training: %s\n", error.what());
  return 1;
}
