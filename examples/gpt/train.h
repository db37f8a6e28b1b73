// Training a GPT on one long sequence of tokens.
#ifndef KEEN_EXAMPLES_GPT_TRAIN_H_
#define KEEN_EXAMPLES_GPT_TRAIN_H_

#include <cstdint>
#include <string>

#include "gpt.h"
#include "keen/optim.hpp"

namespace gpt {

namespace optim = keen::optim;

inline optim::AdamW MakeOptimizer(const Gpt& model, int64_t steps, double rate) {
  const auto is_matrix = [](const std::string&, const keen::Variable& w) { return w.rank() == 2; };
  return optim::AdamW(model, {.learning_rate = optim::Warmup(
                                  steps / 20, optim::CosineDecay(rate, steps, rate / 10)),
                              .beta2 = 0.95,
                              .weight_decay = 0.1,
                              .decays = is_matrix});
}

// Takes one step on random pieces of `text`, and returns their loss.
inline Tensor TrainStep(const Gpt& model, optim::AdamW& optimizer, const Tensor& text,
                        int64_t batch) {
  const int64_t length = model.sizes.context;
  const Tensor places =
      keen::RandomInteger({batch, 1}, 0, text.size(0) - length) + keen::Arange(length, TF_INT64);
  const Tensor ids = Cast(Gather(text, places), TF_INT32);
  const Tensor next_ids = Cast(Gather(text, places + 1), TF_INT32);
  auto [loss, gradients] =
      nn::ValueAndGradients(model, [&] { return nn::CrossEntropy(model(ids), next_ids); });
  optim::ClipGradientNorm(gradients, 1);
  optimizer.Step(gradients);
  return loss;
}

}  // namespace gpt

#endif  // KEEN_EXAMPLES_GPT_TRAIN_H_
