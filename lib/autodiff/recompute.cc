#include "lib/autodiff/recompute.h"

#include "absl/cleanup/cleanup.h"
#include "lib/autodiff/replay.h"
#include "lib/autodiff/tape.h"
#include "lib/runtime/trace/thread_state.h"

namespace keen {
namespace {

using Tapes = std::vector<std::shared_ptr<Tape>>;

bool IsPlain(const Ref<Handle>& value) {
  return value->direct() != nullptr && FitsAccelerators(value->dtype());
}

// Whether the same inputs give the same results, and nothing else.
bool IsRepeatable(const OpCall& call) {
  return (call.op->expand || call.op->host_function) && !call.op->is_stateful &&
         std::ranges::all_of(call.inputs, IsPlain);
}

// Writes the log of an outermost Recompute.
class Recorder : public CallObserver {
 public:
  explicit Recorder(Context& context) : context_(context) {}

  Context& context() const { return context_; }
  absl::Status RunBlock(const Tapes& tapes, absl::FunctionRef<absl::Status()> body);
  void NoteDraw(const HostCall& call, absl::string_view name, TensorRefs inputs);
  void Finish() {
    log_ = nullptr;
    draw_.reset();
  }

  Interest InterestIn(const CallSite& site, const OpCall& /*call*/) override {
    return site.context == &context_ ? Interest::kInside : Interest::kNone;
  }
  void Observe(const OpCall& call, HandleSpan outputs) override;
  bool is_finished() const override { return !log_; }

 private:
  struct Draw {
    OpRef op;
    AttrValues attrs;
    Handles inputs;
    Ref<Cell> result;
  };

  // These need the log's lock.
  int IndexOf(const Ref<Handle>& value);
  void AddStep(const OpCall& call, HandleSpan outputs);
  void AddReaders(const Tapes& tapes);
  void TakeOverCalls();
  Handles DropValues(size_t first);

