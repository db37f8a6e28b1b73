// What is done with one batch.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_STEPS_H_
#define KEEN_EXAMPLES_FASHION_MNIST_STEPS_H_

#include "keen/optim.hpp"
#include "models.h"

namespace fashion_mnist {

struct Batch {
  keen::Tensor pixels;  // uint8 [images, pixels]
  keen::Tensor labels;  // int32 [images]
};

inline keen::Tensor Brightness(const Batch& batch) {
  return Cast(batch.pixels, TF_FLOAT) * (1.0 / 255);
}

// Takes one step, and returns the sum of the batch's losses. Adam ignores a gradient's scale, so
// the sum serves as well as the mean.
inline keen::Tensor Train(const nn::Sequential& model, keen::optim::Adam& adam,
                          const Batch& batch) {
  const auto [loss, gradients] = nn::ValueAndGradients(
      model, [&] { return Sum(keen::CrossEntropy(model(Brightness(batch)), batch.labels)); });
  adam.Step(gradients);
  return loss;
}

inline keen::Tensor CountCorrect(const nn::Sequential& model, const Batch& batch) {
  keen::Tensor guesses = ArgMax(model(Brightness(batch)), 1, TF_INT32);
  return Sum(Cast(guesses == batch.labels, TF_FLOAT));
}

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_STEPS_H_
