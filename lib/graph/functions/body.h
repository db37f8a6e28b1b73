// A step list made ready to run.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "lib/graph/functions/region.h"
#include "lib/graph/functions/step_list.h"

namespace keen {

// Any number of threads may run it.
class Body {
 public:
  static absl::StatusOr<std::shared_ptr<const Body>> Create(BodyGraph graph);

  // Brings pure steps together where it can, without moving a step past one that has effects.
  explicit Body(StepList list);

  const StepList& list() const { return list_; }
  bool Reads(size_t argument) const { return last_uses_[list_.arguments[argument]] >= 0; }
  // The ops and functions that a run calls, in order.
  std::vector<std::string> OpNames() const;

  // Issues the calls, and lets go of each value after its last use, so that a flush stores only
  // what is still needed. The list must be current in `site.functions`, and the arguments must
  // have its dtypes.
  absl::Status Run(const CallSite& site, Handles arguments, Handles& results) const;

 private:
  // `unwatched` is the site's UnwatchedDevice.
  absl::Status RunStep(const CallSite& site, const Device* unwatched, int index,
                       Handles& values) const;

  StepList list_;
  std::vector<int> last_uses_;  // by value: a step, one past them for a result, or -1
  std::deque<Region> regions_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_
