// A graph as a list of calls on numbered values. Functions, loops, sessions and the
// workers of a cluster all run these.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_STEP_LIST_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_STEP_LIST_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/graph/functions/body_graph.h"
#include "lib/runtime/eager/call.h"

namespace keen {

struct StepList {
  // The call that a step makes.
  struct Node {
    OpRef op() const { return builtin ? builtin : function.lock(); }
    // Whether it only expands into primitives that kernels can run.
    bool is_pure() const { return is_traceable && builtin->expand && !builtin->has_effects; }
    bool Is(absl::string_view op_name) const { return builtin && builtin->name == op_name; }

    std::string name;  // empty for a call that is no node of a graph
    uint64_t name_hash = 0;
    OpRef builtin;
    OpRef lowered;                        // Keeps `builtin` alive, if that was made for this node.
    std::weak_ptr<const OpDef> function;  // Not owned, since it may own this list.
    Signature signature;
    std::optional<DeviceSpec> device;
    bool is_traceable = false;  // It is built in, and has only numbers for inputs and outputs.
  };

  // A call of a function whose steps have taken its place.
  struct Frame {
    std::shared_ptr<const Frame> outer;
    std::shared_ptr<const Node> call;
    std::string function_name;
    uint64_t function_id;
    bool is_never_inlined;  // so all its callers share its nodes
  };

  struct Step {
    // CallSite::node, given that of the list's caller.
    uint64_t Identity(uint64_t caller) const;
    // The same status, saying which node of which call has failed.
    absl::Status Explain(const absl::Status& status) const;

    std::shared_ptr<const Node> node;
    std::shared_ptr<const Frame> frame;
    absl::InlinedVector<int, 3> inputs;
    absl::InlinedVector<int, 2> outputs;
    std::optional<uint64_t> given_identity;  // by a client in another task
  };

  struct Value {
    DType dtype;
    Ref<Handle> constant;
    bool is_static = false;  // It follows from constants and from shapes.
  };

  // Prunes and orders the nodes, checks the types of those that run, and makes their constants.
  static absl::StatusOr<StepList> From(BodyGraph graph);

  int AddValue(Value value) {
    values.push_back(std::move(value));
    return static_cast<int>(values.size()) - 1;
  }
  // One that has only its op, which becomes a callee if it is a function.
  std::shared_ptr<Node> NewNode(const OpRef& op);
  // These return the step's outputs.
  absl::StatusOr<absl::Span<const int>> AddCall(std::string name, const OpRef& op,
                                                const AttrValues& attrs,
                                                absl::Span<const int> inputs,
                                                absl::string_view device = "");
  absl::Span<const int> AddStep(Step step);

  // Whether each function that a node names is still the one that `functions` has.
  bool IsCurrent(const FunctionTable& functions) const;

  std::vector<Value> values;
  std::vector<int> arguments;
  std::vector<Step> steps;
  std::vector<int> results;
  absl::flat_hash_map<std::string, std::weak_ptr<const OpDef>> callees;
};

// For a node whose first input is a variant.
void UseVariantForm(BodyGraph::Node& node);

// CallSite::node for the inside of a function that is called at `caller`.
uint64_t IdentityInside(uint64_t caller, absl::string_view function, bool is_never_inlined);

// Whether the op reads only the shapes of its inputs.
bool ReadsOnlyShapes(const StepList::Node& node);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_STEP_LIST_H_
