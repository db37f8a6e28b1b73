#include "lib/autodiff/tape.h"

#include "absl/cleanup/cleanup.h"
#include "lib/autodiff/call_gradient.h"

namespace keen {
namespace {

// All handles of a variable are one value.
const void* IdentityOf(const Handle& value) {
  if (value.dtype() != DType::kResource || value.As<CustomValue>() != nullptr) return &value;
  const absl::StatusOr<const Tensor*> tensor = value.Await();
  const Variable* variable = tensor.ok() ? VariableOf(**tensor) : nullptr;
  return variable != nullptr ? static_cast<const void*>(variable) : &value;
}

absl::Status CheckTargets(HandleSpan targets, HandleSpan seeds) {
  for (size_t i = 0; i < targets.size(); ++i) {
    if (IsObjectType(targets[i]->dtype())) {
      return InvalidArgument("target ", i, " is a ", Name(targets[i]->dtype()),
                             "; expected a tensor of numbers");
    }
    if (seeds.empty() || !seeds[i]) continue;
    KEEN_RETURN_IF_ERROR(
        WithContext(absl::StrCat("target ", i), CheckGradientType(*seeds[i], *targets[i])));
  }
  return absl::OkStatus();
}

}  // namespace

void Tape::UseRegistry(std::shared_ptr<const GradientRegistry> registry) {
  const std::scoped_lock lock(mutex_);
  registry_ = std::move(registry);
}

ValueNumber Tape::NumberOf(const Handle& value) const {
  const auto found = contents_.numbers.find(IdentityOf(value));
  return found == contents_.numbers.end() ? kUnwatched : found->second;
}

ValueNumbers Tape::NumbersOf(HandleSpan values) const {
  ValueNumbers numbers;
  for (const Ref<Handle>& value : values) numbers.push_back(NumberOf(*value));
  return numbers;
}

ValueNumber Tape::AddValue(const Handle& value) {
  const bool is_new =
      kTrainableTypes.Contains(value.dtype()) &&
      contents_.numbers.try_emplace(IdentityOf(value), contents_.value_count).second;
  return is_new ? contents_.value_count++ : kUnwatched;
}

void Tape::Watch(const Ref<Handle>& value) {
  const std::scoped_lock lock(mutex_);
  if (!is_finished_ && AddValue(*value) != kUnwatched) contents_.watched.push_back(value);
}

void Tape::NoteWrites(HandleSpan inputs) {
  for (const Ref<Handle>& input : inputs) {
    const auto readers = contents_.readers.extract(IdentityOf(*input));
    if (!readers) continue;
    for (RecordedCall* reader : readers.mapped()) reader->is_stale = true;
  }
}

CallObserver::Interest Tape::InterestIn(const CallSite& site, const OpCall& call) {
  if (site.context != context_.get()) return Interest::kNone;
  const std::scoped_lock lock(mutex_);
  if (call.op->has_effects && !contents_.readers.empty()) NoteWrites(call.inputs);
  if (!is_recording() || backward_passes_ > 0) return Interest::kNone;
  const bool may_matter = std::ranges::any_of(call.inputs, [&](const Ref<Handle>& input) {
    // A tensor list holds handles, which may be watched.
    return NumberOf(*input) != kUnwatched ||
           (input->dtype() == DType::kVariant && site.context->tracer() == nullptr);
  });
  if (!may_matter) return Interest::kNone;
  const bool has_own_gradient =
      call.op->host_gradient || (registry_ && registry_->Find(call.op->name));
  return has_own_gradient ? Interest::kWhole : Interest::kInside;
}

// An op that hands a variable's handle on, as Identity or While does, gives another name for it.
void Tape::FollowAliases(const OpCall& call, HandleSpan outputs) {
  for (size_t i = 0; i < std::min(outputs.size(), call.inputs.size()); ++i) {
    const DType dtype = outputs[i]->dtype();
    if (!IsObjectType(dtype) || call.inputs[i]->dtype() != dtype) continue;
    if (call.op->composite_function &&
        (dtype == DType::kVariant || !call.op->name.ends_with("While")))
      continue;
    // Packing and unpacking make other values.
    if (&outputs[i]->device() != &call.inputs[i]->device() && call.op->host_gradient &&
        (outputs[i]->As<CustomValue>() != nullptr || call.inputs[i]->As<CustomValue>() != nullptr))
      continue;
    const ValueNumber number = NumberOf(*call.inputs[i]);
    if (number != kUnwatched &&
        contents_.numbers.try_emplace(IdentityOf(*outputs[i]), number).second)
      contents_.watched.push_back(outputs[i]);
  }
}

void Tape::Observe(const OpCall& call, HandleSpan outputs) {
  const std::scoped_lock lock(mutex_);
  if (is_finished_) return;
  auto own_gradient = registry_ ? registry_->Find(call.op->name) : nullptr;
  if (!own_gradient && !call.op->has_gradient) return;
  ValueNumbers input_numbers = NumbersOf(call.inputs);
  if (std::ranges::count(input_numbers, kUnwatched) == input_numbers.size()) return;
  FollowAliases(call, outputs);
  ValueNumbers output_numbers;
  for (const Ref<Handle>& output : outputs) output_numbers.push_back(AddValue(*output));
  if (std::ranges::count(output_numbers, kUnwatched) == output_numbers.size()) return;
  contents_.calls.push_back(std::make_shared<RecordedCall>(
      call.op, call.attrs, Handles(call.inputs.begin(), call.inputs.end()),
      Handles(outputs.begin(), outputs.end()), std::move(input_numbers), std::move(output_numbers),
      std::move(own_gradient)));
  if (!IsRunAgain(*call.op, contents_.calls.back()->own_gradient.get())) return;
  for (const Ref<Handle>& input : call.inputs) {
    if (input->dtype() == DType::kResource)
      contents_.readers[IdentityOf(*input)].push_back(contents_.calls.back().get());
  }
}

size_t Tape::call_count() {
  const std::scoped_lock lock(mutex_);
  return contents_.calls.size();
}

void Tape::EditCalls(size_t& next, absl::FunctionRef<void(RecordedCall&)> edit) {
  const std::scoped_lock lock(mutex_);
  while (backward_passes_ == 0 && next < contents_.calls.size()) edit(*contents_.calls[next++]);
}

ValueNumber Tape::Forget(const Handle& value) {
  const std::scoped_lock lock(mutex_);
  const auto entry = contents_.numbers.extract(&value);
  return entry ? entry.mapped() : kUnwatched;
}

void Tape::Alias(const Ref<Handle>& value, ValueNumber number) {
  const std::scoped_lock lock(mutex_);
  if (is_recording() && backward_passes_ == 0 &&
      contents_.numbers.try_emplace(value.get(), number).second)
    contents_.watched.push_back(value);
}

absl::Status Tape::RunBackward(const CallSite& site, HandleSpan targets, HandleSpan seeds,
                               HandleSpan sources,
                               absl::FunctionRef<absl::Status(GradientSum&)> take) {
  KEEN_RETURN_IF_ERROR(CheckTargets(targets, seeds));
  std::unique_lock lock(mutex_);
  if (is_finished_) {
    return Error(absl::StatusCode::kFailedPrecondition,
                 "the tape has answered once, and is not persistent");
  }
  // A source that is a target has a gradient even if nobody watched it.
  for (const Ref<Handle>& target : targets) {
    if (std::ranges::count(sources, target) > 0 && AddValue(*target) != kUnwatched)
      contents_.watched.push_back(target);
  }
  const ValueNumbers target_numbers = NumbersOf(targets);
  const ValueNumbers source_numbers = NumbersOf(sources);
  BackwardPass pass(contents_.calls, contents_.value_count, target_numbers, source_numbers);
  KEEN_RETURN_IF_ERROR(pass.Check());
  ++backward_passes_;
  lock.unlock();
  const absl::Cleanup end_pass = [this] {
    const std::scoped_lock end_lock(mutex_);
    --backward_passes_;
  };
  if (!is_persistent_) Finish();

  for (size_t i = 0; i < targets.size(); ++i) {
    if (!pass.DependsOnSource(target_numbers[i])) continue;
    Ref<Handle> seed = seeds.empty() ? nullptr : seeds[i];
    if (!seed) {
      KEEN_ASSIGN_OR_RETURN(seed, Compute(Beside(site, *targets[i]), "OnesLike", {targets[i]}));
    }
    KEEN_ASSIGN_OR_RETURN(seed, GradientBeside(site, std::move(seed), *targets[i]));
    KEEN_RETURN_IF_ERROR(pass.gradient(target_numbers[i]).Add(site, std::move(seed)));
  }
  KEEN_RETURN_IF_ERROR(pass.Run(site));
  GradientSum none;
  for (ValueNumber source : source_numbers)
    KEEN_RETURN_IF_ERROR(take(source != kUnwatched ? pass.gradient(source) : none));
  return absl::OkStatus();
}

absl::StatusOr<Handles> Tape::Gradient(const CallSite& site, HandleSpan targets, HandleSpan seeds,
                                       HandleSpan sources) {
  Handles gradients;
  const auto take = [&](GradientSum& sum) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(gradients.emplace_back(), sum.Dense(site));
    return absl::OkStatus();
  };
  KEEN_RETURN_IF_ERROR(RunBackward(site, targets, seeds, sources, take));
  return gradients;
}

absl::StatusOr<std::vector<SparseGradient>> Tape::SparseGradients(const CallSite& site,
                                                                  HandleSpan targets,
                                                                  HandleSpan seeds,
                                                                  HandleSpan sources) {
  std::vector<SparseGradient> gradients;
  const auto take = [&](GradientSum& sum) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(gradients.emplace_back(), sum.Sparse(site));
    return absl::OkStatus();
  };
  KEEN_RETURN_IF_ERROR(RunBackward(site, targets, seeds, sources, take));
  return gradients;
}

void Tape::Finish() {
  Contents released;
  const std::scoped_lock lock(mutex_);
  is_finished_ = true;
  std::swap(released, contents_);
}

}  // namespace keen
