// Rotary positions, which turn pairs of a head's elements by an angle that grows with the position.
#ifndef KEEN_CPP_NN_ROTARY_HPP_
#define KEEN_CPP_NN_ROTARY_HPP_

#include <cmath>
#include <string>
#include <vector>

#include "keen/cpp/nn/inputs.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// Element i is paired with element i + head_size / 2, as in Llama's published weights.
class Rotary {
 public:
  explicit Rotary(int64_t head_size, double base = 10000) : Rotary(Frequencies(head_size, base)) {}
  // The angle by which each pair turns from one position to the next.
  explicit Rotary(const std::vector<float>& frequencies) {
    // The sine of a negative angle has the sign that the first of each pair needs.
    std::vector<float> both;
    for (const float sign : {-1.0F, 1.0F}) {
      for (const float frequency : frequencies) both.push_back(sign * frequency);
    }
    frequencies_ = Tensor({2, static_cast<int64_t>(frequencies.size())}, both);
  }

  // The usual ones: base to the power of -2i / head_size.
  static std::vector<float> Frequencies(int64_t head_size, double base) {
    if (head_size <= 0 || head_size % 2 != 0 || !(base > 0)) {
      throw Error(TF_INVALID_ARGUMENT, "Rotary: the head size is " + std::to_string(head_size) +
                                           " and the base " + std::to_string(base) +
                                           "; expected an even size, and both above 0");
    }
    std::vector<float> frequencies;
    for (int64_t i = 0; i < head_size; i += 2) {
      frequencies.push_back(static_cast<float>(
          std::pow(base, -static_cast<double>(i) / static_cast<double>(head_size))));
    }
    return frequencies;
  }

  // Turns each of `all`, which are [..., length, head_size]. `positions` is [length], or broadcasts
  // to [..., length].
  Tensors Turn(Tensors all, const Tensor& positions) const {
    const Tensor angles = ExpandDims(ExpandDims(Cast(positions, TF_FLOAT), -1), -1) * frequencies_;
    const Tensor cosines = Cos(angles);
    const Tensor sines = Sin(angles);
    for (Tensor& x : all) {
      detail::CheckInput("Rotary", x, frequencies_.numel());
      const Tensor pairs = Unflatten(x, -1, frequencies_.shape());
      x = Flatten(pairs * Cast(cosines, x.dtype()) + Flip(pairs, -2) * Cast(sines, x.dtype()), -2,
                  -1);
    }
    return all;
  }
  // The same for one tensor.
  Tensor operator()(const Tensor& x, const Tensor& positions) const {
    return Turn({x}, positions)[0];
  }

 private:
  Tensor frequencies_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_ROTARY_HPP_
