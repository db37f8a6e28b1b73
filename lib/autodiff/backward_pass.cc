#include "lib/autodiff/backward_pass.h"

#include "lib/autodiff/call_gradient.h"
#include "lib/runtime/context/context.h"

namespace keen {
namespace {

bool AnyMarked(const ValueNumbers& values, const std::vector<bool>& marks) {
  return std::ranges::any_of(
      values, [&](ValueNumber value) { return value != kUnwatched && marks[value]; });
}

void Mark(absl::Span<const ValueNumber> values, std::vector<bool>& marks) {
  for (ValueNumber value : values) {
    if (value != kUnwatched) marks[value] = true;
  }
}

}  // namespace

CallSite Beside(const CallSite& site, const Device& device) {
  if (&device != &Device::Host() || site.depth != 0)
    return site.On(device.name.empty() ? nullptr : &device.spec);
  // The context's first CPU may have another name, and is its default unless a GPU is.
  const Placement& placement = site.context->placement();
  return site.On(placement.DefaultDevice(site).accelerator == nullptr
                     ? nullptr
                     : &placement.devices().front()->spec);
}

BackwardPass::BackwardPass(const RecordedCalls& calls, int value_count,
                           absl::Span<const ValueNumber> targets,
                           absl::Span<const ValueNumber> sources)
    : is_source_(value_count), gradients_(value_count) {
  Mark(sources, is_source_);
  depends_on_source_ = is_source_;
  for (const auto& call : calls) {
    if (AnyMarked(call->input_numbers, depends_on_source_))
      Mark(call->output_numbers, depends_on_source_);
  }
  std::vector<bool> leads_to_target(value_count);
  Mark(targets, leads_to_target);
  for (size_t i = calls.size(); i-- > 0;) {
    if (!AnyMarked(calls[i]->output_numbers, leads_to_target) ||
        !AnyMarked(calls[i]->input_numbers, depends_on_source_))
      continue;
    Mark(calls[i]->input_numbers, leads_to_target);
    calls_.push_back(calls[i]);
  }
}

absl::Status BackwardPass::Check() const {
  for (const auto& call : calls_) {
    KEEN_RETURN_IF_ERROR(
        CheckDifferentiable(*call->op, call->own_gradient.get(), call->inputs, call->outputs));
    if (!call->is_stale) continue;
    return Error(absl::StatusCode::kFailedPrecondition, call->op->name,
                 ": a variable that it takes has been written since, so it cannot be run again to "
                 "differentiate it; take the gradient before the update");
  }
  return absl::OkStatus();
}

absl::StatusOr<Handles> BackwardPass::OutputGradients(const CallSite& site,
                                                      const RecordedCall& call) {
  Handles output_gradients;
  for (ValueNumber value : call.output_numbers) {
    GradientSum sum;
    if (value != kUnwatched)
      sum = is_source_[value] ? gradients_[value] : std::exchange(gradients_[value], {});
    if (sum.has_rows() && PassesRowsOn(call)) gradients_[call.input_numbers[0]].TakeRowsOf(sum);
    KEEN_ASSIGN_OR_RETURN(output_gradients.emplace_back(), sum.Dense(site));
  }
  return output_gradients;
}

absl::Status BackwardPass::Step(const CallSite& site, const RecordedCall& call,
                                HandleSpan output_gradients) {
  CallSite call_site = Beside(site, *call.outputs[0]);
  call_site.is_backward = true;
  KEEN_ASSIGN_OR_RETURN(std::optional<GatheredRows> rows,
                        GatheredRows::Of(call_site, call, output_gradients[0]));
  if (rows) {
    rows->position = gather_count_++;
    gradients_[call.input_numbers[0]].Add(*std::move(rows));
    return absl::OkStatus();
  }

  absl::InlinedVector<bool, 8> wanted;
  for (ValueNumber value : call.input_numbers) wanted.push_back(DependsOnSource(value));

  Handles input_gradients(call.inputs.size());
  BackwardCall backward{call_site,    call.op,          call.attrs, call.inputs,
                        call.outputs, output_gradients, wanted,     input_gradients};
  KEEN_RETURN_IF_ERROR(Differentiate(call.own_gradient.get(), backward));
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (!wanted[i] || !input_gradients[i]) continue;
    KEEN_ASSIGN_OR_RETURN(Ref<Handle> gradient,
                          GradientBeside(site, std::move(input_gradients[i]), *call.inputs[i]));
    KEEN_RETURN_IF_ERROR(gradients_[call.input_numbers[i]].Add(site, std::move(gradient)));
  }
  return absl::OkStatus();
}

absl::Status BackwardPass::Run(const CallSite& site) {
  for (auto& next : calls_) {
    const std::shared_ptr<RecordedCall> call = std::move(next);
    KEEN_ASSIGN_OR_RETURN(const Handles gradients, OutputGradients(site, *call));
    if (std::ranges::count(gradients, Ref<Handle>()) == gradients.size()) continue;
    if (call->logged) {
      KEEN_ASSIGN_OR_RETURN(const RecordedCall whole, replay_.Restore(site, *call, gradients));
      KEEN_RETURN_IF_ERROR(Step(site, whole, gradients));
    } else {
      replay_.Clear();
      KEEN_RETURN_IF_ERROR(Step(site, *call, gradients));
    }
  }
  replay_.Clear();
  return absl::OkStatus();
}

}  // namespace keen
