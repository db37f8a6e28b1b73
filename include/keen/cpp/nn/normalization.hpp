// Layers that normalize. They compute f16 and bf16 in f32, and give their input's dtype.
#ifndef KEEN_CPP_NN_NORMALIZATION_HPP_
#define KEEN_CPP_NN_NORMALIZATION_HPP_

#include <string>
#include <utility>

#include "keen/cpp/nn/inputs.hpp"
#include "keen/cpp/nn/module.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// Gives the last axis a mean of 0 and a variance of 1, and then scales and shifts it.
class LayerNorm : public Module {
 public:
  explicit LayerNorm(int64_t width, double epsilon = 1e-5)
      : weight(AddParameter("weight", {width}, Constant(1))),
        bias(AddParameter("bias", {width}, Constant(0))),
        width_(width),
        epsilon_(epsilon) {}

  Tensor operator()(const Tensor& input) const {
    detail::CheckInput("LayerNorm", input, width_);
    const Tensor x = detail::Widened(input);
    const Tensor centered = x - Mean(x, -1, true);
    const Tensor normal = centered * Rsqrt(Mean(Square(centered), -1, true) + epsilon_);
    return Cast(normal * Cast(weight, x.dtype()) + Cast(bias, x.dtype()), input.dtype());
  }

  Variable weight, bias;

 private:
  int64_t width_;
  double epsilon_;
};

// Divides the last axis by its root mean square, and then scales it.
class RMSNorm : public Module {
 public:
  explicit RMSNorm(int64_t width, double epsilon = 1e-5)
      : weight(AddParameter("weight", {width}, Constant(1))), width_(width), epsilon_(epsilon) {}

  Tensor operator()(const Tensor& input) const {
    detail::CheckInput("RMSNorm", input, width_);
    const Tensor x = detail::Widened(input);
    const Tensor normal = x * Rsqrt(Mean(Square(x), -1, true) + epsilon_);
    return Cast(normal * Cast(weight, x.dtype()), input.dtype());
  }

  Variable weight;

 private:
  int64_t width_;
  double epsilon_;
};

// Normalizes each channel of [..., channels] over all the other axes. In training mode it uses the
// batch's statistics, and moves the running ones toward them by `momentum`. Otherwise it uses the
// running ones.
class BatchNorm : public Module {
 public:
  explicit BatchNorm(int64_t channels, double momentum = 0.1, double epsilon = 1e-5)
      : weight(AddParameter("weight", {channels}, Constant(1))),
        bias(AddParameter("bias", {channels}, Constant(0))),
        running_mean(AddBuffer("running_mean", {channels}, Constant(0))),
        running_var(AddBuffer("running_var", {channels}, Constant(1))),
        channels_(channels),
        momentum_(momentum),
        epsilon_(epsilon) {}

  Tensor operator()(const Tensor& input) const {
    detail::CheckInput("BatchNorm", input, channels_);
    const Tensor x = detail::Widened(input);
    const auto [mean, variance] =
        is_training() ? Observe(Reshape(x, {-1, channels_}))
                      : std::pair(Cast(running_mean, x.dtype()), Cast(running_var, x.dtype()));
    const Tensor scale = Rsqrt(variance + epsilon_) * Cast(weight, x.dtype());
    return Cast((x - mean) * scale + Cast(bias, x.dtype()), input.dtype());
  }

  Variable weight, bias, running_mean, running_var;

 private:
  // The mean and the variance of the rows. The running variance follows the unbiased estimate.
  std::pair<Tensor, Tensor> Observe(const Tensor& rows) const {
    if (rows.size(0) == 0 || rows.size(0) == 1) {
      throw Error(TF_INVALID_ARGUMENT, "BatchNorm: got " + std::to_string(rows.size(0)) +
                                           " values for each channel; training needs at least 2");
    }
    const Tensor mean = Mean(rows, 0);
    const Tensor variance = Mean(Square(rows - mean), 0);
    const Tensor count = Cast(SizeOf(rows, 0), rows.dtype());
    Follow(running_mean, mean);
    Follow(running_var, variance * (count / (count - 1)));
    return {mean, variance};
  }
  void Follow(const Variable& running, const Tensor& value) const {
    running += (Cast(StopGradient(value), running.dtype()) - running) * momentum_;
  }

  int64_t channels_;
  double momentum_;
  double epsilon_;
};

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_NORMALIZATION_HPP_
