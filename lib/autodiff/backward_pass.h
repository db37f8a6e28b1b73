// Running recorded calls backwards.
#ifndef KEEN_LIB_AUTODIFF_BACKWARD_PASS_H_
#define KEEN_LIB_AUTODIFF_BACKWARD_PASS_H_

#include <vector>

#include "lib/autodiff/gradient_sum.h"
#include "lib/autodiff/recorded_call.h"
#include "lib/autodiff/replay.h"

namespace keen {

class BackwardPass {
 public:
  // Keeps, of `calls`, those on a path from a source to a target.
  BackwardPass(const RecordedCalls& calls, int value_count, absl::Span<const ValueNumber> targets,
               absl::Span<const ValueNumber> sources);

  // Fails if one of them has no gradient.
  absl::Status Check() const;
  // Whether some source leads to the value.
  bool DependsOnSource(ValueNumber value) const {
    return value != kUnwatched && depends_on_source_[value];
  }

  // Lets go of each call, and of each gradient but the sources', as soon as it is done with it.
  absl::Status Run(const CallSite& site);
  GradientSum& gradient(ValueNumber value) { return gradients_[value]; }

 private:
  // Takes the gradients of the call's outputs. Rows that pass through it go to its input at once.
  absl::StatusOr<Handles> OutputGradients(const CallSite& site, const RecordedCall& call);
  absl::Status Step(const CallSite& site, const RecordedCall& call, HandleSpan output_gradients);

  RecordedCalls calls_;  // last first
  std::vector<bool> is_source_;
  std::vector<bool> depends_on_source_;
  std::vector<GradientSum> gradients_;
  size_t gather_count_ = 0;
  Replay replay_;
};

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_BACKWARD_PASS_H_
