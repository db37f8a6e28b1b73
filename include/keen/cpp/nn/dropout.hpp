// Dropout, which draws from the random state.
#ifndef KEEN_CPP_NN_DROPOUT_HPP_
#define KEEN_CPP_NN_DROPOUT_HPP_

#include <string>

#include "keen/cpp/nn/module.hpp"
#include "keen/cpp/random.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// In training mode, makes each element 0 with the probability `rate`, and scales the others so that
// the mean stays. Otherwise it does nothing.
class Dropout : public Module {
 public:
  explicit Dropout(double rate = 0.5) : rate_(rate) {
    if (!(rate >= 0 && rate <= 1)) {
      throw Error(TF_INVALID_ARGUMENT,
                  "Dropout: the rate is " + std::to_string(rate) + "; expected 0 to 1");
    }
  }

  Tensor operator()(const Tensor& x) const {
    if (rate_ == 0 || !is_training()) return x;
    const Tensor noise =
        Op("RandomUniform", {ShapeOf(x).ToTensor()}).Type("dtype", TF_FLOAT).Result();
    return x * Cast(noise >= rate_, x.dtype()) * (rate_ < 1 ? 1 / (1 - rate_) : 0);
  }

 private:
  double rate_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_DROPOUT_HPP_
