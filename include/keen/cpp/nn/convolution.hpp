// Convolution as a layer.
#ifndef KEEN_CPP_NN_CONVOLUTION_HPP_
#define KEEN_CPP_NN_CONVOLUTION_HPP_

#include <optional>
#include <string>

#include "keen/cpp/nn/inputs.hpp"
#include "keen/cpp/nn/module.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

struct Conv2dOptions {
  HeightWidth stride = 1;
  // A number of rows and columns of zeros, or "SAME".
  Padding padding = 0;
  HeightWidth dilation = 1;
  // Each group of outputs sees only its own group of inputs.
  int64_t groups = 1;
  bool has_bias = true;
};

// On images [batch, height, width, channels]. The weight is [height, width, inputs / groups,
// outputs], which is PyTorch's transposed by {2, 3, 1, 0}.
class Conv2d : public Module {
 public:
  Conv2d(int64_t inputs, int64_t outputs, HeightWidth size, const Conv2dOptions& options = {})
      : Conv2d({size.height, size.width, GroupInputs(inputs, outputs, options.groups), outputs},
               options) {}

  Tensor operator()(const Tensor& images) const {
    const Tensor filter = weight;
    detail::CheckInput("Conv2d", images, filter.size(2) * options_.groups);
    const Tensor sums = Conv2D(images, Cast(filter, images.dtype()), options_.stride,
                               options_.padding, options_.dilation);
    return bias ? sums + Cast(*bias, images.dtype()) : sums;
  }

  Variable weight;
  std::optional<Variable> bias;

 private:
  Conv2d(const Shape& filter, const Conv2dOptions& options)
      : weight(AddParameter("weight", filter, Initial(filter))), options_(options) {
    if (options.has_bias) bias = AddParameter("bias", {filter[3]}, Initial(filter));
  }

  static Initializer Initial(const Shape& filter) {
    return UniformByFanIn(filter[0] * filter[1] * filter[2]);
  }

  static int64_t GroupInputs(int64_t inputs, int64_t outputs, int64_t groups) {
    if (groups > 0 && inputs % groups == 0 && outputs % groups == 0) return inputs / groups;
    throw Error(TF_INVALID_ARGUMENT,
                "Conv2d: got " + std::to_string(inputs) + " inputs and " + std::to_string(outputs) +
                    " outputs; expected multiples of the " + std::to_string(groups) + " groups");
  }

  Conv2dOptions options_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_CONVOLUTION_HPP_
