// The ops that have been accepted but have not run. A trace is the lock around its parts, and
// decides which events make them run.
#ifndef KEEN_LIB_RUNTIME_TRACE_TRACE_H_
#define KEEN_LIB_RUNTIME_TRACE_TRACE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "lib/runtime/trace/cut_policy.h"
#include "lib/runtime/trace/evaluator.h"
#include "lib/runtime/trace/memory_check.h"
#include "lib/support/mutex.h"

namespace keen {

class TraceTeam;

// Under a deadline, this many ops run once they have this InterpretationCost. That is some tens of
// milliseconds of compiled code. With fewer ops, large values would be stored that fusion avoids.
inline constexpr int kMinOpsBetweenChecks = 16;
inline constexpr double kMaxCostBetweenChecks = 2e9;

// Any thread may record or flush. A run that fails, which takes a lack of memory, leaves
// everything pending, so that it can succeed once the client has freed something.
class Trace {
 public:
  // Appends a call and gives a cell for each result of the recipe's program. No memory that a
  // client can write to is read after this returns. On failure nothing has been appended.
  // The call runs on `accelerator`, unless that is null or it is arithmetic on the host's shapes.
  // `graph_node` is as Origin::node.
  absl::Status Record(Ref<Recipe> recipe, TensorRefs operands, int max_threads,
                      Accelerator* accelerator, Cells& results, const char* graph_node = nullptr);
  // The accelerator that has or will compute a cell which was pending here, or null.
  Accelerator* Locate(const Cell& cell);
  // Whether an op that reads `operand` flushes, because a client may overwrite much of it.
  static bool RunsAtOnceOn(const Tensor& operand);

  // When a cut or FlushFor runs this trace, the team's others run with it.
  void set_team(std::weak_ptr<TraceTeam> team);

  // Runs what is pending, if it can. From then on the trace uses `policy`, and is cut as if it had
  // no past. Returns the policy that it had.
  PlanPolicy StartOver(PlanPolicy policy);

  // Computes every cell that is still referred to, and empties the trace.
  absl::Status Flush();
  // The same, and waits for the accelerators that the trace has given work.
  absl::Status FlushAndWait();
  // The same, if much work is pending. A flush cannot be interrupted, so this keeps each one short.
  absl::Status FlushAndWaitIfCostly();
  // As Flush, unless `cell` has been computed in the meantime.
  absl::Status FlushFor(const Cell& cell);
  // The same, unless activity() has changed.
  absl::Status FlushIfUnchanged(uint64_t activity);
  // Changes with every op that is recorded.
  uint64_t activity();
  // Runs only what `cell` depends on. The rest stays pending.
  absl::Status EvaluateOnly(const Cell& cell);
  // Empties the trace if that takes no computing.
  void DropIfUnreferenced();

  // Ends the dependence of pending ops on `buffer`, by a copy or a flush.
  absl::Status StopReading(const Buffer& buffer);

 private:
  // These need the lock. FlushTeam lets go of it for a while, and leaves what fails pending.
  void FlushTeam(std::unique_lock<std::mutex>& lock);
  // `reason` is for profiles.
  absl::Status FlushLocked(const char* reason);
  bool AreOnHost(const Recipe& recipe, TensorRefs operands) const;

  Mutex mutex_;
  std::weak_ptr<TraceTeam> team_;
  PendingOps ops_{*this};
  CutPolicy cut_policy_;
  MemoryCheck memory_check_;
  Evaluator evaluator_{ops_};
  std::vector<int> wanted_;  // slots; kept between flushes for its memory
  uint64_t recorded_count_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_TRACE_H_
