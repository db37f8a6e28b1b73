// Computes values of a trace, by finding the plans for its ops and running them.
#ifndef KEEN_LIB_RUNTIME_TRACE_EVALUATOR_H_
#define KEEN_LIB_RUNTIME_TRACE_EVALUATOR_H_

#include <vector>

#include "lib/runtime/trace/selection.h"

namespace keen {

// Where a trace finds its plans, and when they are fused.
struct PlanPolicy {
  PlanCache* cache = &PlanCache::OfProcess();
  Tiering tiering = Tiering::kEager;
};

class Evaluator {
 public:
  explicit Evaluator(PendingOps& ops) : ops_(ops), selection_(ops) {}

  // Runs the producers of the slots in `targets`, and what they depend on. After a final run the
  // caller empties the trace. `reason` is for profiles.
  absl::Status Run(absl::Span<const int> targets, bool is_final, const char* reason);

  int max_threads = 1;
  PlanPolicy policy;
  // Those that have been given work. The trace clears it once it has waited for them.
  absl::InlinedVector<Accelerator*, 2> busy_accelerators;

 private:
  bool SelectionIsSharded() const;
  absl::Span<Ref<Buffer>> NewOutputs();
  // Gives the outputs to their cells, if the selection has run.
  absl::Status Finish(absl::Status status, bool is_final);
  absl::Status RunOnHost(bool is_final);
  absl::Status RunByDevice(bool is_final);
  absl::Status RunOpByOp(bool is_final);
  absl::Status RunInStages(std::vector<std::vector<int>> stages, Tiering tiering, bool is_final);
  absl::Status RunStage(Tiering tiering, bool may_donate, bool is_final);
  void FindPlan() { latest_.Find(*policy.cache, selection_.key, selection_.sizes_id, selection_); }
  absl::Status RunSharded();
  void NoteBusy(Accelerator* accelerator);

  PendingOps& ops_;
  Selection selection_;
  LatestPlan latest_;
  std::vector<Ref<Buffer>> outputs_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_EVALUATOR_H_
