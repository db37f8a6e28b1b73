// What is done with one batch, by any model that has `weights` and maps pixels to logits.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_STEPS_H_
#define KEEN_EXAMPLES_FASHION_MNIST_STEPS_H_

#include "adam.h"
#include "keen/keen.hpp"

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
template <typename Model>
keen::Tensor Train(const Model& model, Adam& adam, const Batch& batch, double learning_rate) {
  keen::Tape tape;
  for (const keen::Variable& weight : model.weights) tape.Watch(weight);
  keen::Tensor loss = Sum(CrossEntropy(model(Brightness(batch)), batch.labels));
  adam.Step(tape.Gradients(loss, {model.weights.begin(), model.weights.end()}), learning_rate);
  return loss;
}

template <typename Model>
keen::Tensor CountCorrect(const Model& model, const Batch& batch) {
  keen::Tensor guesses = ArgMax(model(Brightness(batch)), 1, TF_INT32);
  return Sum(Cast(guesses == batch.labels, TF_FLOAT));
}

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_STEPS_H_
