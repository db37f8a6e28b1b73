#include "lib/distributed/parallel_device/packing_ops.h"

#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {
namespace {

absl::Status NotParallel(HostCall& call) {
  return Error(absl::StatusCode::kNotFound, "runs only on a parallel device, and ",
               call.device.name, " is not one");
}

absl::Status PackBack(BackwardCall& call) {
  KEEN_ASSIGN_OR_RETURN(call.input_gradients, UnpackValue(call.site, call.output_gradients[0]));
  return absl::OkStatus();
}

// A component that nothing used has a gradient of zeros.
absl::Status UnpackBack(BackwardCall& call) {
  Handles gradients(call.output_gradients.begin(), call.output_gradients.end());
  const DType dtype = (*std::ranges::find_if(gradients, &Ref<Handle>::get))->dtype();
  for (size_t i = 0; i < gradients.size(); ++i) {
    if (gradients[i]) continue;
    Ref<Handle> value = call.outputs[i];
    const CallSite site = call.site.On(&value->device().spec);
    if (value->dtype() == DType::kResource) {
      KEEN_ASSIGN_OR_RETURN(value, Compute(site, "ReadVariableOp", {value}, {{"dtype", dtype}}));
    }
    KEEN_ASSIGN_OR_RETURN(gradients[i], Compute(site, "ZerosLike", {value}));
  }
  KEEN_ASSIGN_OR_RETURN(call.input_gradients[0],
                        PackOn(call.site, call.inputs[0]->device(), gradients));
  return absl::OkStatus();
}

}  // namespace

void DefinePackingOps(OpRegistry& registry) {
  registry.Define(kPackOp)
      .Count("N", 1)
      .Type("T")
      .Attr("is_mirrored_variable", false)
      .Attr("index", int64_t{-1})
      .Attr("is_packed", false)
      .Input("inputs: N * T [...s]")
      .Output("output: T [...s]")
      .HostGradient(PackBack)
      .RunOnHost(NotParallel);
  registry.Define(kUnpackOp)
      .Count("num_replicas", 1)
      .Type("T")
      .Input("input: T [...s]")
      .Output("outputs: num_replicas * T [...s]")
      .HostGradient(UnpackBack)
      .RunOnHost(NotParallel);
}

absl::StatusOr<Ref<Handle>> PackOn(const CallSite& site, const Device& device,
                                   HandleSpan components) {
  return Compute(site.On(&device.spec), kPackOp, components);
}

absl::StatusOr<Handles> UnpackValue(const CallSite& site, const Ref<Handle>& value) {
  const auto* parallel = value->As<ParallelValue>();
  if (parallel == nullptr) {
    return InvalidArgument("cannot unpack a value on ", value->device().name,
                           "; expected one on a parallel device");
  }
  return CallByName(site.On(&value->device().spec), kUnpackOp, {value},
                    {{"num_replicas", int64_t{std::ssize(parallel->components())}}});
}

}  // namespace keen
