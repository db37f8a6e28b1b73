// Collects the ops of a lane's next batch. A trace that the worker has seen is named by its number.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_TRACE_WRITER_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_TRACE_WRITER_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "lib/formats/protos/cluster.pb.h"
#include "lib/runtime/trace/recipe.h"

namespace keen::cluster {

// For one thread at a time. The worker must get each batch that this has finished, in order.
class TraceWriter {
 public:
  // Values are given by their ids, and `node` is CallSite's. On failure nothing has been added.
  absl::Status Add(const Ref<CallType>& type, uint64_t node, absl::Span<const uint64_t> inputs,
                   absl::Span<const uint64_t> outputs);
  bool is_full() const;

  // Writes the trace to `batch`, and starts a new one. An output that has been released is no
  // result, so the worker need not store it; the other released ids go to the batch.
  void Finish(absl::Span<const uint64_t> released, proto::Batch& batch);

 private:
  struct KnownType {
    Ref<CallType> type;
    int op;
  };

  absl::StatusOr<int> OpNumber(const Ref<CallType>& type);
  void WriteTrace(proto::Trace& trace) const;

  // The trace: for each step its op, its node in two words, its numbers of inputs and of outputs,
  // and its inputs. There an argument counts down from -1, and an output up from 0.
  std::vector<int> words_;
  int step_count_ = 0;
  size_t op_bytes_ = 0;
  absl::flat_hash_map<uint64_t, int> numbers_;
  std::vector<uint64_t> arguments_;
  std::vector<uint64_t> outputs_;  // 0 once released

  // What the worker remembers, and what this needs to find it again.
  absl::flat_hash_map<const CallType*, KnownType> types_;
  absl::node_hash_map<std::string, int> op_numbers_;
  std::vector<const std::string*> ops_;
  absl::flat_hash_map<std::vector<int>, uint32_t> traces_;
  size_t remembered_bytes_ = 0;
  bool has_forgotten_ = false;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_TRACE_WRITER_H_
