// Bounding gradients before a step. Those in f16 or bf16 come out in f32.
#ifndef KEEN_CPP_OPTIM_CLIPPING_HPP_
#define KEEN_CPP_OPTIM_CLIPPING_HPP_

#include "keen/cpp/nn/gradients.hpp"
#include "keen/cpp/optim/row_sums.hpp"
#include "keen/cpp/optim/schedules.hpp"

namespace keen {
inline namespace v1 {
namespace optim {

// The L2 norm of all the gradients together. It is f64 if any of them is, and otherwise f32.
inline Tensor GradientNorm(const NamedGradients& gradients) {
  Tensors halves;  // of the sums of squares
  TF_DataType dtype = TF_FLOAT;
  for (const auto& [name, gradient] : gradients) {
    if (gradient.values.is_null()) continue;
    const Tensor values = gradient.rows.is_null() ? nn::detail::Widened(gradient.values)
                                                  : detail::RowSums(gradient).sums;
    halves.push_back(Op("L2Loss", {values}).Result());
    if (values.dtype() == TF_DOUBLE) dtype = TF_DOUBLE;
  }
  if (halves.empty()) return Tensor(0.0F);
  for (Tensor& half : halves) half = Cast(half, dtype);
  return Sqrt(2 * Op("AddN").InputList(halves).Result());
}

// Scales all the gradients by one factor, so that GradientNorm is at most `bound`. Returns the norm
// that they had.
inline Tensor ClipGradientNorm(NamedGradients& gradients, double bound) {
  detail::CheckRange("ClipGradientNorm", "bound", bound, 0);
  Tensor norm = GradientNorm(gradients);
  const Tensor scale = Minimum(bound / (norm + 1e-6), 1);
  for (auto& [name, gradient] : gradients) {
    if (gradient.values.is_null()) continue;
    const Tensor values = nn::detail::Widened(gradient.values);
    gradient.values = values * Cast(scale, values.dtype());
  }
  return norm;
}

// Limits each element of the gradients to the range from -bound to bound.
inline void ClipGradientValue(NamedGradients& gradients, double bound) {
  detail::CheckRange("ClipGradientValue", "bound", bound, 0);
  const auto clip = [bound](const Tensor& x) { return Minimum(Maximum(x, -bound), bound); };
  for (auto& [name, gradient] : gradients) {
    if (gradient.values.is_null()) continue;
    if (gradient.rows.is_null()) {
      gradient.values = clip(nn::detail::Widened(gradient.values));
    } else {
      const detail::RowSums rows(gradient);
      gradient.values = rows.InFirstSlices(clip(rows.sums));
    }
  }
}

}  // namespace optim
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_CLIPPING_HPP_
