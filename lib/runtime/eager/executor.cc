#include "lib/runtime/eager/executor.h"

#include <chrono>

#include "lib/runtime/context/context.h"
#include "lib/runtime/context/remote.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/runtime/trace/thread_state.h"
#include "lib/support/background_thread.h"

namespace keen {
namespace {

// A caller that has recorded nothing for this long has gone quiet, and an op that has run this long
// counts as blocked. Well above a time slice, so that a busy machine seldom cuts a step short.
constexpr std::chrono::milliseconds kPatience{20};

// With no limit from the client, callers slow down to the worker's pace at this length.
constexpr size_t kComfortableQueueLength = 1024;

// A promise's value, seen on another device.
class PromisedCopy : public IndirectValue {
 public:
  PromisedCopy(Ref<Handle> source, const Device& device)
      : source_(std::move(source)), device_(device) {}

  absl::StatusOr<const Tensor*> Await() const override {
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, source_->Await());
    std::call_once(once_, [&] {
      copy_ = *tensor;
      moved_ = MoveTo({}, device_, Transfer::kResident, copy_);
    });
    KEEN_RETURN_IF_ERROR(moved_);
    return &copy_;
  }
  bool is_pending() const override { return source_->is_pending(); }
  absl::Status status() const override { return source_->status(); }
  const Ref<Handle>& source() const { return source_; }

 private:
  const Ref<Handle> source_;
  const Device& device_;
  mutable std::once_flag once_;
  mutable Tensor copy_;
  mutable absl::Status moved_;
};

// The input as a queued op keeps it. The client may overwrite its own memory as soon as the call
// returns, and its deallocator must not run on the worker.
absl::StatusOr<Ref<Handle>> Detach(const Ref<Handle>& input) {
  if (input->is_pending() || input->device().is_remote || input->As<PackedValue>() != nullptr)
    return input;
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, input->Await());
  KEEN_ASSIGN_OR_RETURN(Tensor snapshot, tensor->Snapshot());
  return snapshot.cell == tensor->cell ? input : MakeRef<Handle>(std::move(snapshot));
}

}  // namespace

struct Executor::QueuedOp {
  Ref<Context> context;
  const Device* device;
  Ref<Cancellation> cancellation;
  Ref<FunctionTable> functions;  // for a composite op
  OpRef op;
  Ref<CallType> type;                // for its attributes, which calls of one kind share
  std::vector<Ref<Handle>> handles;  // the inputs, then the promises
};

Executor::Executor(bool is_async, int in_flight_limit, bool streams)
    : state_(is_async ? &ThreadState::Acquire() : nullptr),
      in_flight_limit_(in_flight_limit),
      streams_(streams) {}

Executor::~Executor() {
  if (state_ != nullptr) ThreadState::Release(*state_);
}

absl::Status Executor::Submit(const Device& device, const CallSite& site, const OpCall& call,
                              bool must_run_here, Handles& outputs) {
  if (must_run_here) Drain();
  const bool could_wait =
      call.op->may_block || std::ranges::any_of(call.inputs, &Handle::is_pending);
  if (is_clear_.load(std::memory_order_acquire) && !could_wait)
    return RunHere(device, site, call, outputs);
  if (const std::scoped_lock lock(mutex_); !error_.ok()) return error_;
  return must_run_here ? RunHere(device, site, call, outputs)
                       : Enqueue(device, site, call, outputs);
}

absl::Status Executor::RunHere(const Device& device, const CallSite& site, const OpCall& call,
                               Handles& outputs) {
  CallSite own_site = site;
  own_site.trace = &state_->trace;
  own_site.executor = this;
  absl::Status status = RunOn(device, own_site, call, outputs);
  if (status.ok()) [[likely]] {
    if (has_worker_) return status;
    // Without a worker the ops still run when they are read.
    const std::scoped_lock lock(mutex_);
    WakeWorker().IgnoreError();
    return status;
  }
  KEEN_ASSIGN_OR_RETURN(const Signature signature, BindCall(call));
  for (const Ref<Handle>& input : call.inputs) KEEN_RETURN_IF_ERROR(input->status());
  MakePromises(signature, device, outputs);
  const std::scoped_lock lock(mutex_);
  for (const Ref<Handle>& output : outputs) output->As<Promise>()->Settle(status);
  Fail(status);
  return absl::OkStatus();
}

void Executor::MakePromises(const Signature& signature, const Device& device, Handles& outputs) {
  for (DType dtype : signature.output_dtypes) {
    outputs.push_back(
        MakeRef<Handle>(dtype, device, std::make_unique<Promise>(Ref<Executor>::Share(this))));
  }
}

