// Times a training step of the GPT example's model, with a vocabulary of 8,192.
// Usage: keen-bench-gpt [BATCH WIDTH CONTEXT]
#include <cstdio>
#include <string>
#include <vector>

#include "examples/gpt/train.h"
#include "timing.h"

int main(int argc, char** argv) try {
  constexpr int kSteps = 40;
  const auto size = [&](int i, int64_t usual) { return i < argc ? std::stol(argv[i]) : usual; };
  keen::SetSeed(1);
  const gpt::Gpt model({.vocabulary = 8192, .context = size(3, 128), .width = size(2, 128)});
  const keen::Tensor text = keen::RandomInteger({400000}, 0, model.sizes.vocabulary);
  keen::optim::AdamW optimizer = gpt::MakeOptimizer(model, kSteps, 3e-3);
  std::vector<double> times;
  for (int step = 0; step < kSteps; ++step) {
    const double start = keen::bench::Seconds();
    gpt::TrainStep(model, optimizer, text, size(1, 4)).item();
    // Reading the loss does not wait for the update if the trace was cut before it.
    keen::Checked(TFE_ContextAsyncWait, keen::CurrentContext());
    times.push_back(1e3 * (keen::bench::Seconds() - start));
  }
  std::printf("first step %.0f ms, median %.1f ms\n", times[0], keen::bench::Median(times));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
