// Runs one part of a graph, again and again.
#ifndef KEEN_LIB_GRAPH_SESSION_RUNNER_H_
#define KEEN_LIB_GRAPH_SESSION_RUNNER_H_

#include <atomic>
#include <memory>

#include "lib/graph/functions/repeated_body.h"
#include "lib/runtime/plan/plan.h"

namespace keen::session {

// Any thread may use it.
class Runner {
 public:
  // `has_fixed_shapes` says whether the graph fixes every size of the feeds but the batch's.
  Runner(std::shared_ptr<const Body> body, bool has_fixed_shapes)
      : repeated_(std::move(body), /*is_loop=*/false),
        tiering_(has_fixed_shapes ? Tiering::kAtOnceForTheseShapes : Tiering::kAtOnceForAnyShapes) {
  }

  const Body& body() const { return repeated_.body(); }

  // For the next run. Only the first may wait for LLVM.
  Tiering NextTiering() { return tiering_.exchange(Tiering::kAtOnce); }

  // The results may be pending.
  absl::Status Run(const CallSite& site, Handles feeds, Handles& results);

 private:
  RepeatedBody repeated_;
  std::atomic<Tiering> tiering_;
  Mutex mutex_;
  RepeatedBody::InvariantsRef invariants_;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_RUNNER_H_
