// Trains up to step 70, from the checkpoint if there is one, and saves that at step 60.
#include <cstdio>

#include "keen/optim.hpp"

int main(int /*argc*/, char** argv) {
  using namespace keen;
  const nn::Sequential model{nn::Embedding(16, 8), nn::Dropout(0.2), nn::LayerNorm(8),
                             nn::MultiheadAttention(8, 2, {.is_causal = true, .dropout = 0.2}),
                             nn::Linear(8, 16)};
  optim::AdamW optimizer(model, {.learning_rate = optim::CosineDecay(0.01, 100)});
  if (optim::CheckpointExists(argv[1])) optim::LoadCheckpoint(argv[1], model, optimizer);
  const auto step = [&] {
    const Tensor ids = Cast(16 * RandomUniform({2, 8}), TF_INT32);
    auto [loss, gradients] =
        nn::ValueAndGradients(model, [&] { return nn::CrossEntropy(model(ids), ids); });
    optim::ClipGradientNorm(gradients, 1);
    optimizer.Step(gradients);
    return loss;
  };
  while (optimizer.steps() < 70) {
    const float loss = step().item();
    std::printf("%a\n", loss);
    if (optimizer.steps() == 60) optim::SaveCheckpoint(argv[1], model, optimizer);
  }
}