absl::Status Executor::Enqueue(const Device& device, const CallSite& site, const OpCall& call,
                               Handles& outputs) {
  auto queued = std::make_unique<QueuedOp>(Ref<Context>::Share(site.context), &device,
                                           Ref<Cancellation>::Share(site.cancellation));
  queued->op = call.op;
  if (call.op->composite_function) queued->functions = site.context->functions().Snapshot();
  KEEN_ASSIGN_OR_RETURN(queued->type, ThreadState::Current().recipes.FindSignature(
                                          *call.op, call.attrs, DTypesOf(call.inputs)));
  const Signature& signature = queued->type->signature;
  KEEN_RETURN_IF_ERROR(CheckOutputCapacity(signature, call.max_outputs));
  queued->handles.reserve(call.inputs.size() + signature.output_dtypes.size());
  for (const Ref<Handle>& input : call.inputs) {
    KEEN_ASSIGN_OR_RETURN(queued->handles.emplace_back(), Detach(input));
  }
  MakePromises(signature, device, outputs);
  queued->handles.insert(queued->handles.end(), outputs.begin(), outputs.end());

  Lock lock(mutex_);
  if (in_flight_limit_ > 0) {
    has_progressed_.wait(lock, [&] { return unfinished() < in_flight_limit_; });
  } else if (unfinished() >= kComfortableQueueLength) {
    WaitWhileProgressing(lock, kComfortableQueueLength / 2);
  }
  KEEN_RETURN_IF_ERROR(error_);
  KEEN_RETURN_IF_ERROR(WakeWorker());
  queue_.push_back(std::move(queued));
  ++issued_;
  is_clear_ = false;
  return absl::OkStatus();
}

void Executor::WaitWhileProgressing(Lock& lock, size_t length) {
  const uint64_t goal = issued_ - std::min(length, unfinished());
  while (finished_ < goal && stalled_at_ != finished_) {
    const uint64_t before = finished_;
    if (!has_progressed_.wait_for(lock, kPatience, [&] { return finished_ != before; }))
      stalled_at_ = before;
  }
}

void Executor::Fail(const absl::Status& error) {
  if (!error_.ok()) return;
  error_ = discard_reason_ = error;
  discard_until_ = issued_;
  is_clear_ = false;
}

absl::Status Executor::WakeWorker() {
  has_work_.notify_one();
  if (has_worker_) return absl::OkStatus();
  KEEN_RETURN_IF_ERROR(StartBackgroundThread(
      "keen-executor", [self = Ref<Executor>::Share(this)] { self->Work(); }));
  has_worker_ = true;
  return absl::OkStatus();
}

// The worker is gone, and so is whoever waited. What it had yet to do fails, and is never freed,
// since a fork's handler must not take locks.
void Executor::StartOverInChild() {
  new (&has_work_) std::condition_variable;
  new (&has_progressed_) std::condition_variable;
  has_worker_ = is_releasing_ = false;
  const auto abandon = [&](const QueuedOp* queued) {
    Fail(absl::AbortedError("the process forked before the op had run"));
    for (const Ref<Handle>& output :
         HandleSpan(queued->handles).subspan(queued->type->signature.input_starts.back()))
      output->As<Promise>()->Settle(error_);
  };
  if (running_ != nullptr) abandon(std::exchange(running_, nullptr));
  for (; !queue_.empty(); queue_.pop_front()) abandon(queue_.front().release());
  finished_ = issued_;
  is_clear_ = error_.ok();
}

// Ends when there is nothing to do.
void Executor::Work() {
  Trace& trace = state_->trace;
  Lock lock(mutex_);
  while (true) {
    while (!queue_.empty()) RunNext(lock);
    // Asking may have to wait for a flush.
    lock.unlock();
    const uint64_t activity = trace.activity();
    lock.lock();
    if (has_work_.wait_for(lock, kPatience, [&] { return !queue_.empty(); })) continue;
    lock.unlock();
    // A failure leaves the trace pending, and comes again when a value is read.
    CatchExceptions([&] { return trace.FlushIfUnchanged(activity); }).IgnoreError();
    lock.lock();
    if (!queue_.empty()) continue;
    // A caller records before it looks for a worker, so one of the two sees the other.
    has_worker_ = false;
    if (trace.activity() == activity) return;
    has_worker_ = true;
  }
}

