// What a run's walk of the graph came to, as a flat list of steps that later runs with the same
// shapes take in its place. What depends only on constants and on variables is computed once.
#ifndef KEEN_LIB_GRAPH_SESSION_REPLAY_H_
#define KEEN_LIB_GRAPH_SESSION_REPLAY_H_

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "lib/runtime/eager/call.h"
#include "lib/runtime/eager/variable.h"
#include "lib/runtime/trace/recipe.h"

namespace keen::session {

// Has no effects, so a run may give it up at any point and walk the graph after all. Any number of
// threads may run it.
class Replay {
 public:
  // Values are in slots. The feeds come first.
  struct Operand {
    int slot;
    TensorType type;
  };
  // Checks the op again, or runs it on the host. The types of its results must be as they were.
  struct Redispatch {
    const OpDef* op;
    AttrValues attrs;
    const Device* device;
  };
  // The walk looked at the one input to decide something, and it must have the same bytes.
  struct SameValue {
    std::string bytes;
  };
  struct Step {
    std::variant<Ref<Recipe>, Redispatch, SameValue> action;
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
    bool is_fixed = false;            // It depends on no feed.
    std::vector<int> finished;        // slots that nothing needs after it
    const char* node_name = nullptr;  // as Origin::node
  };
  // Each run takes the value from the variable, so that between runs it can be updated in place.
  struct VariableRead {
    std::shared_ptr<Variable> variable;
    uint64_t version;
    int slot;
  };
  struct Recording {
    std::vector<Ref<Cell>> slots;  // null unless it holds a constant
    std::vector<Step> steps;
    std::vector<Operand> results;
    std::vector<VariableRead> variables;
  };

  static absl::StatusOr<std::shared_ptr<const Replay>> From(const CallSite& site,
                                                            Recording recording);
  explicit Replay(Recording recording) : recording_(std::move(recording)) {}

  // Whether the variables still have the values that it was made for.
  bool IsCurrent() const;
  // Nothing if it is not current, or if a step fails or comes out otherwise than in the walk.
  std::optional<Handles> Run(const CallSite& site, HandleSpan feeds) const;

  // Of what it has computed and keeps.
  size_t bytes() const { return bytes_; }

 private:
  // The slots that a run starts with, but for its feeds. Nothing if a variable has changed.
  std::optional<std::vector<Ref<Cell>>> InitialSlots() const;
  absl::Status Fold(const CallSite& site);

  Recording recording_;
  size_t bytes_ = 0;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_REPLAY_H_
