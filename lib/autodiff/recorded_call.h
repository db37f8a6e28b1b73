// What a tape keeps of a call.
#ifndef KEEN_LIB_AUTODIFF_RECORDED_CALL_H_
#define KEEN_LIB_AUTODIFF_RECORDED_CALL_H_

#include <memory>
#include <vector>

#include "lib/autodiff/gradient_registry.h"
#include "lib/runtime/eager/call.h"

namespace keen {

struct ReplayLog;

// A tape numbers the values that it follows.
using ValueNumber = int;
inline constexpr ValueNumber kUnwatched = -1;
using ValueNumbers = absl::InlinedVector<ValueNumber, 4>;

// Where a call that was made inside Recompute finds the values that it has let go of.
struct LoggedValues {
  std::shared_ptr<ReplayLog> log;
  int block;
  // For each null among the call's inputs and then its outputs, an index into the log's values.
  std::vector<int> indices;
};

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
  std::shared_ptr<const LoggedValues> logged;  // null outside Recompute
};

using RecordedCalls = std::vector<std::shared_ptr<RecordedCall>>;

// A site for ops that belong on `device`, or beside `value`.
CallSite Beside(const CallSite& site, const Device& device);
inline CallSite Beside(const CallSite& site, const Handle& value) {
  return Beside(site, value.device());
}

}  // namespace keen

#endif  // KEEN_LIB_AUTODIFF_RECORDED_CALL_H_
