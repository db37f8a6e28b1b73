// The part of a trace that one plan runs: its inputs, the values to store, its key and its program.
#ifndef KEEN_LIB_RUNTIME_TRACE_SELECTION_H_
#define KEEN_LIB_RUNTIME_TRACE_SELECTION_H_

#include <vector>

#include "lib/runtime/plan/plan_cache.h"
#include "lib/runtime/trace/pending_ops.h"

namespace keen {

// Is kept between runs for its memory.
class Selection final : public PlanSource {
 public:
  explicit Selection(const PendingOps& ops) : ops_(ops) {}

  // Sets `nodes` to the producers of the slots in `targets`, and what they depend on.
  void SelectNodes(absl::Span<const int> targets);
  // Sets the other members from `nodes`. After a final run, no other node of the trace runs.
  void NumberValues(bool is_final);

  // These need the values numbered.
  bool HasAllUsesOf(int slot) const { return uses_[slot] == ops_.slots[slot].uses; }
  Program BuildProgram() const override;
  ProgramSizes Sizes() const override;
  Work Weigh() const override;

  std::vector<int> nodes;   // in order of recording
  std::vector<int> inputs;  // slots
  std::vector<int> stored;  // slots
  std::vector<Buffer*> input_buffers;
  PlanKey key;  // of the form
  Plan::SizesId sizes_id{};

 private:
  const PendingOps& ops_;
  // By node and by slot. Only the entries of selected nodes and their slots mean anything.
  std::vector<uint8_t> is_selected_;
  std::vector<int> numbers_;  // inputs count down from -1, results of nodes up from 0
  std::vector<int> uses_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_SELECTION_H_
