// What the ops of connectionist temporal classification read (Graves et al., 2006): for each
// sequence of a batch, the logits of every class at every step. They compute in f64.
#ifndef KEEN_LIB_HOST_OPS_SEQUENCES_CTC_LOGITS_H_
#define KEEN_LIB_HOST_OPS_SEQUENCES_CTC_LOGITS_H_

#include <cmath>
#include <limits>

#include "absl/functional/function_ref.h"
#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

// log(exp(a) + exp(b))
inline double LogSum(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogZero ? a : a + std::log(1 + std::exp(b - a));
}

class CtcLogits {
 public:
  // The call's first input is [steps, batch, classes], and its last has the lengths. Lengths that
  // do not fit the logits fail with `misfit`.
  CtcLogits(const HostCall& call, absl::StatusCode misfit);

  const TensorType& type() const { return logits_.type; }
  int64_t batch() const { return type().shape[1]; }
  int64_t classes() const { return type().shape[2]; }
  // May be negative.
  int64_t length(int64_t sequence) const { return lengths_.data<int32_t>()[sequence]; }
  // Of the step's first logit, in row-major order.
  int64_t Offset(int64_t sequence, int64_t step) const {
    return (step * batch() + sequence) * classes();
  }

  // `row` has an element for each class.
  void Read(int64_t sequence, int64_t step, absl::Span<double> row) const;
  // Gives probabilities, and returns what to subtract from a logit for the logarithm of one.
  double ReadSoftmax(int64_t sequence, int64_t step, absl::Span<double> row) const;
  double At(int64_t sequence, int64_t step, int64_t label) const {
    return logits_.At<double>(Offset(sequence, step) + label);
  }

  // In parallel, if `cost` operations for each logit are worth it.
  void ForEachSequence(double cost, absl::FunctionRef<void(int64_t sequence)> visit) const;

 private:
  const HostCall& call_;
  HostTensor logits_;
  HostTensor lengths_;
};

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_SEQUENCES_CTC_LOGITS_H_
