// Times the training step of the Fashion-MNIST example with the tape and with derivatives written
// by hand.
#include <cstdio>
#include <vector>

#include "examples/fashion_mnist/mlp.h"
#include "examples/fashion_mnist/steps.h"
#include "tools/keen-bench/timing.h"

namespace {

using fashion_mnist::Adam;
using fashion_mnist::Batch;
using fashion_mnist::Mlp;
using keen::Op;
using keen::Tensor;

constexpr int64_t kBatchSize = 200;
constexpr int64_t kPixels = 784;

Tensor TrainByHand(const Mlp& model, Adam& adam, const Batch& batch, double learning_rate) {
  const std::vector<keen::Variable>& weights = model.weights;
  keen::Tensors inputs;
  Tensor x = Brightness(batch);
  for (size_t i = 0; i < weights.size(); i += 2) {
    inputs.push_back(i > 0 ? Relu(x) : x);
    x = MatMul(inputs.back(), weights[i]) + weights[i + 1];
  }
  const keen::Tensors loss =
      Op("SparseSoftmaxCrossEntropyWithLogits", {x, batch.labels}).Results(2);
  keen::Tensors gradients(weights.size());
  Tensor delta = loss[1];
  for (size_t layer = inputs.size(); layer-- > 0;) {
    gradients[2 * layer] = Op("MatMul", {inputs[layer], delta}).Bool("transpose_a", true).Result();
    gradients[2 * layer + 1] = Sum(delta, {0});
    if (layer == 0) break;
    delta = Op("MatMul", {delta, weights[2 * layer]}).Bool("transpose_b", true).Result();
    delta = Op("ReluGrad", {delta, inputs[layer]}).Result();
  }
  adam.Step(gradients, learning_rate);
  return Sum(loss[0]);
}

void Compare() {
  const Mlp model({kPixels, 256, 128, 10});
  Adam adam(model.weights);
  const Batch batch{Cast(256 * keen::RandomUniform({kBatchSize, kPixels}, 1), TF_UINT8),
                    Cast(10 * keen::RandomUniform({kBatchSize}, 1), TF_INT32)};
  const std::vector<double> times =
      keen::bench::TimeInTurns({[&] { Train(model, adam, batch, 1e-6).item(); },
                                [&] { TrainByHand(model, adam, batch, 1e-6).item(); }},
                               50);
  std::printf("tape %.0f us, by hand %.0f us, ratio %.3f\n", times[0], times[1],
              times[0] / times[1]);
}

}  // namespace

int main() try { Compare(); } catch (const std::exception& error) {
  std::fprintf(stderr, "keen-bench-tape: %s\n", error.what());
  return 1;
}
