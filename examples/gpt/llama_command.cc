// Generating token ids with a Llama.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <stdexcept>

#include "commands.h"
#include "decoder.h"
#include "llama.h"

namespace gpt {

void RunLlama(const LlamaOptions& options, const SampleOptions& sampling) {
  const llama::Llama model = llama::Load(options.folder, options.dtype);
  if (const int32_t id = std::ranges::max(options.ids); id >= model.config.vocabulary) {
    throw std::runtime_error("--ids has " + std::to_string(id) + "; expected ids below " +
                             std::to_string(model.config.vocabulary) + ", the vocabulary's size");
  }
  Decoder decoder(model);
  std::vector<int32_t> ids = options.ids;
  keen::Tensors all_logits;
  std::vector<double> times;
  while (std::ssize(times) < sampling.tokens) {
    const auto start = std::chrono::steady_clock::now();
    const keen::Tensor logits = decoder.Feed(ids);
    ids = {Choose(logits, sampling)};
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::printf(times.empty() ? "%d" : ",%d", ids[0]);
    std::fflush(stdout);
    times.push_back(time.count());
    if (!options.logits_file.empty()) all_logits.push_back(logits);
    if (std::ranges::count(model.config.end_tokens, ids[0]) > 0) break;
  }
  std::printf("\n");
  std::fflush(stdout);
  if (!all_logits.empty()) keen::SaveTensor(options.logits_file, Stack(all_logits));
  const double first = times[0];
  const double all = std::accumulate(times.begin(), times.end(), 0.0);
  std::ranges::sort(times);
  std::fprintf(stderr, "first token %.1f ms, median %.2f ms, all %.0f ms\n", first,
               times[times.size() / 2], all);
}

}  // namespace gpt
