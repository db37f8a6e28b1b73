// Times a library between two processes on loopback: a chain of small remote ops, and a large
// all-reduce.
#include <functional>
#include <vector>

#include "examples/cluster_training/local_tasks.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tools/keen-bench/library.h"
#include "tools/keen-bench/timing.h"

using namespace keen::bench;

namespace {

using Handle = TFE_TensorHandle*;

constexpr int kChainLength = 100;
constexpr int64_t kReducedFloats = int64_t{16} << 20;

std::string DeviceOf(int task) {
  return "/job:worker/replica:0/task:" + std::to_string(task) + "/device:CPU:0";
}

TF_Buffer* ServerDef(const std::vector<std::string>& addresses, int task) {
  std::string text = "cluster { job { name: 'worker' ";
  for (size_t i = 0; i < addresses.size(); ++i)
    text += "tasks { key: " + std::to_string(i) + " value: '" + addresses[i] + "' } ";
  text += "} } job_name: 'worker' protocol: 'grpc' task_index: " + std::to_string(task) +
          " default_session_config { experimental { collective_group_leader: "
          "'/job:worker/replica:0/task:0' } }";
  TF_Buffer* def = CALL(TFE_GetServerDef, text.c_str(), status);
  CheckStatus();
  return def;
}

template <typename T>
Handle Filled(TF_DataType dtype, const std::vector<int64_t>& shape, T value) {
  return NewHandle(dtype, shape, std::vector<T>(shape.empty() ? 1 : shape[0], value).data());
}

Handle Execute(TFE_Op* op, const std::string& device, const std::vector<Handle>& inputs) {
  CALL(TFE_OpSetDevice, op, device.c_str(), status);
  for (Handle input : inputs) CALL(TFE_OpAddInput, op, input, status);
  Handle result = nullptr;
  int count = 1;
  CALL(TFE_Execute, op, &result, &count, status);
  CheckStatus();
  CALL(TFE_DeleteOp, op);
  return result;
}

// Deletes the handle.
void ExpectLast(Handle handle, float expected) {
  TF_Tensor* tensor = CALL(TFE_TensorHandleResolve, handle, status);
  CheckStatus();
  const int64_t last = CALL(TF_TensorElementCount, tensor) - 1;
  if (static_cast<float*>(CALL(TF_TensorData, tensor))[last] != expected) Die("wrong result");
  CALL(TF_DeleteTensor, tensor);
  CALL(TFE_DeleteTensorHandle, handle);
}

// The first fifth of the rounds warms up.
double MedianMicroseconds(int rounds, const std::function<void()>& step) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    const double start = Seconds();
    step();
    if (round >= rounds / 5) times.push_back(Seconds() - start);
  }
  return Median(times) * 1e6;
}

void Serve(const TF_Buffer& def) {
  TF_Server* server = CALL(TF_NewServer, def.data, def.length, status);
  CheckStatus();
  CALL(TF_ServerStart, server, status);
}

void TimeChain(const TF_Buffer& def) {
  TFE_Context* context = Target("CPU:0").context;
  CALL(TFE_ContextSetServerDef, context, 0, def.data, def.length, status);
  CheckStatus();
  const std::string device = DeviceOf(1);
  Handle one = CALL(TFE_TensorHandleCopyToDevice, Filled(TF_FLOAT, {16}, 1.0F), context,
                    device.c_str(), status);
  const double time = MedianMicroseconds(500, [&] {
    Handle sum = one;
    for (int i = 0; i < kChainLength; ++i) {
      Handle next = Execute(CALL(TFE_NewOp, context, "AddV2", status), device, {sum, one});
      if (sum != one) CALL(TFE_DeleteTensorHandle, sum);
      sum = next;
    }
    ExpectLast(sum, kChainLength + 1);
  });
  std::printf("%d remote ops and a read: %.0f us\n", kChainLength, time);
}

void TimeAllReduce(const TF_Buffer& def, int task) {
  TFE_Context* context = Target("CPU:0").context;
  CALL(TFE_EnableCollectiveOps, context, def.data, def.length, status);
  CheckStatus();
  for (const int64_t count : {int64_t{1}, kReducedFloats}) {
    const std::vector<Handle> inputs = {Filled(TF_FLOAT, {count}, 1.0F + task),
                                        Filled(TF_INT32, {}, 2), Filled(TF_INT32, {}, 1),
                                        Filled(TF_INT32, {}, count == 1 ? 1 : 2)};
    const double time = MedianMicroseconds(count == 1 ? 500 : 25, [&] {
      TFE_Op* op = CALL(TFE_NewOp, context, "CollectiveReduceV2", status);
      CALL(TFE_OpSetAttrString, op, "merge_op", "Add", 3);
      CALL(TFE_OpSetAttrString, op, "final_op", "Id", 2);
      ExpectLast(Execute(op, DeviceOf(task), inputs), 3);
    });
    if (task == 0)
      std::printf("all-reduce of %lld bytes: %.0f us\n", static_cast<long long>(count) * 4, time);
  }
}

// Task 1 stays until task 0 is done.
void InTwoProcesses(const char* path, const std::function<void(const TF_Buffer&, int)>& body) {
  const std::vector<std::string> addresses = {local_tasks::ReserveAddress(),
                                              local_tasks::ReserveAddress()};
  std::vector<pid_t> tasks;
  for (const int task : {0, 1}) {
    if (tasks.emplace_back(fork()) != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    LoadLibrary(path);
    body(*ServerDef(addresses, task), task);
    static_cast<void>(std::fflush(stdout));
    if (task == 1) pause();
    _exit(0);
  }
  if (tasks[0] < 0 || tasks[1] < 0) Die("cannot fork");
  int outcome = 0;
  waitpid(tasks[0], &outcome, 0);
  kill(tasks[1], SIGKILL);
  waitpid(tasks[1], nullptr, 0);
  if (outcome != 0) Die("the benchmark has failed");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) Die("usage: keen-bench-cluster LIBRARY");
  InTwoProcesses(argv[1],
                 [](const TF_Buffer& def, int task) { task == 0 ? TimeChain(def) : Serve(def); });
  InTwoProcesses(argv[1], TimeAllReduce);
} catch (const std::exception& error) {
  Die(error.what());
}