  Context& context_;
  std::shared_ptr<ReplayLog> log_ = std::make_shared<ReplayLog>();
  absl::flat_hash_map<const Handle*, int> indices_;  // of the values that are not dropped
  int block_ = ReplayLog::kNone;
  int calls_taken_over_ = 0;
  std::optional<Draw> draw_;  // of the call that is about to be observed
};

thread_local Recorder* open_recorder = nullptr;

int Recorder::IndexOf(const Ref<Handle>& value) {
  const auto [entry, is_new] = indices_.try_emplace(value.get(), log_->values.size());
  if (is_new) log_->values.push_back({value});
  return entry->second;
}

void Recorder::AddStep(const OpCall& call, HandleSpan outputs) {
  std::vector<int> inputs;
  for (const Ref<Handle>& input : call.inputs) inputs.push_back(IndexOf(input));
  const int step = static_cast<int>(log_->steps.size());
  log_->steps.emplace_back(call.op, call.attrs, &outputs[0]->device(), std::move(inputs),
                           log_->values.size());
  for (const Ref<Handle>& output : outputs) {
    const int index = IndexOf(output);
    log_->values[index].step = step;
  }
}

void Recorder::Observe(const OpCall& call, HandleSpan outputs) {
  const std::optional<Draw> draw = std::exchange(draw_, std::nullopt);
  if (outputs.empty() || !std::ranges::all_of(outputs, IsPlain)) return;
  const std::scoped_lock lock(log_->mutex);
  if (draw && draw->result == outputs[0]->direct()->cell) {
    AddStep({draw->op, draw->attrs, draw->inputs}, outputs);
  } else if (IsRepeatable(call)) {
    AddStep(call, outputs);
  }
}

void Recorder::NoteDraw(const HostCall& call, absl::string_view name, TensorRefs inputs) {
  const OpDef& op = *context_.ops().Find(name);
  Draw draw{BuiltinRef(op), AttrValues(op.attrs.size()), {}, call.outputs[0].cell};
  draw.attrs[op.outputs[0].type_attr] = call.outputs[0].type.dtype;
  for (size_t i = 0; i < inputs.size(); ++i) {
    draw.inputs.push_back(MakeRef<Handle>(*inputs[i]));
    if (const int attr = op.inputs[i].type_attr; attr != kNoAttr)
      draw.attrs[attr] = inputs[i]->type.dtype;
  }
  draw_ = std::move(draw);
}

void Recorder::AddReaders(const Tapes& tapes) {
  const auto tape_of = [](const ReplayLog::Reader& reader) { return reader.tape.lock(); };
  for (const std::shared_ptr<Tape>& tape : tapes) {
    if (std::ranges::count(log_->readers, tape, tape_of) == 0)
      log_->readers.emplace_back(tape, tape->call_count());
  }
}

// Makes the tapes' new calls refer to the log for the values that it can make again.
void Recorder::TakeOverCalls() {
  const auto take_over = [&](RecordedCall& call) {
    std::vector<int> indices;
    for (Handles* handles : {&call.inputs, &call.outputs}) {
      for (Ref<Handle>& handle : *handles) {
        const auto found = indices_.find(handle.get());
        if (found == indices_.end() || log_->values[found->second].step == ReplayLog::kNone)
          continue;
        indices.push_back(found->second);
        handle = nullptr;
      }
    }
    call.logged = std::make_shared<LoggedValues>(log_, block_, std::move(indices));
    ++calls_taken_over_;
  };
  for (ReplayLog::Reader& reader : log_->readers) {
    if (const std::shared_ptr<Tape> tape = reader.tape.lock())
      tape->EditCalls(reader.next_call, take_over);
  }
}

// Drops the results of steps, from the value `first` on, that only the log holds. Returns the rest.
Handles Recorder::DropValues(size_t first) {
  Handles kept;
  for (int index = static_cast<int>(first); index < log_->values.size(); ++index) {
    ReplayLog::Value& value = log_->values[index];
    if (!value.handle || value.step == ReplayLog::kNone) continue;
    if (!value.handle->HasOneReference()) {
      kept.push_back(value.handle);
      continue;
    }
    for (ReplayLog::Reader& reader : log_->readers) {
      const std::shared_ptr<Tape> tape = reader.tape.lock();
      const ValueNumber number = tape ? tape->Forget(*value.handle) : kUnwatched;
      if (number != kUnwatched) reader.numbers[index] = number;
    }
    indices_.erase(value.handle.get());
    value.handle = nullptr;
    value.block = block_;
  }
  return kept;
}

absl::Status Recorder::RunBlock(const Tapes& tapes, absl::FunctionRef<absl::Status()> body) {
  std::unique_lock<std::mutex> lock(log_->mutex);
  TakeOverCalls();
  AddReaders(tapes);
  const size_t first_value = log_->values.size();
  const int calls_before = calls_taken_over_;
  const int outer = std::exchange(block_, log_->outer_blocks.size());
  const absl::Cleanup leave = [&] { block_ = outer; };
  log_->outer_blocks.push_back(outer);
  lock.unlock();

  KEEN_RETURN_IF_ERROR(body());

  lock.lock();
  TakeOverCalls();
  const Handles results = DropValues(first_value);
  lock.unlock();
  // In one trace, the compiler would merge the replay with the first run, and store its values.
  return calls_taken_over_ > calls_before ? FlushFor(results) : absl::OkStatus();
}

Tapes RecordingTapes(const Context& context) {
  Tapes tapes;
  for (const auto& observer : ThreadState::Current().observers) {
    std::shared_ptr<Tape> tape = std::dynamic_pointer_cast<Tape>(observer);
    if (tape && &tape->context() == &context && tape->is_recording() && tape->hidden_count == 0)
      tapes.push_back(std::move(tape));
  }
  return tapes;
}

}  // namespace

absl::Status Recompute(Context& context, absl::FunctionRef<absl::Status()> body) {
  const Tapes tapes = RecordingTapes(context);
  if (tapes.empty() || context.tracer() != nullptr) return body();
  if (open_recorder != nullptr)
    return &open_recorder->context() == &context ? open_recorder->RunBlock(tapes, body) : body();
  const auto recorder = std::make_shared<Recorder>(context);
  const absl::Cleanup close = [&] {
    open_recorder = nullptr;
    recorder->Finish();
  };
  ObserveThisThread(recorder);
  open_recorder = recorder.get();
  return recorder->RunBlock(tapes, body);
}

void NoteDraw(const HostCall& call, absl::string_view name, TensorRefs inputs) {
  if (open_recorder != nullptr) open_recorder->NoteDraw(call, name, inputs);
}

}  // namespace keen
