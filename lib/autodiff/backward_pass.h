// Running recorded calls backwards.
#ifndef KEEN_LIB_AUTODIFF_BACKWARD_PASS_H_
#define KEEN_LIB_AUTODIFF_BACKWARD_PASS_H_

#include <memory>
#include <vector>

#include "lib/autodiff/gradient_registry.h"
#include "lib/runtime/eager/call.h"

namespace keen {

// A tape numbers the values that it follows.
using ValueNumber = int;
inline constexpr ValueNumber kUnwatched = -1;
using ValueNumbers = absl::InlinedVector<ValueNumber, 4>;

struct RecordedCall {
  OpRef op;
  AttrValues attrs;
  Handles inputs;
  Handles outputs;
  ValueNumbers input_numbers;
  ValueNumbers output_numbers;
  std::shared_ptr<const GradientFunction> own_gradient;
  // It would have to be run again, but a variable that it takes has been written since.
  bool is_stale = false;
};

using RecordedCalls = std::vector<std::shared_ptr<RecordedCall>>;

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

  absl::Status Accumulate(const CallSite& site, ValueNumber value, Ref<Handle> gradient);
  // Lets go of each call, and of each gradient but the sources', as soon as it is done with it.
  absl::Status Run(const CallSite& site);
  const Ref<Handle>& gradient(ValueNumber source) const { return gradients_[source]; }

 private:
  absl::Status Step(const CallSite& site, const RecordedCall& call);

  RecordedCalls calls_;  // last first
  std::vector<bool> is_source_;
  std::vector<bool> depends_on_source_;
  std::vector<Ref<Handle>> gradients_;
};

// A site for ops that belong beside `value`.
CallSite Beside(const CallSite& site, const Handle& value);

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_BACKWARD_PASS_H_
