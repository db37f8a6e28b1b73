// The ops that have been accepted but have not run.
#ifndef KEEN_LIB_RUNTIME_TRACE_TRACE_H_
#define KEEN_LIB_RUNTIME_TRACE_TRACE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "lib/runtime/plan/plan.h"
#include "lib/runtime/trace/recipe.h"
#include "lib/runtime/trace/tensor.h"
#include "lib/support/mutex.h"

namespace keen {

class TraceTeam;

// Any thread may record or flush. A run that fails, which takes a lack of memory, leaves
// everything pending, so that it can succeed once the client has freed something.
class Trace {
 public:
  using Cells = absl::InlinedVector<Ref<Cell>, 2>;

  // Appends a call and gives a cell for each result of the recipe's program. No memory that a
  // client can write to is read after this returns. On failure nothing has been appended.
  // The call runs on `accelerator`, unless that is null or it is arithmetic on the host's shapes.
  absl::Status Record(Ref<Recipe> recipe, TensorRefs operands, int max_threads,
                      Accelerator* accelerator, Cells& results);
  // The accelerator that has or will compute a cell which was pending here, or null.
  Accelerator* Locate(const Cell& cell);
  // Whether an op that reads `operand` flushes, because a client may overwrite much of it.
  static bool RunsAtOnceOn(const Tensor& operand);

  // When a cut or FlushFor runs this trace, the team's others run with it.
  void set_team(std::weak_ptr<TraceTeam> team);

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
  // A value that ops of the trace read or produce.
  struct Slot {
    // Whether something outside the trace could still ask for a value that is not computed yet.
    bool is_wanted() const { return !buffer && !cell->HasOneReference(); }
    // Whether nothing outside the trace can reach the buffer.
    bool is_orphaned() const {
      return (!cell || cell->HasOneReference()) && buffer->HasOneReference() &&
             !buffer->client_can_write();
    }

    Ref<Cell> cell;            // null for a literal
    Buffer* buffer = nullptr;  // null while pending; counted as a pending reader otherwise
    int node = -1;             // the producer, if it is in this trace
    int uses = 0;
  };

  struct Node {
    Ref<Recipe> recipe;
    int first_operand;  // into `operands_`
    int first_result;   // into `slots_`
    Accelerator* accelerator;
  };

  // The part of the trace that one run covers. Kept between runs for its memory.
  struct Selection {
    std::vector<int> nodes;   // in order of recording
    std::vector<int> inputs;  // slots
    std::vector<int> stored;  // slots
    std::vector<Buffer*> input_buffers;
    std::vector<Ref<Buffer>> stored_buffers;
    PlanKey key;
    // By node and by slot. Only the entries of selected nodes and their slots mean anything.
    std::vector<uint8_t> is_selected;
    std::vector<int> numbers;  // inputs count down from -1, results of nodes up from 0
    std::vector<int> uses;
  };

  absl::Span<const int> OperandsOf(const Node& node) const {
    return {operands_.data() + node.first_operand, node.recipe->inputs.size()};
  }

  // trace.cc. These and all below need the lock.
  // Lets go of the lock for a while. What fails is left pending.
  void FlushTeam(std::unique_lock<std::mutex>& lock);
  void CountOrphanedBytes();
  bool ShouldCutBefore(uint64_t history);
  bool HasMemoryFor(const Recipe& recipe, Accelerator* accelerator);
  absl::Status CheckFreeMemory(const Recipe& recipe, Accelerator* accelerator);
  Accelerator* LocateLocked(const Cell& cell) const;
  bool AreOnHost(const Recipe& recipe, TensorRefs operands) const;

  absl::Status Append(Ref<Recipe> recipe, TensorRefs operands, Accelerator* accelerator,
                      Cells& results, bool& must_run_now);
  absl::StatusOr<int> SlotFor(const Tensor& operand, bool& must_run_now);
  int FindFinished(const Cell& cell) const;  // or -1
  void IndexFinished(int slot);
  int AddFinishedSlot(Ref<Cell> cell, Buffer* buffer);
  void ReleaseBuffer(Slot& slot);
  void Truncate(size_t nodes, size_t operands, size_t slots);
  // `reason` is for profiles.
  absl::Status FlushLocked(const char* reason);

  // trace_evaluation.cc. Runs the producers of the slots in `targets`, and what they depend on.
  absl::Status Run(absl::Span<const int> targets, bool is_final, const char* reason);
  void SelectNodes(absl::Span<const int> targets);
  void NumberValues(bool is_final);
  bool SelectionIsSharded() const;
  // Gives the stored values to their cells, if the selection has run.
  absl::Status Finish(absl::Status status, bool is_final);
  absl::Status RunPlain(bool is_final);
  absl::Status RunInStages(bool is_final);
  absl::Status RunStage(bool may_donate, bool is_final);
  void NoteBusy(Accelerator* accelerator);
  absl::Status RunSharded();
  Program BuildProgram() const;

  Mutex mutex_;
  std::weak_ptr<TraceTeam> team_;
  std::vector<Slot> slots_;
  std::vector<Node> nodes_;
  std::vector<int> operands_;                               // slots
  absl::flat_hash_map<const Cell*, int> slot_of_finished_;  // but for the first few slots
  LatestPlan latest_plan_;
  Selection selection_;
  std::vector<int> wanted_;
  const DeviceMesh* mesh_ = nullptr;   // of every sharded value in the trace
  bool involves_accelerator_ = false;  // in an op or an input
  absl::InlinedVector<Accelerator*, 2>
      busy_accelerators_;  // have been given work since the last wait
  int max_threads_ = 1;
  uint64_t recorded_count_ = 0;

  uint64_t history_ = 0;        // a hash of the last few ops, across flushes
  uint64_t first_history_ = 0;  // what that was at this trace's first op
  double cost_ = 0;             // of the recipes recorded since it was empty
  size_t orphaned_bytes_ = 0;
  size_t input_bytes_since_scan_ = 0;
  size_t result_bytes_since_scan_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_TRACE_H_
