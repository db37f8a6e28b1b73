#include "model.h"

#include <cmath>

namespace fashion_mnist {
namespace {

constexpr float kBeta1 = 0.9f;
constexpr float kBeta2 = 0.999f;
constexpr float kEpsilon = 1e-7f;

Tensor ToFloat(const Tensor& x) { return Op("Cast", {x}).Type("DstT", TF_FLOAT).Result(); }

Tensor SumOverBatch(const Tensor& x) { return Op("Sum", {x, IntScalar(0)}).Result(); }

// Glorot's uniform initialisation.
std::vector<float> RandomWeights(int64_t inputs, int64_t outputs, std::mt19937& random) {
  float limit = std::sqrt(6.0f / (inputs + outputs));
  std::uniform_real_distribution<float> uniform(-limit, limit);
  std::vector<float> weights(inputs * outputs);
  for (float& weight : weights) weight = uniform(random);
  return weights;
}

}  // namespace

Parameter::Parameter(const Shape& shape, const std::vector<float>& values)
    : value_(shape, values),
      mean_(shape, std::vector<float>(values.size())),
      mean_square_(shape, std::vector<float>(values.size())) {}

void Parameter::Update(const Tensor& gradient, const Tensor& step_size) {
  Tensor mean = mean_.Read() * Scalar(kBeta1) + gradient * Scalar(1 - kBeta1);
  Tensor square = gradient * gradient;
  Tensor mean_square = mean_square_.Read() * Scalar(kBeta2) + square * Scalar(1 - kBeta2);
  mean_.Assign(mean);
  mean_square_.Assign(mean_square);
  value_.Subtract(step_size * mean / (Op("Sqrt", {mean_square}).Result() + Scalar(kEpsilon)));
}

Model::Model(const std::vector<int64_t>& widths, std::mt19937& random) {
  for (size_t i = 1; i < widths.size(); ++i) {
    int64_t inputs = widths[i - 1];
    int64_t outputs = widths[i];
    layers_.push_back(
        {.weights = Parameter({inputs, outputs}, RandomWeights(inputs, outputs, random)),
         .bias = Parameter({outputs}, std::vector<float>(outputs))});
  }
}

std::vector<Tensor> Model::Forward(const Tensor& pixels) const {
  std::vector<Tensor> activations = {ToFloat(pixels) * Scalar(1.0f / 255)};
  for (const Layer& layer : layers_) {
    Tensor product = Op("MatMul", {activations.back(), layer.weights.Read()}).Result();
    Tensor sum = Op("BiasAdd", {product, layer.bias.Read()}).Result();
    activations.push_back(&layer == &layers_.back() ? sum : Op("Relu", {sum}).Result());
  }
  return activations;
}

Tensor Model::Train(const Batch& batch, float learning_rate) {
  ++steps_;
  float bias_correction = std::sqrt(1 - std::pow(kBeta2, steps_)) / (1 - std::pow(kBeta1, steps_));
  // A new value every step, but only an argument to the compiled kernels.
  Tensor step_size = Scalar(learning_rate * bias_correction);

  std::vector<Tensor> activations = Forward(batch.pixels);
  // `delta` is the gradient of the summed loss with respect to a layer's output before its ReLU.
  // Adam ignores a gradient's scale, so the sum serves as well as the mean.
  auto [losses, delta] =
      Op("SparseSoftmaxCrossEntropyWithLogits", {activations.back(), batch.labels}).Results<2>();
  for (int i = layers_.size() - 1; i >= 0; --i) {
    Layer& layer = layers_[i];
    const Tensor& input = activations[i];
    Tensor weights_gradient = Op("MatMul", {input, delta}).Bool("transpose_a", true).Result();
    Tensor bias_gradient = SumOverBatch(delta);
    if (i > 0) {
      delta = Op("MatMul", {delta, layer.weights.Read()}).Bool("transpose_b", true).Result();
      delta = Op("ReluGrad", {delta, input}).Result();
    }
    layer.weights.Update(weights_gradient, step_size);
    layer.bias.Update(bias_gradient, step_size);
  }
  return SumOverBatch(losses);
}

Tensor Model::CountCorrect(const Batch& batch) const {
  Tensor logits = Forward(batch.pixels).back();
  Tensor guesses = Op("ArgMax", {logits, IntScalar(1)}).Type("output_type", TF_INT32).Result();
  return SumOverBatch(ToFloat(Op("Equal", {guesses, batch.labels}).Result()));
}

}  // namespace fashion_mnist