void Executor::RunNext(Lock& lock) {
  std::unique_ptr<QueuedOp> queued = std::move(queue_.front());
  queue_.pop_front();
  running_ = queued.get();
  const bool is_discarded = finished_ < discard_until_;
  absl::Status status = is_discarded ? discard_reason_ : absl::OkStatus();
  lock.unlock();

  const Signature& signature = queued->type->signature;
  const size_t input_count = signature.input_starts.back();
  Handles results;
  if (!is_discarded) {
    const CallSite site{.context = queued->context.get(),
                        .cancellation = queued->cancellation.get(),
                        .functions = queued->functions.get(),
                        .trace = &state_->trace,
                        .executor = this};
    const OpCall call{queued->op, signature.attrs, HandleSpan(queued->handles).first(input_count)};
    status = CatchExceptions([&] { return RunOn(*queued->device, site, call, results); });
  }

  lock.lock();
  if (!status.ok() && !is_discarded) Fail(status);
  for (size_t i = 0; i < signature.output_dtypes.size(); ++i) {
    Promise& promise = *queued->handles[input_count + i]->As<Promise>();
    if (status.ok()) {
      promise.Settle(std::move(results[i]));
    } else {
      promise.Settle(status);
    }
  }
  running_ = nullptr;
  is_releasing_ = true;
  // Before anyone who waits can flush: which values are still held decides what is stored.
  lock.unlock();
  results.clear();
  queued.reset();
  lock.lock();
  is_releasing_ = false;
  ++finished_;
  is_clear_ = unfinished() == 0 && error_.ok();
  has_progressed_.notify_all();
}

void Executor::Drain() {
  Lock lock(mutex_);
  has_progressed_.wait(lock, [this, goal = issued_] { return finished_ >= goal; });
}

void Executor::WatchRemote(const std::shared_ptr<RemoteQueue>& queue) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(remote_queues_, queue) == remote_queues_.end())
    remote_queues_.push_back(queue);
}

absl::Status Executor::WaitForRemote() {
  Lock lock(mutex_);
  const auto queues = std::exchange(remote_queues_, {});
  lock.unlock();
  absl::Status status;
  for (const auto& queue : queues) status.Update(queue->Wait());
  return status;
}

absl::Status Executor::Wait() {
  if (!is_async()) {
    absl::Status status = ThreadState::Current().trace.FlushAndWait();
    status.Update(WaitForRemote());
    return status;
  }
  Drain();
  const absl::Status flushed = state_->trace.FlushAndWait();
  const absl::Status remote = WaitForRemote();
  const std::scoped_lock lock(mutex_);
  if (!remote.ok()) Fail(remote);
  return error_.ok() ? flushed : error_;
}

void Executor::ClearError() {
  const std::scoped_lock lock(mutex_);
  error_ = absl::OkStatus();
  is_clear_ = unfinished() == 0;
}

void Promise::Settle(absl::StatusOr<Ref<Handle>> outcome) {
  outcome_ = std::move(outcome);
  is_settled_.store(true, std::memory_order_release);
}

absl::StatusOr<const Handle*> Promise::AwaitHandle() const {
  if (is_pending()) {
    Executor::Lock lock(executor_->mutex_);
    executor_->has_progressed_.wait(lock, [&] { return !is_pending(); });
  }
  if (!outcome_.ok()) return outcome_.status();
  return outcome_->get();
}

absl::StatusOr<const Tensor*> Promise::Await() const {
  KEEN_ASSIGN_OR_RETURN(const Handle* result, AwaitHandle());
  return result->Await();
}

absl::StatusOr<PartialShape> Promise::Shape() const {
  KEEN_ASSIGN_OR_RETURN(const Handle* result, AwaitHandle());
  return result->Shape();
}

absl::Status Promise::status() const {
  KEEN_ASSIGN_OR_RETURN(const Handle* result, AwaitHandle());
  return result->status();
}

absl::Status Promise::AwaitForReading() const {
  KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, Await());
  Executor::Lock lock(executor_->mutex_);
  if (tensor->cell->pending_in() != nullptr) executor_->WaitWhileProgressing(lock, 0);
  // While the worker holds the handle, the client would be given a copy of its memory.
  executor_->has_progressed_.wait(lock, [this, before = executor_->finished_] {
    return !executor_->is_releasing_ || executor_->finished_ != before;
  });
  return absl::OkStatus();
}

Ref<Handle> Promise::CopyOf(const Ref<Handle>& pending, const Device& device) {
  // A chain of copies would be awaited, and freed, by recursion.
  const auto* copy = pending->As<PromisedCopy>();
  const Ref<Handle>& source = copy != nullptr ? copy->source() : pending;
  return MakeRef<Handle>(source->dtype(), device, std::make_unique<PromisedCopy>(source, device));
}

}  // namespace keen
