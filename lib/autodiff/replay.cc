#include "lib/autodiff/replay.h"

#include <set>

#include "lib/autodiff/tape.h"
#include "lib/runtime/trace/trace.h"

namespace keen {

absl::Status FlushFor(HandleSpan values) {
  for (const Ref<Handle>& value : values) {
    const Tensor* tensor = value ? value->direct() : nullptr;
    if (Trace* trace = tensor != nullptr ? tensor->cell->pending_in() : nullptr)
      KEEN_RETURN_IF_ERROR(trace->FlushFor(*tensor->cell));
  }
  return absl::OkStatus();
}

Ref<Handle> Replay::Find(int value) const {
  const auto found = values_.find(value);
  return found != values_.end() ? found->second : log_->values[value].handle;
}

std::vector<int> Replay::StepsFor(std::vector<int> values) const {
  std::set<int> steps;
  while (!values.empty()) {
    const int value = values.back();
    values.pop_back();
    const int step = log_->values[value].step;
    if (Find(value) || !steps.insert(step).second) continue;
    values.insert(values.end(), log_->steps[step].inputs.begin(), log_->steps[step].inputs.end());
  }
  return {steps.begin(), steps.end()};
}

absl::Status Replay::Run(const CallSite& site, const ReplayLog::Step& step) {
  Handles inputs;
  for (const int value : step.inputs) inputs.push_back(Find(value));
  CallSite beside = Beside(site, *step.device);
  beside.is_backward = true;
  Handles outputs;
  const ScopedUnobserved unobserved;
  KEEN_RETURN_IF_ERROR(Call(beside, {step.op, step.attrs, inputs}, outputs));
  for (int value = step.first_output; const Ref<Handle>& output : outputs) {
    // To a tape that records this backward pass, it is the value that was dropped.
    for (const ReplayLog::Reader& reader : log_->readers) {
      const auto number = reader.numbers.find(value);
      const std::shared_ptr<Tape> tape = reader.tape.lock();
      if (tape && number != reader.numbers.end()) tape->Alias(output, number->second);
    }
    if (!Find(value)) values_[value] = output;
    ++value;
  }
  return absl::OkStatus();
}

void Replay::KeepOnlyThoseOf(int block) {
  std::erase_if(values_, [&](const auto& entry) {
    const int owner = log_->values[entry.first].block;
    int around = block;
    while (around != ReplayLog::kNone && around != owner) around = log_->outer_blocks[around];
    return around != owner;
  });
}

absl::StatusOr<RecordedCall> Replay::Restore(const CallSite& site, const RecordedCall& call,
                                             HandleSpan gradients) {
  const auto& [log, block, indices] = *call.logged;
  if (log != log_) Clear();
  log_ = log;
  const std::scoped_lock lock(log->mutex);
  const bool must_run = !std::ranges::all_of(indices, [&](int value) { return !!Find(value); });
  if (must_run && std::exchange(block_, block) != block) {
    // In one trace, the values of all blocks could be computed before any is used.
    KeepOnlyThoseOf(block);
    KEEN_RETURN_IF_ERROR(FlushFor(gradients));
  }
  for (const int step : StepsFor(indices)) KEEN_RETURN_IF_ERROR(Run(site, log->steps[step]));

  RecordedCall whole = call;
  auto index = indices.begin();
  for (Ref<Handle>& input : whole.inputs) {
    if (!input) input = Find(*index++);
  }
  const auto first_output = index;
  for (Ref<Handle>& output : whole.outputs) {
    if (!output) output = Find(*index++);
  }
  // The calls that remain came earlier, and any flush would store the values that stay.
  if (first_output != indices.end())
    values_.erase(values_.lower_bound(*first_output), values_.end());
  if (must_run) KeepOnlyThoseOf(block);
  return whole;
}

}  // namespace keen
