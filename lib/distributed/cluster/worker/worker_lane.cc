#include "lib/distributed/cluster/worker/worker_lane.h"

#include "lib/distributed/cluster/worker/worker_trace.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/functions/body.h"
#include "lib/graph/functions/function.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen::cluster {
namespace {

struct KnownTrace {
  proto::Trace message;  // read again when a function that it calls is replaced
  std::unique_ptr<const Body> body;
};

class WorkerLane {
 public:
  WorkerLane(WorkerSession& session, uint32_t index, const Device& device, Stream& stream)
      : session_(session), index_(index), device_(device), stream_(stream) {}

  absl::Status RunNext() {
    proto::Batch batch;
    KEEN_RETURN_IF_ERROR(stream_.Receive(batch));
    absl::Status outcome;
    for (const proto::Batch::Upload& upload : batch.uploads()) {
      KEEN_ASSIGN_OR_RETURN(absl::StatusOr<HostTensor> value,
                            ReceiveTensor(upload.tensor(), stream_));
      outcome.Update(value.status());
      const absl::StatusOr<Ref<Handle>> placed =
          value.ok() ? Place(*std::move(value)) : value.status();
      session_.Put(upload.id(), placed.ok() ? *placed : Poisoned(placed.status()));
    }
    KEEN_RETURN_IF_ERROR(UpdateFunctions(batch));

    const auto cancellation = MakeRef<Cancellation>();
    const Ref<FunctionTable> functions = functions_.Snapshot();
    const CallSite site{.context = &session_.context(),
                        .request = &device_.spec,
                        .cancellation = cancellation.get(),
                        .functions = functions.get(),
                        .step_id = batch.step_id()};
    KEEN_ASSIGN_OR_RETURN(const Body* const trace, FindTrace(site, batch));
    Handles arguments = session_.Start(index_, batch, cancellation);
    if (trace != nullptr) {
      Handles results;
      outcome.Update(trace->Run(site, std::move(arguments), results));
      for (int i = 0; i < batch.results_size(); ++i)
        session_.Put(batch.results(i), std::move(results[i]));
    }
    if (batch.computes()) outcome.Update(ThreadState::Current().trace.FlushAndWait());
    session_.Finish(index_, batch, outcome);
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<Ref<Handle>> Place(HostTensor value) {
    if (device_.accelerator == nullptr) return HandleFromHost(std::move(value), device_);
    return CopyToDevice({&session_.context()}, HandleFromHost(std::move(value)), device_);
  }

  absl::Status UpdateFunctions(const proto::Batch& batch) {
    for (const std::string& name : batch.removed_functions())
      KEEN_RETURN_IF_ERROR(functions_.Remove(name));
    for (const proto::WireTensor& wire : batch.added_functions()) {
      KEEN_ASSIGN_OR_RETURN(absl::StatusOr<HostTensor> received, ReceiveTensor(wire, stream_));
      KEEN_ASSIGN_OR_RETURN(const HostTensor bytes, std::move(received));
      KEEN_ASSIGN_OR_RETURN(const auto definition,
                            Parse<proto::FunctionDef>(bytes.data(), bytes.type.byte_size()));
      KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Function> function, MakeFunction(definition));
      KEEN_RETURN_IF_ERROR(functions_.Add(std::move(function)));
    }
    return absl::OkStatus();
  }

  // Null if the batch runs none.
  absl::StatusOr<const Body*> FindTrace(const CallSite& site, const proto::Batch& batch) {
    if (batch.forgets_traces()) {
      traces_.clear();
      trace_bytes_ = 0;
    }
    if (batch.has_new_trace()) {
      trace_bytes_ += batch.new_trace().ByteSizeLong();
      if (traces_.size() == kMaxTraces || trace_bytes_ > kMaxTraceBytes) {
        return Error(absl::StatusCode::kResourceExhausted, "a lane may have ", kMaxTraces,
                     " traces, of ", kMaxTraceBytes, " bytes in all");
      }
      traces_.push_back({batch.new_trace()});
    }
    if (batch.trace() == 0) return nullptr;
    if (batch.trace() > traces_.size())
      return InvalidArgument("a batch runs trace ", batch.trace(), " of ", traces_.size());
    KnownTrace& known = traces_[batch.trace() - 1];
    const proto::Trace& trace = known.message;
    if (!known.body || !known.body->list().IsCurrent(*site.functions)) {
      KEEN_ASSIGN_OR_RETURN(StepList list, ReadTrace(site, trace));
      known.body = std::make_unique<Body>(std::move(list), Body::Kind::kEagerOps);
    }
    if (batch.arguments_size() == trace.argument_count() &&
        batch.results_size() == trace.results_size())
      return known.body.get();
    return InvalidArgument("a batch has ", batch.arguments_size(), " arguments and ",
                           batch.results_size(), " results; its trace has ", trace.argument_count(),
                           " and ", trace.results_size());
  }

  WorkerSession& session_;
  const uint32_t index_;
  const Device& device_;
  Stream& stream_;
  FunctionLibrary functions_;
  std::vector<KnownTrace> traces_;
  size_t trace_bytes_ = 0;
};

}  // namespace

absl::Status ServeLane(WorkerSession& session, uint32_t lane, Stream& stream) {
  KEEN_ASSIGN_OR_RETURN(const Device* device, session.OpenLane(lane));
  absl::Status status = CatchExceptions([&]() -> absl::Status {
    WorkerLane worker(session, lane, *device, stream);
    while (true) KEEN_RETURN_IF_ERROR(worker.RunNext());
  });
  session.EndLane(lane, status);
  // The client may have gone while this thread held some of its values.
  ThreadState::Current().trace.DropIfUnreferenced();
  return status;
}

}  // namespace keen::cluster
