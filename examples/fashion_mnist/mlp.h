// A multilayer perceptron.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_MLP_H_
#define KEEN_EXAMPLES_FASHION_MNIST_MLP_H_

#include <cmath>
#include <cstdint>
#include <vector>

#include "keen/keen.hpp"

namespace fashion_mnist {

// Random values in Glorot's range, for a weight with that many inputs and outputs.
inline keen::Variable RandomWeight(const keen::Shape& shape, int64_t inputs, int64_t outputs) {
  double limit = std::sqrt(6.0 / (inputs + outputs));
  return keen::Variable((2 * keen::RandomUniform(shape, /*seed=*/1) - 1) * limit);
}

struct Mlp {
  // `widths` goes from the pixels to the classes.
  explicit Mlp(const std::vector<int64_t>& widths) {
    for (size_t i = 1; i < widths.size(); ++i) {
      weights.push_back(RandomWeight({widths[i - 1], widths[i]}, widths[i - 1], widths[i]));
      weights.emplace_back(keen::Full({widths[i]}, 0));
    }
  }

  // From [images, pixels] to the logits, [images, classes].
  keen::Tensor operator()(keen::Tensor x) const {
    for (size_t i = 0; i < weights.size(); i += 2) {
      if (i > 0) x = Relu(x);
      x = MatMul(x, weights[i]) + weights[i + 1];
    }
    return x;
  }

  std::vector<keen::Variable> weights;  // each layer's matrix, then its bias
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_MLP_H_
