#include "lib/graph/functions/body.h"

#include "lib/runtime/eager/variable.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

using Step = StepList::Step;

// Orders steps so that pure ones make long runs. A step without effects goes before the run that is
// open, or after it if it needs that.
class Scheduler {
 public:
  explicit Scheduler(StepList& list) : list_(list), places_(list.values.size(), kDone) {
    for (Step& step : std::exchange(list.steps, {})) Add(std::move(step));
    Close();
  }

  std::vector<std::pair<int, int>> runs;  // where each begins and ends

 private:
  enum Place : uint8_t { kDone, kInRun, kAfterRun };

  void Add(Step step) {
    Place needs = kDone;
    for (const int input : step.inputs) needs = std::max(needs, places_[input]);
    const OpRef& op = step.node->builtin;
    // A call may have effects inside.
    const bool is_barrier = !op || op->has_effects || op->may_block;
    const bool is_pure = FitsRegion(list_, step);
    if (is_barrier || (is_pure && needs == kAfterRun)) Close();
    const Place place = is_pure ? kInRun : is_barrier || needs == kDone ? kDone : kAfterRun;
    for (const int output : step.outputs) places_[output] = place;
    (place == kDone ? list_.steps : place == kInRun ? run_ : after_).push_back(std::move(step));
  }

  void Close() {
    const int begin = static_cast<int>(list_.steps.size());
    if (run_.size() > 1) runs.emplace_back(begin, begin + run_.size());
    for (std::vector<Step>* steps : {&run_, &after_}) {
      for (Step& step : *steps) {
        for (const int output : step.outputs) places_[output] = kDone;
        list_.steps.push_back(std::move(step));
      }
      steps->clear();
    }
  }

  StepList& list_;
  std::vector<Place> places_;  // by value
  std::vector<Step> run_;
  std::vector<Step> after_;
};

bool IsPlainValue(const Ref<Handle>& handle) {
  return handle->direct() != nullptr && handle->dtype() != DType::kResource;
}

// What ReadVariableOp would give on `device`. Null if that takes more than a copy of the value.
Ref<Handle> PlainRead(const Handle& resource, DType dtype, const Device& device) {
  Variable* const variable =
      resource.direct() != nullptr ? VariableOf(*resource.direct()) : nullptr;
  if (variable == nullptr || variable->device != &device) return nullptr;
  const std::scoped_lock lock(variable->mutex);
  const std::optional<Tensor>& value = variable->value();
  return value && value->type.dtype == dtype ? MakeRef<Handle>(*value) : nullptr;
}

class PoisonedValue : public IndirectValue {
 public:
  explicit PoisonedValue(absl::Status error) : error_(std::move(error)) {}

  absl::StatusOr<const Tensor*> Await() const override { return error_; }
  absl::Status status() const override { return error_; }

 private:
  const absl::Status error_;
};

}  // namespace

Ref<Handle> Poisoned(absl::Status error) {
  return MakeRef<Handle>(DType::kInvalid, Device::Host(),
                         std::make_unique<PoisonedValue>(std::move(error)));
}

absl::StatusOr<std::shared_ptr<const Body>> Body::Create(BodyGraph graph) {
  KEEN_ASSIGN_OR_RETURN(StepList list, StepList::From(std::move(graph)));
  return std::make_shared<Body>(std::move(list));
}

Body::Body(StepList list, Kind kind)
    : list_(std::move(list)), kind_(kind), last_uses_(list_.values.size(), -1) {
  std::vector<std::pair<int, int>> runs;
  if (kind == Kind::kGraph) runs = Scheduler(list_).runs;
  const int count = static_cast<int>(list_.steps.size());
  for (int index = 0; index < count; ++index) {
    for (const int input : list_.steps[index].inputs) last_uses_[input] = index;
  }
  for (const int result : list_.results) last_uses_[result] = count;
  for (const auto& [begin, end] : runs) regions_.emplace_back(list_, last_uses_, begin, end);
}

