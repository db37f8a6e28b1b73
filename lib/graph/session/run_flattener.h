// Watches a run's walk of the graph, and writes all its arithmetic as one program, for people to
// read.
#ifndef KEEN_LIB_GRAPH_SESSION_RUN_FLATTENER_H_
#define KEEN_LIB_GRAPH_SESSION_RUN_FLATTENER_H_

#include <vector>

#include "lib/runtime/eager/call_observer.h"
#include "lib/runtime/trace/recipe.h"

namespace keen::session {

// Loops are written out, and only the branches that were taken appear.
class RunFlattener : public CallObserver {
 public:
  Interest InterestIn(const CallSite& site, const OpCall& /*call*/) override {
    node_name_ = site.node_name;
    return Interest::kInside;
  }
  void Observe(const OpCall& call, HandleSpan outputs) override;
  bool is_finished() const override { return false; }

  // The inputs are the feeds, and then the weights and the results of host ops in the order of
  // their use. The results are the fetches, and then what host ops read. Only numbers count.
  absl::StatusOr<Program> Finish(HandleSpan feeds, HandleSpan fetches) const;

 private:
  struct Call {
    Ref<Recipe> recipe;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    const char* node_name;
  };

  absl::Status Add(const OpCall& call, HandleSpan outputs);

  const char* node_name_ = nullptr;  // of the latest call
  std::vector<Call> calls_;
  std::vector<Tensor> read_by_host_;
  absl::Status status_;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_RUN_FLATTENER_H_
