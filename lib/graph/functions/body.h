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
  enum class Kind : uint8_t {
    // Pure steps are brought together, without moving a step past one that has effects. The first
    // step that fails ends a run.
    kGraph,
    // Separate calls of a client, which need not be bound. Where they begin and end is chance, so
    // they are not merged. One that fails poisons its outputs, and the run goes on.
    kEagerOps,
  };

  static absl::StatusOr<std::shared_ptr<const Body>> Create(BodyGraph graph);

  explicit Body(StepList list, Kind kind = Kind::kGraph);

  const StepList& list() const { return list_; }
  bool Reads(size_t argument) const { return last_uses_[list_.arguments[argument]] >= 0; }
  // The ops and functions that a run calls, in order.
  std::vector<std::string> OpNames() const;

  // Issues the calls, and lets go of each value after its last use, so that a flush stores only
  // what is still needed. The list must be current in `site.functions`, and a graph's arguments
  // must have its dtypes. Returns the first error.
  absl::Status Run(const CallSite& site, Handles arguments, Handles& results) const;

 private:
  // `unwatched` is the site's UnwatchedDevice.
  absl::Status RunStep(const CallSite& site, const Device* unwatched, int index,
                       Handles& values) const;

  StepList list_;
  Kind kind_;
  std::vector<int> last_uses_;  // by value: a step, one past them for a result, or -1
  std::deque<Region> regions_;
};

// Stands for a value that could not be made. An eager step that reads it fails with `error`.
Ref<Handle> Poisoned(absl::Status error);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_
