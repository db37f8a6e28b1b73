// Watches a run's walk of the graph, and writes it down for a Replay.
#ifndef KEEN_LIB_GRAPH_SESSION_RECORDER_H_
#define KEEN_LIB_GRAPH_SESSION_RECORDER_H_

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "lib/graph/session/replay.h"
#include "lib/runtime/eager/call_observer.h"

namespace keen::session {

// For the thread that runs, in a context whose values are all on the host.
class Recorder : public CallObserver {
 public:
  explicit Recorder(HandleSpan feeds);

  // Nothing if the run had effects, or cannot be replayed for another reason.
  std::optional<Replay::Recording> Finish(HandleSpan results);
  void GiveUp() { is_finished_ = true; }

  Interest InterestIn(const CallSite& site, const OpCall& call) override;
  void Observe(const OpCall& call, HandleSpan outputs) override;
  void ObserveRead(const Tensor& tensor, const HostTensor& value) override;
  bool is_finished() const override { return is_finished_; }

 private:
  using Inputs = absl::InlinedVector<const Tensor*, 8>;

  // -1 for a constant that no step has used.
  int FindSlot(const Cell& cell) const;
  bool IsFixed(const Tensor& tensor) const;
  Replay::Operand OperandFor(const Tensor& tensor);
  // `cell` may be null.
  int AddSlot(Cell* cell, bool is_fixed);

  void ObserveVariableRead(const Tensor& handle, const Tensor& value);
  absl::Status ObserveExpansion(const OpCall& call, const Inputs& inputs, HandleSpan outputs);
  void AddRedispatch(const OpCall& call, const Inputs& inputs, HandleSpan outputs);

  bool is_finished_ = false;
  const char* node_name_ = nullptr;  // of the latest call
  Replay::Recording recording_;
  std::vector<bool> is_fixed_;  // by slot
  // Computed cells are not kept, or the walk would store them. So an address may come to be
  // another's, which Cell::is_recorded tells apart.
  absl::flat_hash_map<const Cell*, int> computed_;
  absl::flat_hash_map<const Cell*, int> constants_;
  absl::flat_hash_map<const Variable*, uint64_t> versions_;  // of those that have been read
};

}  // namespace keen::session

#endif  // KEEN_LIB_GRAPH_SESSION_RECORDER_H_
