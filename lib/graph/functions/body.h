// A graph made ready to run: a list of calls. Functions and sessions both run these.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/graph/functions/body_graph.h"
#include "lib/runtime/eager/call.h"

namespace keen {

// Never changes, so any number of threads may run it.
class Body {
 public:
  // Prunes and orders the nodes, checks the types of those that run, and makes their constants.
  static absl::StatusOr<std::shared_ptr<const Body>> Create(BodyGraph graph);

  const std::vector<DType>& result_dtypes() const { return result_dtypes_; }
  // The ops and functions that a run calls, in order.
  std::vector<std::string> OpNames() const;

  // Whether each function that a node names is still the one that `functions` has.
  bool IsCurrent(const FunctionTable& functions) const;

  // Issues the calls, and lets go of each value after its last use, so that a flush stores only
  // what is still needed. The body must be current in `site.functions`, and the arguments must
  // have the graph's dtypes.
  absl::Status Run(const CallSite& site, Handles arguments, Handles& results) const;

 private:
  friend class BodyBuilder;
  static constexpr int kUnused = -1;

  struct Operand {
    enum Kind : uint8_t { kConstant, kValue, kLastUseOfValue };
    Kind kind;
    int index;  // into `constants_`, or into a run's values
  };

  struct Step {
    std::string node_name;
    uint64_t name_hash;
    OpRef builtin;
    std::weak_ptr<const OpDef> function;  // Not owned, since it may own this body.
    AttrValues attrs;
    std::unique_ptr<DeviceSpec> device;
    absl::InlinedVector<Operand, 3> inputs;
    absl::InlinedVector<int, 2> outputs;  // positions among a run's values, or kUnused
  };

  Ref<Handle> Take(Operand operand, Handles& values) const;

  std::vector<Step> steps_;
  std::vector<Ref<Handle>> constants_;
  std::vector<Operand> results_;
  std::vector<DType> result_dtypes_;
  int value_count_ = 0;  // The arguments come first.
  absl::flat_hash_map<std::string, std::weak_ptr<const OpDef>> callees_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_BODY_H_
