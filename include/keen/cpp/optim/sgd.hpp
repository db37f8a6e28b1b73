// Stochastic gradient descent, with PyTorch's formulas.
#ifndef KEEN_CPP_OPTIM_SGD_HPP_
#define KEEN_CPP_OPTIM_SGD_HPP_

#include <string>
#include <vector>

#include "keen/cpp/optim/optimizer.hpp"

namespace keen {
inline namespace v1 {
namespace optim {

struct SGDOptions {
  Schedule learning_rate = 1e-3;
  double momentum = 0;
  bool nesterov = false;        // needs a momentum
  double weight_decay = 0;      // adds this times the parameter to its gradient
  ParameterFilter decays = {};  // which parameters decay; by default all
};

// Without momentum and weight decay, a sparse gradient costs only its rows.
class SGD : public Optimizer {
 public:
  explicit SGD(const NamedVariables& parameters, const SGDOptions& options = {})
      : Optimizer("SGD", parameters,
                  std::vector<std::string>(options.momentum > 0 ? 1 : 0, "momentum_buffer"),
                  options.learning_rate, options.weight_decay, options.decays),
        momentum_(options.momentum),
        is_nesterov_(options.nesterov) {
    detail::CheckRange("SGD", "momentum", momentum_, 0);
    if (is_nesterov_ && momentum_ == 0) Fail("nesterov is set, but momentum is 0");
  }
  explicit SGD(const nn::Module& model, const SGDOptions& options = {})
      : SGD(model.Parameters(), options) {}

 private:
  void Compute(Update& update) const override {
    Tensor direction = update.gradient;
    if (update.weight_decay != 0) direction += update.Number(update.weight_decay) * update.weight;
    if (momentum_ != 0) {
      Tensor& velocity = update.slots[0];
      const Tensor momentum = update.Number(momentum_);
      velocity = momentum * velocity + direction;
      direction = is_nesterov_ ? direction + momentum * velocity : velocity;
    }
    update.weight -= update.Number(update.learning_rate) * direction;
  }

  bool SkipsOtherRows(double weight_decay) const override {
    return momentum_ == 0 && weight_decay == 0;
  }

  double momentum_;
  bool is_nesterov_;
};

}  // namespace optim
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_SGD_HPP_
