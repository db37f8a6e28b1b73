// Adam and AdamW, with PyTorch's formulas.
#ifndef KEEN_CPP_OPTIM_ADAM_HPP_
#define KEEN_CPP_OPTIM_ADAM_HPP_

#include <cmath>
#include <optional>

#include "keen/cpp/optim/optimizer.hpp"

namespace keen {
inline namespace v1 {
namespace optim {

struct AdamOptions {
  Schedule learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  std::optional<double> weight_decay = {};  // by default 0 for Adam, and 0.01 for AdamW
  ParameterFilter decays = {};              // which parameters decay; by default all
  // Whether a sparse gradient updates only its own rows, as in PyTorch's SparseAdam.
  bool sparse = false;
};

// Weight decay adds to the gradient.
class Adam : public Optimizer {
 public:
  explicit Adam(const NamedVariables& parameters, const AdamOptions& options = {})
      : Adam(parameters, options, /*is_decoupled=*/false) {}
  explicit Adam(const nn::Module& model, const AdamOptions& options = {})
      : Adam(model.Parameters(), options) {}

 private:
  friend class AdamW;

  Adam(const NamedVariables& parameters, const AdamOptions& options, bool is_decoupled)
      : Optimizer(is_decoupled ? "AdamW" : "Adam", parameters, {"exp_avg", "exp_avg_sq"},
                  options.learning_rate, options.weight_decay.value_or(is_decoupled ? 0.01 : 0),
                  options.decays),
        options_(options),
        is_decoupled_(is_decoupled) {
    detail::CheckRange(name().c_str(), "beta1", options.beta1, 0, 1);
    detail::CheckRange(name().c_str(), "beta2", options.beta2, 0, 1);
    detail::CheckRange(name().c_str(), "epsilon", options.epsilon, 0);
  }

  void Compute(Update& update) const override {
    Tensor& weight = update.weight;
    Tensor& gradient = update.gradient;
    if (update.weight_decay != 0 && is_decoupled_) {
      weight = weight * update.Number(1 - update.learning_rate * update.weight_decay);
    } else if (update.weight_decay != 0) {
      gradient = gradient + update.Number(update.weight_decay) * weight;
    }
    Tensor& mean = update.slots[0];
    Tensor& mean_square = update.slots[1];
    const auto follow = [&](Tensor& average, const Tensor& value, double beta) {
      average *= update.Number(beta);
      average += update.Number(1 - beta) * value;
    };
    follow(mean, gradient, options_.beta1);
    follow(mean_square, Square(gradient), options_.beta2);

    // The corrections for starting from zeros go into the two scalars.
    const double root = std::sqrt(1 - std::pow(options_.beta2, update.step));
    const double size = update.learning_rate * root / (1 - std::pow(options_.beta1, update.step));
    // SparseAdam adds epsilon before it corrects, and Adam after.
    const double epsilon = options_.epsilon * (options_.sparse && update.is_sparse ? 1 : root);
    const Tensor scaled = update.Number(size) * mean;
    weight -= scaled / (Sqrt(mean_square) + update.Number(epsilon));
  }

  bool SkipsOtherRows(double /*weight_decay*/) const override { return options_.sparse; }

  AdamOptions options_;
  bool is_decoupled_;
};

// Adam whose weight decay shrinks the parameters directly, in proportion to the learning rate.
class AdamW : public Adam {
 public:
  explicit AdamW(const NamedVariables& parameters, const AdamOptions& options = {})
      : Adam(parameters, options, /*is_decoupled=*/true) {}
  explicit AdamW(const nn::Module& model, const AdamOptions& options = {})
      : AdamW(model.Parameters(), options) {}
};

}  // namespace optim
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_ADAM_HPP_
