// Computes values of a trace, by finding the plans for its ops and running them.
#ifndef KEEN_LIB_RUNTIME_TRACE_EVALUATOR_H_
#define KEEN_LIB_RUNTIME_TRACE_EVALUATOR_H_

#include <vector>

#include "lib/runtime/trace/selection.h"

namespace keen {

class Evaluator {
 public:
  explicit Evaluator(PendingOps& ops) : ops_(ops), selection_(ops) {}

  // Runs the producers of the slots in `targets`, and what they depend on. After a final run the
  // caller empties the trace. `reason` is for profiles.
  absl::Status Run(absl::Span<const int> targets, bool is_final, const char* reason);

  int max_threads = 1;
  // Those that have been given work. The trace clears it once it has waited for them.
  absl::InlinedVector<Accelerator*, 2> busy_accelerators;

 private:
  bool SelectionIsSharded() const;
  absl::Span<Ref<Buffer>> NewOutputs();
  // Gives the outputs to their cells, if the selection has run.
  absl::Status Finish(absl::Status status, bool is_final);
  absl::Status RunOnHost(bool is_final);
  absl::Status RunInStages(bool is_final);
  absl::Status RunStage(bool may_donate, bool is_final);
  absl::Status RunSharded();
  void NoteBusy(Accelerator* accelerator);

  PendingOps& ops_;
  Selection selection_;
  LatestPlan latest_plan_;
  std::vector<Ref<Buffer>> outputs_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_EVALUATOR_H_
