// A device that runs each op once on each of several others.
//
// Each replica has a trace of its own. An ordinary op is recorded for all of them on the caller's
// thread, and the traces run together when one is read. Only an op that may block, such as a
// collective or a function, gets a thread for each replica. Errors are returned at once, under any
// executor.
#ifndef KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PARALLEL_DEVICE_H_
#define KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PARALLEL_DEVICE_H_

#include <atomic>
#include <memory>
#include <vector>

#include "lib/distributed/parallel_device/parallel_value.h"
#include "lib/runtime/trace/trace_team.h"

namespace keen {

// Any thread may use it.
class ParallelDevice : public CustomDevice, public std::enable_shared_from_this<ParallelDevice> {
 public:
  // There are 1 to Placement::kMaxCpuDevices underlying devices. They may repeat, and are looked up
  // at each op, so they need not exist yet.
  ParallelDevice(const Device& device, std::vector<const Device*> underlying);

  absl::Status Execute(const CallSite& site, const OpCall& call, Handles& outputs) override;
  // True, so that Execute can refuse the op.
  absl::StatusOr<bool> Attracts(const CallSite& site, const OpCall& call) override;
  // UNIMPLEMENTED: nothing crosses implicitly.
  absl::StatusOr<Ref<Handle>> CopyTo(Context& context, const Ref<Handle>& value) override;
  absl::StatusOr<Ref<Handle>> CopyFrom(Context& context, const Ref<Handle>& value,
                                       const Device& target) override;
  absl::StatusOr<Ref<Handle>> Pack(Context& context, HandleSpan components) override;
  // Repeats a plain gradient for a value here, and sums the components of one for a plain value.
  absl::StatusOr<Ref<Handle>> MoveGradient(const CallSite& site, Ref<Handle> gradient,
                                           const Handle& value) override;
  absl::Status Flush() override { return team_->Flush(); }
  void Close() override { is_closed_ = true; }

 private:
  // The call of one replica.
  struct Part {
    Handles inputs;
    Handles outputs;
    absl::Status status;
  };
  using Parts = absl::InlinedVector<Part, 4>;

  int size() const { return static_cast<int>(underlying_.size()); }
  // Null unless the handle is on this device.
  const ParallelValue* ValueOf(const Handle& handle) const;

  absl::Status CheckCall(const CallSite& site) const;
  absl::Status PackInputs(Context& context, const OpCall& call, Handles& outputs);
  absl::Status UnpackInput(const OpCall& call, Handles& outputs) const;
  absl::Status Split(const CallSite& site, const OpCall& call, Parts& parts) const;
  absl::Status RunReplicas(const CallSite& site, const OpCall& call, Handles& outputs);
  absl::Status RunInThreads(CallSite site, const OpCall& call, Parts& parts);
  absl::Status RunReplica(const CallSite& site, const OpCall& call, int index, Part& part);
  absl::Status Join(Context& context, const OpCall& call, Parts& parts, Handles& outputs);

  const std::vector<const Device*> underlying_;
  std::vector<int> twins_;  // for each replica, how many before it are on its device
  const std::shared_ptr<TraceTeam> team_ = std::make_shared<TraceTeam>();
  std::atomic<bool> is_closed_ = false;
};

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_PARALLEL_DEVICE_PARALLEL_DEVICE_H_