std::vector<std::string> Body::OpNames() const {
  std::vector<std::string> names;
  for (const Step& step : list_.steps) {
    if (const OpRef op = step.node->op()) names.push_back(op->name);
  }
  return names;
}

absl::Status Body::RunStep(const CallSite& site, const Device* unwatched, int index,
                           Handles& values) const {
  KEEN_RETURN_IF_ERROR(CheckCancellation(site));
  const Step& step = list_.steps[index];
  const StepList::Node& node = *step.node;
  // A large model reads hundreds of variables in each call.
  if (unwatched != nullptr && !node.device && node.Is("ReadVariableOp") && values[step.inputs[0]]) {
    const int output = step.outputs[0];
    if (Ref<Handle> value =
            PlainRead(*values[step.inputs[0]], list_.values[output].dtype, *unwatched)) {
      if (last_uses_[step.inputs[0]] == index) values[step.inputs[0]] = nullptr;
      if (last_uses_[output] >= 0) values[output] = std::move(value);
      Count(KEEN_COUNTER_OPS);
      return absl::OkStatus();
    }
  }
  Handles inputs;
  for (const int input : step.inputs) {
    const Ref<Handle>& constant = list_.values[input].constant;
    inputs.push_back(constant ? constant : values[input]);
  }
  for (const int input : step.inputs) {
    if (last_uses_[input] == index) values[input] = nullptr;
  }
  if (kind_ == Kind::kEagerOps) {
    for (const Ref<Handle>& input : inputs) KEEN_RETURN_IF_ERROR(input->status());
  }
  CallSite step_site = site.On(node.device ? &*node.device : nullptr);
  step_site.node = step.Identity(site.node);
  if (site.node_name != nullptr || !CurrentOptions().dump_dir.empty())
    step_site.node_name = Intern(node.name);
  const bool is_bound = unwatched != nullptr && node.builtin && node.builtin->composite_function &&
                        !node.builtin->has_effects && !node.device &&
                        std::ranges::all_of(inputs, IsPlainValue);
  const int count = static_cast<int>(step.outputs.size());
  Handles outputs;
  const absl::Status status =
      is_bound ? CallBound(step_site, *unwatched, node.signature, inputs, outputs)
               : Call(step_site, {node.op(), node.signature.attrs, inputs, count}, outputs);
  if (!status.ok()) return step.Explain(status);
  if (std::ssize(outputs) != count) {
    return InvalidArgument(node.op()->name, ": has ", outputs.size(),
                           " outputs; the caller expects ", count);
  }
  for (int i = 0; i < count; ++i) {
    if (last_uses_[step.outputs[i]] >= 0) values[step.outputs[i]] = std::move(outputs[i]);
  }
  return absl::OkStatus();
}

absl::Status Body::Run(const CallSite& site, Handles arguments, Handles& results) const {
  Handles values(list_.values.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (last_uses_[list_.arguments[i]] >= 0) values[list_.arguments[i]] = std::move(arguments[i]);
  }
  arguments.clear();
  const Device* const unwatched = kind_ == Kind::kGraph ? UnwatchedDevice(site) : nullptr;
  absl::Status first_error;
  auto region = unwatched != nullptr ? regions_.begin() : regions_.end();
  for (int index = 0; index < std::ssize(list_.steps);) {
    if (region != regions_.end() && region->begin == index) {
      KEEN_ASSIGN_OR_RETURN(const bool has_run, region->Run(site, *unwatched, values));
      if (has_run) index = region->end;
      ++region;
      if (has_run) continue;
    }
    const absl::Status status =
        CatchExceptions([&] { return RunStep(site, unwatched, index, values); });
    if (!status.ok()) [[unlikely]] {
      if (kind_ == Kind::kGraph) return status;
      first_error.Update(status);
      for (const int output : list_.steps[index].outputs) values[output] = Poisoned(status);
    }
    ++index;
  }
  for (const int result : list_.results) {
    const Ref<Handle>& constant = list_.values[result].constant;
    results.push_back(constant ? constant : values[result]);
  }
  return first_error;
}

}  // namespace keen
