// Runs parts of a graph, and holds its variables: TF_Session.
#ifndef KEEN_LIB_GRAPH_SESSION_SESSION_H_
#define KEEN_LIB_GRAPH_SESSION_SESSION_H_

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/graph/session/partial_run.h"
#include "lib/graph/session/runner.h"
#include "lib/graph/session/step_stats.h"
#include "lib/graph/session/subgraph.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/plan/plan_cache.h"
#include "lib/support/lru_cache.h"

namespace keen::session {

// Any thread may use it. A run records its steps in the calling thread's trace, and flushes that at
// its end. It reads the feeds' memory only while it lasts, and its results are the caller's alone.
class Session {
 public:
  using Values = std::vector<HostTensor>;

  // `context` is synchronous, and only the session uses it.
  Session(std::shared_ptr<const graph::Graph> graph, Ref<Context> context)
      : graph_(std::move(graph)), context_(std::move(context)) {}

  Context& context() const { return *context_; }

  // From now on, runs see only the nodes that the graph had at the latest call of this.
  absl::Status Extend();
  // Runs in progress and later ones are CANCELLED.
  void Close();

  // A positive `timeout` interrupts the run with DEADLINE_EXCEEDED. Without one, the context's
  // does. With `stats`, it is as RunTimed has it.
  absl::StatusOr<Values> Run(const RunSignature& run, const Values& feeds,
                             std::chrono::milliseconds timeout = {},
                             proto::StepStats* stats = nullptr);

  // Runs that need `node` fail with `reason` from now on.
  void Forbid(const Node& node, const absl::Status& reason);

  // Runs, and gives what a RunFlattener makes of that.
  absl::StatusOr<Program> ToProgram(const RunSignature& run, const Values& feeds);

  // Returns the name of a PartialRun, which ends with its last call or its first failure.
  absl::StatusOr<std::string> StartPartialRun(const RunSignature& declared);
  absl::StatusOr<Values> ContinuePartialRun(const std::string& name, const RunSignature& call,
                                            const Values& feeds);

 private:
  // The dtypes are those of the feeds: the graph does not know them for ops that Keen lacks.
  using BodyKey = std::pair<RunSignature, std::vector<DType>>;
  static constexpr size_t kMaxRunners = 256;

  // Enough that a session never forgets a plan, and with it the order of its sums.
  static constexpr size_t kMaxPlannedInstructions = size_t{1} << 22;

  absl::Status CheckOpen() const;
  // As one step of the context, which the caller's tapes do not see, and with the session's plans.
  absl::StatusOr<Values> RunAsStep(Tiering tiering, absl::FunctionRef<absl::Status(Handles&)> run);
  absl::StatusOr<Values> WithTimeout(std::chrono::milliseconds timeout,
                                     absl::FunctionRef<absl::StatusOr<Values>(Cancellation&)> run);
  absl::StatusOr<Values> RunUntilCancelled(const RunSignature& run, const Values& feeds,
                                           Cancellation& cancellation, proto::StepStats* stats);
  absl::StatusOr<Values> RunStage(PartialRun& partial, const RunSignature& call,
                                  const Values& feeds, Cancellation& cancellation);

  // These need the graph's lock.
  absl::Status Admit(const RunSignature& run, const Values& feeds);
  absl::Status CheckVisible(const Node* node) const;
  absl::Status CheckAllowed(absl::Span<const Node* const> nodes) const;
  absl::Status FollowGraph();
  absl::StatusOr<std::shared_ptr<Runner>> FindRunner(const CallSite& site, const BodyKey& key);

  const std::shared_ptr<const graph::Graph> graph_;
  const Ref<Context> context_;
  const Ref<Cancellation> closing_ = MakeRef<Cancellation>();
  PlanCache plans_{kMaxPlannedInstructions};

  // The graph's lock guards the rest.
  std::optional<int> visible_nodes_;
  int64_t revision_ = 0;
  graph::GraphFunctions::Map functions_;  // those that the context has
  absl::flat_hash_map<const Node*, absl::Status> forbidden_;
  BodyMaker body_maker_;
  LruCache<BodyKey, Runner> runners_{kMaxRunners};
  std::map<std::string, std::shared_ptr<PartialRun>> partial_runs_;
  int64_t partial_run_count_ = 0;
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_SESSION_H_
