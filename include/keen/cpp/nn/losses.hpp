// Losses. They compute f16 and bf16 in f32, and give that dtype.
#ifndef KEEN_CPP_NN_LOSSES_HPP_
#define KEEN_CPP_NN_LOSSES_HPP_

#include <string>

#include "keen/cpp/nn/inputs.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// What a loss does with the losses of the single elements.
enum class Reduction { kMean, kSum, kNone };

namespace detail {

inline Tensor Reduced(const Tensor& losses, Reduction reduction) {
  return reduction == Reduction::kNone  ? losses
         : reduction == Reduction::kSum ? Sum(losses)
                                        : Mean(losses);
}

// Shapes that merely broadcast, such as [n, 1] and [n], are a common mistake.
inline void CheckTargets(const char* loss, const Tensor& targets, const Shape& expected) {
  if (MayHaveShape(targets, expected)) return;
  throw Error(TF_INVALID_ARGUMENT, std::string(loss) + ": the targets are " +
                                       ToString(targets.shape()) + "; expected " +
                                       ToString(expected));
}

inline Tensor Residuals(const char* loss, const Tensor& predictions, const Tensor& targets) {
  CheckTargets(loss, targets, predictions.shape());
  return Widened(predictions) - Widened(targets);
}

}  // namespace detail

struct CrossEntropyOptions {
  // A target with this value has no loss, and does not count toward the mean.
  int64_t ignore_index = -100;
  // The share of each target's weight that is spread over all the classes.
  double label_smoothing = 0;
  Reduction reduction = Reduction::kMean;
};

// Of logits [..., classes] and integer targets [...]. If all targets are ignored, the mean is NaN.
inline Tensor CrossEntropy(const Tensor& logits, const Tensor& targets,
                           const CrossEntropyOptions& options = {}) {
  Shape batch = logits.shape();
  if (batch.empty() || IsFloat(targets.dtype())) {
    throw Error(TF_INVALID_ARGUMENT, "CrossEntropy: got logits " + ToString(batch) + " and " +
                                         DTypeName(targets.dtype()) +
                                         " targets; expected [..., classes] and integers");
  }
  const double share = options.label_smoothing;
  if (!(share >= 0 && share <= 1)) {
    throw Error(TF_INVALID_ARGUMENT,
                "CrossEntropy: label_smoothing is " + std::to_string(share) + "; expected 0 to 1");
  }
  batch.pop_back();
  detail::CheckTargets("CrossEntropy", targets, batch);
  const Tensor rows =
      detail::Widened(batch.empty() ? ExpandDims(logits, 0) : Flatten(logits, 0, -2));
  const Tensor classes = Cast(Reshape(targets, {-1}), TF_INT64);
  const Tensor counts = classes != options.ignore_index;
  Tensor losses = keen::CrossEntropy(rows, Where(counts, classes, 0));
  if (share != 0) losses = losses * (1 - share) - Mean(LogSoftmax(rows), -1) * share;
  losses = Where(counts, losses, 0);
  if (options.reduction == Reduction::kMean) return Sum(losses) / Sum(Cast(counts, rows.dtype()));
  return detail::Reduced(Reshape(losses, ShapeOf(targets)), options.reduction);
}

// Of logits, and probabilities of the same shape.
inline Tensor BinaryCrossEntropyWithLogits(const Tensor& logits, const Tensor& targets,
                                           Reduction reduction = Reduction::kMean) {
  detail::CheckTargets("BinaryCrossEntropyWithLogits", targets, logits.shape());
  const Tensor x = detail::Widened(logits);
  const Tensor probability = Cast(targets, x.dtype());
  return detail::Reduced(probability * Softplus(-x) + (1 - probability) * Softplus(x), reduction);
}

// The squared difference.
inline Tensor MSELoss(const Tensor& predictions, const Tensor& targets,
                      Reduction reduction = Reduction::kMean) {
  return detail::Reduced(Square(detail::Residuals("MSELoss", predictions, targets)), reduction);
}

// The absolute difference.
inline Tensor L1Loss(const Tensor& predictions, const Tensor& targets,
                     Reduction reduction = Reduction::kMean) {
  return detail::Reduced(Abs(detail::Residuals("L1Loss", predictions, targets)), reduction);
}

// Half the squared difference up to `delta`, and linear beyond it.
inline Tensor HuberLoss(const Tensor& predictions, const Tensor& targets, double delta = 1,
                        Reduction reduction = Reduction::kMean) {
  if (!(delta > 0)) {
    throw Error(TF_INVALID_ARGUMENT,
                "HuberLoss: delta is " + std::to_string(delta) + "; expected more than 0");
  }
  const Tensor size = Abs(detail::Residuals("HuberLoss", predictions, targets));
  const Tensor bounded = Minimum(size, delta);
  return detail::Reduced(bounded * (size - bounded * 0.5), reduction);
}

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_LOSSES_HPP_
