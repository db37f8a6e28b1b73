// Neighbouring pure steps, which a run records as one recipe, or as a few. Arithmetic on shapes is
// done when that recipe is made, and so once for each set of shapes.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_REGION_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_REGION_H_

#include <memory>
#include <vector>

#include "lib/graph/functions/step_list.h"
#include "lib/runtime/trace/recipe.h"
#include "lib/support/lru_cache.h"

namespace keen {

// Whether a region can hold the step: the values that shape its expansion follow from shapes.
bool FitsRegion(const StepList& list, const StepList::Step& step);

// Any number of threads may run it.
class Region {
 public:
  // Of the steps from `begin` up to `end`. `last_uses` has, for each value, the last step that
  // needs it. The two must outlive the region.
  Region(const StepList& list, const std::vector<int>& last_uses, int begin, int end);

  // Does to `values` what running the steps on `device`, which is the UnwatchedDevice, would do.
  // False, having done nothing, if they have to be run one by one.
  absl::StatusOr<bool> Run(const CallSite& site, const Device& device, Handles& values) const;

  const int begin;
  const int end;

 private:
  friend class PartBuilder;

  // Some steps as one recipe. Only the first may check values.
  struct Part {
    int first_step;
    Ref<Recipe> recipe;
    std::vector<int> operands;  // values
    std::vector<int> outputs;
    std::vector<int> finished;  // that nothing needs after it
  };
  using Parts = std::vector<Part>;

  struct Input {
    int value;
    bool shapes_expansion;  // Its elements are part of the key.
  };

  // False if an input cannot be part of one.
  bool WriteKey(const Handles& values, std::vector<int64_t>& key) const;
  // Empty if a step fails.
  Parts Expand(const Handles& values, bool has_accelerator) const;

  const StepList& list_;
  const std::vector<int>& last_uses_;
  std::vector<Input> inputs_;
  std::vector<const DeviceSpec*> requests_;
  mutable LruCache<std::vector<int64_t>, const Parts> expansions_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_REGION_H_
