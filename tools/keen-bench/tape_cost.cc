// Times the training step of the Fashion-MNIST example with the tape and with derivatives written
// by hand. The two take turns, so that a machine's drift falls on both.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "examples/fashion_mnist/mlp.h"
#include "examples/fashion_mnist/steps.h"

namespace {

using fashion_mnist::Adam;
using fashion_mnist::Batch;
using fashion_mnist::Mlp;
using keen::Op;
using keen::Tensor;

constexpr int64_t kBatchSize = 200;
constexpr int64_t kPixels = 784;
constexpr int kRounds = 41;
constexpr int kStepsPerRound = 50;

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

template <typename Step>
double MicrosecondsPerStep(Step step) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kStepsPerRound; ++i) step().item();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / kStepsPerRound;
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Compare() {
  const Mlp model({kPixels, 256, 128, 10});
  Adam adam(model.weights);
  const Batch batch{Cast(256 * keen::RandomUniform({kBatchSize, kPixels}, 1), TF_UINT8),
                    Cast(10 * keen::RandomUniform({kBatchSize}, 1), TF_INT32)};
  std::vector<double> tape;
  std::vector<double> by_hand;
  for (int round = 0; round < kRounds; ++round) {
    tape.push_back(MicrosecondsPerStep([&] { return Train(model, adam, batch, 1e-6); }));
    by_hand.push_back(MicrosecondsPerStep([&] { return TrainByHand(model, adam, batch, 1e-6); }));
  }
  std::printf("tape %.0f us, by hand %.0f us, ratio %.3f\n", Median(tape), Median(by_hand),
              Median(tape) / Median(by_hand));
}

}  // namespace

int main() try { Compare(); } catch (const std::exception& error) {
  std::fprintf(stderr, "keen-bench-tape: %s\n", error.what());
  return 1;
}
