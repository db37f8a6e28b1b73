// A multilayer perceptron that learns by backpropagation and Adam.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_MODEL_H_
#define KEEN_EXAMPLES_FASHION_MNIST_MODEL_H_

#include <cstdint>
#include <random>
#include <vector>

#include "eager.h"

namespace fashion_mnist {

struct Batch {
  Tensor pixels;  // uint8 [images, pixels]
  Tensor labels;  // int32 [images]
};

// A trained variable, with Adam's running means of its gradient and squared gradient.
class Parameter {
 public:
  Parameter(const Shape& shape, const std::vector<float>& values);

  Tensor Read() const { return value_.Read(); }
  void Update(const Tensor& gradient, const Tensor& step_size);

 private:
  Variable value_, mean_, mean_square_;
};

class Model {
 public:
  // `widths` goes from the pixels to the classes.
  Model(const std::vector<int64_t>& widths, std::mt19937& random);

  // Takes one step of Adam, and returns the sum of the batch's losses.
  Tensor Train(const Batch& batch, float learning_rate);

  // Returns how many of the batch's images the model labels correctly, as a float.
  Tensor CountCorrect(const Batch& batch) const;

 private:
  struct Layer {
    Parameter weights, bias;
  };

  // Returns the input of each layer, followed by the logits.
  std::vector<Tensor> Forward(const Tensor& pixels) const;

  std::vector<Layer> layers_;
  int steps_ = 0;
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_MODEL_H_
