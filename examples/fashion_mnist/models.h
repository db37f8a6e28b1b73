// The classifiers, from [images, pixels] to the logits, [images, classes].
#ifndef KEEN_EXAMPLES_FASHION_MNIST_MODELS_H_
#define KEEN_EXAMPLES_FASHION_MNIST_MODELS_H_

#include <cmath>
#include <vector>

#include "dataset.h"
#include "keen/nn.hpp"

namespace fashion_mnist {

namespace nn = keen::nn;

// Weights in Glorot's range and biases of 0 learn faster here than the layers' defaults.
inline nn::Sequential WithGlorotWeights(nn::Sequential model) {
  for (const auto& [name, x] : model.Parameters()) {
    const int64_t fans = x.rank() == 1 ? 0 : x.numel() / x.size(-1) + x.numel() / x.size(-2);
    x.Assign(nn::Uniform(fans == 0 ? 0 : std::sqrt(6.0 / fans))(x.shape()));
  }
  return model;
}

// A multilayer perceptron. `widths` goes from the pixels to the classes.
inline nn::Sequential Mlp(const std::vector<int64_t>& widths) {
  std::vector<nn::Sequential::Layer> layers;
  for (size_t i = 1; i < widths.size(); ++i) {
    if (i > 1) layers.emplace_back(keen::Relu);
    layers.emplace_back(nn::Linear(widths[i - 1], widths[i]));
  }
  return WithGlorotWeights(nn::Sequential(layers));
}

// Two rounds of convolution, ReLU and pooling, then a perceptron.
inline nn::Sequential Cnn() {
  const auto pool = [](const keen::Tensor& x) { return MaxPool(Relu(x), 2); };
  return WithGlorotWeights(
      {[](const keen::Tensor& x) { return Reshape(x, {-1, kImageSide, kImageSide, 1}); },
       nn::Conv2d(1, 16, 3, {.padding = "SAME"}), pool, nn::Conv2d(16, 32, 3, {.padding = "SAME"}),
       pool, [](const keen::Tensor& x) { return Flatten(x, 1); },
       Mlp({kPixels / 16 * 32, 128, kClasses})});
}

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_MODELS_H_
