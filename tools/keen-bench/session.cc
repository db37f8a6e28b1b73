// Times TF_SessionRun of a SavedModel whose one input is called x, on the library that is named.
// Prints microseconds a run, milliseconds to load and run once, a checksum and the peak memory.
#include <fstream>
#include <random>
#include <vector>

#include "tools/keen-bench/figures.h"
#include "tools/keen-bench/model.h"
#include "tools/keen-bench/timing.h"

namespace keen::bench {
namespace {

// Pixels, or tokens.
HostTensor MakeInput(TF_Graph* graph, TF_Output input, int64_t batch) {
  std::vector<int64_t> shape(CALL(TF_GraphGetTensorNumDims, graph, input, status));
  CALL(TF_GraphGetTensorShape, graph, input, shape.data(), shape.size(), status);
  CheckStatus();
  shape[0] = batch;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every library gets the same.
  if (CALL(TF_OperationOutputType, input) == TF_INT32)
    return Generate(TF_INT32, shape, [&] { return static_cast<int32_t>(random() % 30000); });
  return Generate(TF_FLOAT, shape, [&] { return (random() % 256) / 256.0F; });
}

void Measure(const char* folder, int64_t batch, double seconds, const char* output_file) {
  const double start = Seconds();
  const Model model(folder);
  const HostTensor feed = MakeInput(model.graph, model.input, batch);
  HostTensor result;
  const auto run = [&] {
    result = nullptr;
    result = model.Run(feed);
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
  const auto* values = static_cast<const float*>(CALL(TF_TensorData, result.get()));
  std::ofstream(output_file)
      .write(reinterpret_cast<const char*>(values), CALL(TF_TensorByteSize, result.get()));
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
