// One run spread over several calls.
#ifndef KEEN_LIB_GRAPH_SESSION_PARTIAL_RUN_H_
#define KEEN_LIB_GRAPH_SESSION_PARTIAL_RUN_H_

#include <memory>
#include <vector>

#include "lib/graph/session/subgraph.h"
#include "lib/support/mutex.h"

namespace keen::session {

// Each node runs once, in the first call that needs it. Declared targets that no call names run in
// the last, which is the one after which nothing is left to feed or fetch. Nodes in the
// branches and loops of TensorFlow 1 run in each call that needs them.
class PartialRun {
 public:
  struct Stage {
    std::vector<const Node*> nodes;
    RunSignature run;  // The call's own fetches come first, then what later calls will need.
    Handles arguments;
  };

  explicit PartialRun(RunSignature declared);

  // For the whole of a call, and taken before the graph's lock.
  std::mutex& mutex() { return mutex_; }
  bool is_finished() const { return unfed_.empty() && unfetched_.empty(); }

  // What a call has to run. Needs the graph's lock.
  absl::StatusOr<Stage> Begin(const RunSignature& call, HandleSpan feed_values);
  void End(const Stage& stage, HandleSpan results);

 private:
  void AddLaterNeeds(Stage& stage) const;

  Mutex mutex_;
  const RunSignature declared_;
  PortSet unfed_;
  PortSet unfetched_;
  NodeSet done_;
  absl::flat_hash_map<Port, Ref<Handle>> values_;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_PARTIAL_RUN_H_
