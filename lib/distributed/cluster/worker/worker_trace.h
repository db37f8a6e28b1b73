// A client's trace, checked and ready to be run any number of times.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_TRACE_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_TRACE_H_

#include <string>
#include <vector>

#include "lib/formats/protos/cluster.pb.h"
#include "lib/runtime/eager/call.h"

namespace keen::cluster {

// What one lane may ask its worker to remember.
inline constexpr size_t kMaxTraces = 1024;
inline constexpr size_t kMaxTraceBytes = size_t{128} << 20;

// A value, or the error of the op that was to make it.
using Value = absl::StatusOr<Ref<Handle>>;

class WorkerTrace {
 public:
  // Checks only the wiring. Ops are checked when they run, as any call is.
  static absl::StatusOr<WorkerTrace> From(const proto::Trace& trace, const OpRegistry& ops);

  size_t argument_count() const { return argument_count_; }
  size_t result_count() const { return results_.size(); }

  // Takes the arguments in `values`, and leaves the results there. A step that fails spoils what
  // depends on it. Returns the first error.
  absl::Status Run(const CallSite& site, std::vector<Value>& values) const;

 private:
  struct Op {
    NamedAttrs named;
    OpRef builtin;  // null for a function, which may be replaced between runs
    AttrValues attrs;
  };
  struct Step {
    uint32_t op;
    std::vector<uint32_t> inputs;
    uint32_t output_count;
    uint64_t node;
    std::vector<uint32_t> finished;  // values that nothing needs after this step
  };

  static absl::StatusOr<Op> ReadOp(const std::string& bytes, const OpRegistry& ops);
  absl::Status RunStep(CallSite site, const Step& step, const std::vector<Value>& values,
                       Handles& outputs) const;

  std::vector<Op> ops_;
  std::vector<Step> steps_;
  size_t argument_count_ = 0;
  std::vector<uint32_t> results_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_WORKER_WORKER_TRACE_H_
