// The Adam optimizer.
#ifndef KEEN_EXAMPLES_FASHION_MNIST_ADAM_H_
#define KEEN_EXAMPLES_FASHION_MNIST_ADAM_H_

#include <cmath>
#include <vector>

#include "keen/keen.hpp"

namespace fashion_mnist {

class Adam {
 public:
  explicit Adam(const std::vector<keen::Variable>& weights) {
    for (const keen::Variable& weight : weights) {
      slots_.push_back({.weight = weight,
                        .mean = keen::Variable(ZerosLike(weight)),
                        .mean_square = keen::Variable(ZerosLike(weight))});
    }
  }

  // The running means of a weight.
  std::vector<keen::Variable> state(size_t weight) const {
    return {slots_[weight].mean, slots_[weight].mean_square};
  }

  int steps() const { return steps_; }
  void set_steps(int steps) { steps_ = steps; }

  // Takes a gradient for each weight.
  void Step(const keen::Tensors& gradients, double learning_rate) {
    ++steps_;
    // A new value every step, but only an argument to the compiled kernels.
    double step_size =
        learning_rate * std::sqrt(1 - std::pow(kBeta2, steps_)) / (1 - std::pow(kBeta1, steps_));
    for (size_t i = 0; i < slots_.size(); ++i) {
      auto& [weight, mean, mean_square] = slots_[i];
      mean.Assign(kBeta1 * mean + (1 - kBeta1) * gradients[i]);
      mean_square.Assign(kBeta2 * mean_square + (1 - kBeta2) * Square(gradients[i]));
      weight -= step_size * mean / (Sqrt(mean_square) + kEpsilon);
    }
  }

 private:
  static constexpr double kBeta1 = 0.9;
  static constexpr double kBeta2 = 0.999;
  static constexpr double kEpsilon = 1e-7;

  // A weight, with the running means of its gradient and of that squared.
  struct Slot {
    keen::Variable weight, mean, mean_square;
  };

  std::vector<Slot> slots_;
  int steps_ = 0;
};

}  // namespace fashion_mnist

#endif  // KEEN_EXAMPLES_FASHION_MNIST_ADAM_H_
