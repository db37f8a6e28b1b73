#include "lib/graph/session/step_stats.h"

#include <unistd.h>

#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "lib/formats/protos/run_metadata.pb.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/call_observer.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::session {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

// So that a long loop does not fill the memory.
constexpr int kMaxEntries = 1'000'000;

class NodeTimer : public CallObserver {
 public:
  explicit NodeTimer(proto::StepStats& stats) : stats_(stats) {}

  Interest InterestIn(const CallSite& site, const OpCall& call) override {
    // That is the runtime's, and no node's.
    if (call.op->name == "CopyToDevice") return Interest::kNone;
    node_name_ = site.node_name;
    default_device_ = &site.context->placement().DefaultDevice(site);
    start_ = Clock::now();
    // Of the composite ops, those that may block are calls, branches and loops.
    return call.op->may_block ? Interest::kInside : Interest::kWhole;
  }

  void Observe(const OpCall& call, HandleSpan outputs) override {
    status_.Update(ThreadState::Current().trace.FlushAndWait());
    const nanoseconds duration = Clock::now() - start_;
    ++count_;
    proto::NodeExecStats& entry =
        AddEntry(outputs.empty() ? *default_device_ : outputs[0]->device());
    entry.set_node_name(*node_name_ != '\0' ? node_name_ : call.op->name);
    entry.set_timeline_label(absl::StrCat(entry.node_name(), " = ", call.op->name, "()"));
    entry.set_thread_id(thread_);
    SetTimes(start_.time_since_epoch() + to_wall_time_, duration, entry);
    for (int slot = 0; slot < std::ssize(outputs); ++slot) {
      proto::NodeExecStats::Output& output = *entry.add_output();
      output.set_slot(slot);
      auto& description = *output.mutable_tensor_description();
      description.set_dtype(static_cast<int>(outputs[slot]->dtype()));
      *description.mutable_shape() = ToProto(outputs[slot]->Shape().value_or(PartialShape()));
    }
  }

  bool is_finished() const override { return count_ == kMaxEntries; }
  const absl::Status& status() const { return status_; }

 private:
  static void SetTimes(nanoseconds start, nanoseconds duration, proto::NodeExecStats& entry) {
    entry.set_all_start_nanos(start.count());
    entry.set_op_end_rel_nanos(duration.count());
    entry.set_all_end_rel_nanos(duration.count());
    entry.set_all_start_micros(start.count() / 1000);
    entry.set_op_end_rel_micros(duration.count() / 1000);
    entry.set_all_end_rel_micros(duration.count() / 1000);
  }

  proto::NodeExecStats& AddEntry(const Device& device) {
    for (proto::StepStats::Device& known : *stats_.mutable_dev_stats()) {
      if (known.device() == device.name) return *known.add_node_stats();
    }
    proto::StepStats::Device& added = *stats_.add_dev_stats();
    added.set_device(device.name);
    return *added.add_node_stats();
  }

  proto::StepStats& stats_;
  const nanoseconds to_wall_time_ =
      std::chrono::system_clock::now().time_since_epoch() - Clock::now().time_since_epoch();
  const pid_t thread_ = gettid();
  int count_ = 0;
  absl::Status status_;

  // Of the latest call.
  const char* node_name_ = "";
  const Device* default_device_ = nullptr;
  Clock::time_point start_;
};

}  // namespace

absl::Status RunTimed(const Body& body, CallSite site, Handles arguments, Handles& results,
                      proto::StepStats& stats) {
  site.node_name = "";
  const auto timer = std::make_shared<NodeTimer>(stats);
  ObserveThisThread(timer);
  const absl::Cleanup forget = [&] { std::erase(ThreadState::Current().observers, timer); };
  KEEN_RETURN_IF_ERROR(body.Run(site, std::move(arguments), results));
  return timer->status();
}

}  // namespace keen::session
