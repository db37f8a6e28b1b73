#include "lib/distributed/parallel_device/parallel_device.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "lib/distributed/parallel_device/packing_ops.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/replica.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/elastic_pool.h"

namespace keen {
namespace {

// 4096 to this power fits Replica::twin.
constexpr int kMaxNesting = 5;

int64_t NewStepId() {
  static std::atomic<int64_t> last = 0;
  return ++last;
}

// Whether an op on it computes now, which is worth a thread for each replica.
bool ForcesRun(const Ref<Handle>& input) {
  return input->direct() != nullptr && Trace::RunsAtOnceOn(*input->direct());
}

absl::Status Unimplemented(absl::string_view what, const Device& device, absl::string_view op) {
  return Error(absl::StatusCode::kUnimplemented, what, " the parallel device ", device.name,
               "; use ", op);
}

}  // namespace

ParallelDevice::ParallelDevice(const Device& device, std::vector<const Device*> underlying)
    : CustomDevice(device), underlying_(std::move(underlying)) {
  absl::flat_hash_map<const Device*, int> counts;
  for (const Device* each : underlying_) twins_.push_back(counts[each]++);
}

const ParallelValue* ParallelDevice::ValueOf(const Handle& handle) const {
  const auto* value = handle.As<ParallelValue>();
  return value != nullptr && &value->device() == this ? value : nullptr;
}

absl::Status ParallelDevice::Execute(const CallSite& site, const OpCall& call, Handles& outputs) {
  const std::string& name = call.op->name;
  KEEN_RETURN_IF_ERROR(WithContext(name, CheckCall(site)));
  if (name == kPackOp) return WithContext(name, PackInputs(*site.context, call, outputs));
  if (name == kUnpackOp) return WithContext(name, UnpackInput(call, outputs));
  return RunReplicas(site, call, outputs);
}

absl::Status ParallelDevice::CheckCall(const CallSite& site) const {
  if (is_closed_) {
    return Error(absl::StatusCode::kFailedPrecondition, device().name,
                 " was deleted with its context");
  }
  if (site.request == nullptr) {
    return Error(absl::StatusCode::kInternal, "has an input on the parallel device ", device().name,
                 " but names no device; place it there, or unpack the input");
  }
  int depth = 1;
  for (const Replica* outer = site.replica; outer != nullptr; outer = outer->outer, ++depth) {
    if (&outer->parallel_device == &device())
      return InvalidArgument(device().name, " is nested in itself");
  }
  if (depth <= kMaxNesting) return absl::OkStatus();
  return InvalidArgument("parallel devices are nested ", depth, " deep; the limit is ",
                         kMaxNesting);
}

absl::Status ParallelDevice::PackInputs(Context& context, const OpCall& call, Handles& outputs) {
  if (call.inputs.size() != size()) {
    return InvalidArgument("has ", call.inputs.size(), " inputs, but ", device().name, " has ",
                           size(), " replicas");
  }
  if (call.max_outputs < 1) return InvalidArgument("has 1 output, but there is no room for it");
  for (int i = 0; i < size(); ++i) {
    if (ValueOf(*call.inputs[i]) != nullptr)
      return InvalidArgument("input ", i, " is on ", device().name, " already");
  }
  KEEN_ASSIGN_OR_RETURN(outputs.emplace_back(),
                        ParallelValue::Make(context, shared_from_this(), underlying_,
                                            Handles(call.inputs.begin(), call.inputs.end())));
  return absl::OkStatus();
}

absl::Status ParallelDevice::UnpackInput(const OpCall& call, Handles& outputs) const {
  const auto* count = std::get_if<int64_t>(&call.attrs[call.op->FindAttr("num_replicas")]);
  if (count == nullptr || *count != size()) {
    return InvalidArgument("num_replicas is ", count != nullptr ? absl::StrCat(*count) : "not set",
                           ", but ", device().name, " has ", size(), " replicas");
  }
  if (call.max_outputs < size())
    return InvalidArgument("has ", size(), " outputs, but there is room for ", call.max_outputs);
  const ParallelValue* value = call.inputs.size() == 1 ? ValueOf(*call.inputs[0]) : nullptr;
  if (value == nullptr) return InvalidArgument("expected one input, on ", device().name);
  KEEN_ASSIGN_OR_RETURN(outputs, value->Unpack());
  return absl::OkStatus();
}

absl::Status ParallelDevice::Split(const CallSite& site, const OpCall& call, Parts& parts) const {
  for (size_t position = 0; position < call.inputs.size(); ++position) {
    const Ref<Handle>& input = call.inputs[position];
    const ParallelValue* value = ValueOf(*input);
    if (value == nullptr && !site.is_backward && call.op->name != "_EagerConst") {
      return InvalidArgument(call.op->name, ": input ", position, " is on ", input->device().name,
                             ", not on the parallel device ", device().name, "; pack it with ",
                             kPackOp, ", or repeat it with _EagerConst");
    }
    for (int i = 0; i < size(); ++i)
      parts[i].inputs.push_back(value != nullptr ? value->components()[i] : input);
  }
  return absl::OkStatus();
}

absl::Status ParallelDevice::RunReplicas(const CallSite& site, const OpCall& call,
                                         Handles& outputs) {
  Parts parts(size());
  KEEN_RETURN_IF_ERROR(Split(site, call, parts));
  // Replicas go round the caller's executor, which may have queued ops on the same variables.
  if (site.replica == nullptr &&
      std::ranges::count(call.inputs, DType::kResource, &Handle::dtype)) {
    if (const Ref<Executor> executor = site.context->async_executor()) executor->Drain();
  }
  const auto forces_run = [](const Part& part) {
    return std::ranges::any_of(part.inputs, ForcesRun);
  };
  if (call.op->may_block || std::ranges::any_of(parts, forces_run)) {
    KEEN_RETURN_IF_ERROR(WithContext(call.op->name, RunInThreads(site, call, parts)));
  } else {
    for (int i = 0; i < size(); ++i) parts[i].status = RunReplica(site, call, i, parts[i]);
  }
  return Join(*site.context, call, parts, outputs);
}

absl::Status ParallelDevice::RunInThreads(CallSite site, const OpCall& call, Parts& parts) {
  if (call.op->composite_function && site.step_id == 0) site.step_id = NewStepId();
  // A replica that fails cancels the others, but not what else the caller's manager governs.
  const auto replicas = MakeRef<Cancellation>();
  Cancellation* const outer = std::exchange(site.cancellation, replicas.get());
  const Cancellation::Token token = outer != nullptr ? outer->NewToken() : 0;
  if (outer != nullptr && !outer->Register(token, [replicas] { replicas->Cancel(); }))
    replicas->Cancel();
  const absl::Cleanup deregister = [&] {
    if (outer != nullptr) outer->TryDeregister(token);
  };
  return RunTogether(size(), size(), [&](int i) {
    parts[i].status = CatchExceptions([&] { return RunReplica(site, call, i, parts[i]); });
    if (!parts[i].status.ok()) replicas->Cancel();
  });
}

absl::Status ParallelDevice::RunReplica(const CallSite& site, const OpCall& call, int index,
                                        Part& part) {
  const Replica* outer = site.replica;
  const int64_t twin =
      (outer != nullptr ? outer->twin * Placement::kMaxCpuDevices : 0) + twins_[index];
  const Replica replica{device(), underlying_, twin, outer != nullptr ? outer->team : *team_,
                        outer};
  const Device& target = *underlying_[index];
  CallSite own = site.On(&target.spec);
  own.replica = &replica;
  own.trace = &replica.team.TraceOf(outer != nullptr ? site.trace : nullptr, index);
  const OpCall own_call{call.op, call.attrs, part.inputs, call.max_outputs};
  if (const std::shared_ptr<CustomDevice> custom = site.context->FindCustomDevice(target.name))
    return custom->Execute(own, own_call, part.outputs);

  for (Ref<Handle>& input : part.inputs) {
    if (input->direct() != nullptr) continue;
    KEEN_ASSIGN_OR_RETURN(input, OnPhysicalDevice(input));
  }
  KEEN_ASSIGN_OR_RETURN(const Device* physical, site.context->placement().Place(own, own_call));
  return RunOn(*physical, own, own_call, part.outputs);
}

absl::Status ParallelDevice::Join(Context& context, const OpCall& call, Parts& parts,
                                  Handles& outputs) {
  // A replica that was cancelled is seldom the cause.
  const auto* worst = std::ranges::max_element(parts, {}, [](const Part& part) {
    return part.status.ok() ? 0 : absl::IsCancelled(part.status) ? 1 : 2;
  });
  if (!worst->status.ok()) {
    const auto index = worst - parts.data();
    return WithContext(absl::StrCat("replica ", index, " on ", underlying_[index]->name),
                       worst->status);
  }
  const size_t count = parts[0].outputs.size();
  if (std::ranges::any_of(parts, [&](const Part& part) { return part.outputs.size() != count; }))
    return Error(absl::StatusCode::kInternal, call.op->name, ": replicas differ in their outputs");
  for (size_t position = 0; position < count; ++position) {
    Handles components;
    for (Part& part : parts) components.push_back(std::move(part.outputs[position]));
    KEEN_ASSIGN_OR_RETURN(
        outputs.emplace_back(),
        ParallelValue::Make(context, shared_from_this(), underlying_, std::move(components)));
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> ParallelDevice::Attracts(const CallSite& /*site*/, const OpCall& /*call*/) {
  return true;
}

absl::StatusOr<Ref<Handle>> ParallelDevice::CopyTo(Context& /*context*/,
                                                   const Ref<Handle>& /*value*/) {
  return Unimplemented("cannot copy a value to", device(), kPackOp);
}

absl::StatusOr<Ref<Handle>> ParallelDevice::CopyFrom(Context& /*context*/, const Ref<Handle>& value,
                                                     const Device& /*target*/) {
  const ParallelValue* parallel = ValueOf(*value);
  return Unimplemented(
      absl::StrCat("cannot copy ", parallel != nullptr ? parallel->Summary() : "a value", " from"),
      device(), kUnpackOp);
}

absl::StatusOr<Ref<Handle>> ParallelDevice::Pack(Context& /*context*/, HandleSpan /*components*/) {
  return Unimplemented("cannot make a packed handle on", device(), kPackOp);
}

absl::StatusOr<Ref<Handle>> ParallelDevice::MoveGradient(const CallSite& site, Ref<Handle> gradient,
                                                         const Handle& value) {
  if (ValueOf(*gradient) == nullptr)
    return Compute(site.On(&device().spec), "_EagerConst", {gradient});
  KEEN_ASSIGN_OR_RETURN(Handles parts, UnpackValue(site, gradient));
  for (Ref<Handle>& part : parts) {
    KEEN_ASSIGN_OR_RETURN(part, GradientBeside(site, std::move(part), value));
  }
  return Compute(site.On(&value.device().spec), "AddN", parts);
}

}  // namespace keen
