// Times a program (program.py) on any library that exports the eager C API.
// Prints: median step (us), first step (ms), checksum of the second step, peak memory (MB).
#include <cmath>
#include <cstdlib>
#include <vector>

#include "figures.h"
#include "library.h"
#include "replayer.h"
#include "timing.h"

namespace keen::bench {
namespace {

constexpr int kBatches = 10;

// Weighted by position, so that a permuted result differs too.
double Checksum(TF_Tensor* tensor) {
  const auto* values = static_cast<const float*>(CALL(TF_TensorData, tensor));
  size_t count = CALL(TF_TensorByteSize, tensor) / sizeof(float);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += std::abs(values[i]) * static_cast<double>(1 + i % 7);
  return sum;
}

// The median over batches of equal duration. A batch's mean includes any work that was deferred
// from earlier steps.
double SecondsPerStep(Replayer& replayer, double duration) {
  std::vector<double> means;
  for (int number = 0; means.size() < kBatches;) {
    int steps = 0;
    double start = Seconds();
    for (; steps == 0 || Seconds() - start < duration / kBatches; ++steps) {
      replayer.RunStep(number++);
    }
    means.push_back((Seconds() - start) / steps);
  }
  return Median(means);
}

void Main(int argc, char** argv) {
  double duration = argc == 4 ? std::strtod(argv[2], nullptr) : 0;
  if (!(duration > 0)) Die("usage: keen-bench-replay LIBRARY SECONDS DEVICE < program");
  LoadLibrary(argv[1]);
  Replayer replayer(argv[3]);

  double start = Seconds();
  replayer.RunStep(0);
  double first = Seconds() - start;
  double checksum = Checksum(replayer.RunStepAndRead(1));
  PrintFigures(SecondsPerStep(replayer, duration), first, checksum);
}

}  // namespace
}  // namespace keen::bench

int main(int argc, char** argv) { keen::bench::Main(argc, argv); }
