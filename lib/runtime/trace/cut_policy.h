// Decides when a trace that nobody reads has grown large enough to run.
//
// Past either bound, the trace is cut where the last few ops are the same as they were at its
// start, so that each iteration of a loop gives the same trace. Past twice the bound it is cut
// anywhere.
#ifndef KEEN_LIB_RUNTIME_TRACE_CUT_POLICY_H_
#define KEEN_LIB_RUNTIME_TRACE_CUT_POLICY_H_

#include "lib/runtime/trace/pending_ops.h"

namespace keen {

class CutPolicy {
 public:
  bool ShouldCutBefore(const Recipe& next, const PendingOps& ops) {
    if (ops.nodes.empty()) return false;
    if (ops.input_bytes - scanned_input_bytes_ >= kBytesBetweenScans) CountOrphanedBytes(ops);
    const size_t factor = HistoryWith(next) == first_history_ ? 1 : 2;
    return ops.op_count >= factor * kMaxOps || orphaned_bytes_ >= factor * kMaxOrphanedBytes;
  }

  // Comes before `next` is appended.
  void Note(const Recipe& next, const PendingOps& ops) {
    history_ = HistoryWith(next);
    if (!ops.nodes.empty()) return;
    first_history_ = history_;
    orphaned_bytes_ = scanned_input_bytes_ = 0;
  }

 private:
  static constexpr size_t kMaxOps = 1024;
  // Of inputs that only the trace keeps alive.
  static constexpr size_t kMaxOrphanedBytes = size_t{16} << 20;
  // Looking through the slots costs nothing beside moving this much memory.
  static constexpr size_t kBytesBetweenScans = size_t{4} << 20;

  uint64_t HistoryWith(const Recipe& next) const {
    return (history_ << 8) ^ next.fingerprints.form[0];
  }
  void CountOrphanedBytes(const PendingOps& ops);

  uint64_t history_ = 0;        // a hash of the last few ops, across flushes
  uint64_t first_history_ = 0;  // what that was at this trace's first op
  size_t orphaned_bytes_ = 0;
  size_t scanned_input_bytes_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_CUT_POLICY_H_
