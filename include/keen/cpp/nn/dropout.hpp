// Dropout, which draws from the random state.
#ifndef KEEN_CPP_NN_DROPOUT_HPP_
#define KEEN_CPP_NN_DROPOUT_HPP_

#include <algorithm>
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
    return x * Cast(Kept(x), x.dtype()) * (rate_ < 1 ? 1 / (1 - rate_) : 0);
  }

 private:
  // Drawing costs more than all the rest, so one number decides for an element in each half of an
  // axis. Each half drops an interval of length `rate`. The two overlap by its square, which makes
  // them independent.
  Tensor Kept(const Tensor& x) const {
    const Shape shape = x.shape();
    const auto even =
        std::find_if(shape.begin(), shape.end(), [](int64_t size) { return size % 2 == 0; });
    if (even == shape.end()) return RandomUniformLike(x) >= rate_;
    DynamicShape half = ShapeOf(x);
    const int axis = static_cast<int>(even - shape.begin());
    half[axis] = *even / 2;
    const Tensor noise = ExpandDims(RandomUniform(half), axis);
    Shape halves(shape.size() + 1, 1);
    halves[axis] = 2;
    const auto by_half = [&](double first, double second) {
      return Tensor(halves, {static_cast<float>(first), static_cast<float>(second)});
    };
    const double low = rate_ * (1 - rate_);
    const Tensor kept = (noise < by_half(0, low)) | (noise >= by_half(rate_, low + rate_));
    return Flatten(kept, axis, axis + 1);
  }

  double rate_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_DROPOUT_HPP_
