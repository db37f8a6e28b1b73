// A convolutional network: two rounds of convolution, ReLU and pooling, then a perceptron.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_CNN_H_
#define KEEN_EXAMPLES_FASHION_MNIST_CNN_H_

#include <vector>

#include "dataset.h"
#include "keen/keen.hpp"
#include "mlp.h"

namespace fashion_mnist {

class Cnn {
 public:
  Cnn() {
    weights = head_.weights;
    for (const Layer& layer : layers_) weights.insert(weights.end(), {layer.filter, layer.bias});
  }

  // From [images, pixels] to the logits, [images, classes].
  keen::Tensor operator()(const keen::Tensor& pixels) const {
    keen::Tensor x = Reshape(pixels, {-1, kImageSide, kImageSide, 1});
    for (const Layer& layer : layers_) x = MaxPool(Relu(Conv2D(x, layer.filter) + layer.bias), 2);
    return head_(Reshape(x, {-1, kFeatures}));
  }

  std::vector<keen::Variable> weights;

 private:
  static constexpr int64_t kChannels = 32;
  static constexpr int64_t kFeatures = kPixels / 16 * kChannels;

  struct Layer {
    Layer(int64_t inputs, int64_t outputs)
        : filter(RandomWeight({3, 3, inputs, outputs}, 9 * inputs, 9 * outputs)),
          bias(keen::Full({outputs}, 0)) {}

    keen::Variable filter, bias;
  };

  std::vector<Layer> layers_ = {{1, kChannels / 2}, {kChannels / 2, kChannels}};
  Mlp head_{{kFeatures, 128, kClasses}};
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_CNN_H_
