// Times TF_SessionRun of a SavedModel whose one input is called x, on the library that is named.
// Prints microseconds a run, milliseconds to load and run once, a checksum and the peak memory.
#include <algorithm>
#include <fstream>
#include <random>
#include <vector>

#include "tools/keen-bench/figures.h"
#include "tools/keen-bench/library.h"
#include "tools/keen-bench/timing.h"

namespace keen::bench {
namespace {

// Pixels, or tokens.
TF_Tensor* MakeInput(TF_Graph* graph, TF_Output input, int64_t batch) {
  std::vector<int64_t> shape(CALL(TF_GraphGetTensorNumDims, graph, input, status));
  CALL(TF_GraphGetTensorShape, graph, input, shape.data(), shape.size(), status);
  CheckStatus();
  shape[0] = batch;
  size_t count = 1;
  for (const int64_t size : shape) count *= size;
  const TF_DataType dtype = CALL(TF_OperationOutputType, input);
  TF_Tensor* tensor = CALL(TF_AllocateTensor, dtype, shape.data(), shape.size(), count * 4);
  void* data = CALL(TF_TensorData, tensor);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every library gets the same.
  if (dtype == TF_INT32) {
    std::generate_n(static_cast<int32_t*>(data), count, [&] { return random() % 30000; });
  } else {
    std::generate_n(static_cast<float*>(data), count, [&] { return (random() % 256) / 256.0F; });
  }
  return tensor;
}

void Measure(const char* folder, int64_t batch, double seconds, const char* output_file) {
  const double start = Seconds();
  TF_Graph* graph = CALL(TF_NewGraph);
  const char* tag = "serve";
  TF_Session* session = CALL(TF_LoadSessionFromSavedModel, CALL(TF_NewSessionOptions), nullptr,
                             folder, &tag, 1, graph, nullptr, status);
  CheckStatus();
  const TF_Output input{CALL(TF_GraphOperationByName, graph, "serve_x"), 0};
  const TF_Output output{CALL(TF_GraphOperationByName, graph, "StatefulPartitionedCall"), 0};
  if (input.oper == nullptr || output.oper == nullptr)
    Die("the model is not one of export_models.py's");
  TF_Tensor* feed = MakeInput(graph, input, batch);
  TF_Tensor* result = nullptr;
  const auto run = [&] {
    CALL(TF_DeleteTensor, result);
    CALL(TF_SessionRun, session, nullptr, &input, &feed, 1, &output, &result, 1, nullptr, 0,
         nullptr, status);
    CheckStatus();
  };
  run();
  const double first = Seconds() - start;
  for (int i = 0; i < 2; ++i) run();
  std::vector<double> times;
  for (const double timed = Seconds(); times.size() < 3 || Seconds() - timed < seconds;) {
    const double before = Seconds();
    run();
    times.push_back(Seconds() - before);
  }
  const auto* values = static_cast<const float*>(CALL(TF_TensorData, result));
  std::ofstream(output_file)
      .write(reinterpret_cast<const char*>(values), CALL(TF_TensorByteSize, result));
  PrintFigures(Median(times), first, values[0]);
}

}  // namespace
}  // namespace keen::bench

int main(int argc, char** argv) {
  using namespace keen::bench;
  if (argc != 6) Die("usage: keen-bench-session LIBRARY MODEL BATCH SECONDS OUTPUT_FILE");
  LoadLibrary(argv[1]);
  Measure(argv[2], std::strtol(argv[3], nullptr, 10), std::strtod(argv[4], nullptr), argv[5]);
}
