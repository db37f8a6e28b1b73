// Times the training step of the Fashion-MNIST example with the tape and with derivatives written
// by hand.
#include <cstdio>
#include <vector>

#include "examples/fashion_mnist/models.h"
#include "examples/fashion_mnist/steps.h"
#include "tools/keen-bench/timing.h"

namespace {

using fashion_mnist::Batch;
using keen::Op;
using keen::Tensor;
using keen::nn::Sequential;
using keen::optim::Adam;

constexpr int64_t kBatchSize = 200;
constexpr int64_t kPixels = 784;

Tensor TrainByHand(const Sequential& model, Adam& adam, const Batch& batch) {
  const keen::NamedVariables parameters = model.Parameters();
  const auto name = [](size_t layer, const char* part) { return std::to_string(2 * layer) + part; };
  const auto weight = [&](size_t layer) { return parameters.at(name(layer, ".weight")); };
  keen::Tensors inputs;
  Tensor x = Brightness(batch);
  for (size_t layer = 0; 2 * layer < parameters.size(); ++layer) {
    inputs.push_back(layer > 0 ? Relu(x) : x);
    x = MatMulTransposed(inputs.back(), weight(layer)) + parameters.at(name(layer, ".bias"));
  }
  const keen::Tensors loss =
      Op("SparseSoftmaxCrossEntropyWithLogits", {x, batch.labels}).Results(2);
  keen::NamedGradients gradients;
  Tensor delta = loss[1];
  for (size_t layer = inputs.size(); layer-- > 0;) {
    gradients[name(layer, ".weight")].values =
        Op("MatMul", {delta, inputs[layer]}).Bool("transpose_a", true).Result();
    gradients[name(layer, ".bias")].values = Sum(delta, {0});
    if (layer == 0) break;
    delta = Op("ReluGrad", {MatMul(delta, weight(layer)), inputs[layer]}).Result();
  }
  adam.Step(gradients);
  return Sum(loss[0]);
}

void Compare() {
  const Sequential model = fashion_mnist::Mlp({kPixels, 256, 128, 10});
  Adam adam(model, {.learning_rate = 1e-6});
  const Batch batch{Cast(256 * keen::RandomUniform({kBatchSize, kPixels}, 1), TF_UINT8),
                    Cast(10 * keen::RandomUniform({kBatchSize}, 1), TF_INT32)};
  const std::vector<double> times = keen::bench::TimeInTurns(
      {[&] { Train(model, adam, batch).item(); }, [&] { TrainByHand(model, adam, batch).item(); }},
      50);
  std::printf("tape %.0f us, by hand %.0f us, ratio %.3f\n", times[0], times[1],
              times[0] / times[1]);
}

}  // namespace

int main() try { Compare(); } catch (const std::exception& error) {
  std::fprintf(stderr, "keen-bench-tape: %s\n", error.what());
  return 1;
}
