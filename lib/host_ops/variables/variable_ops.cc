// Ops that make, read and assign whole variables.
#include <memory>
#include <mutex>

#include "lib/host_ops/sharding/shard_op.h"
#include "lib/host_ops/variables/access.h"
#include "lib/host_ops/variables/families.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/variable.h"

namespace keen {
namespace {

// The shared_name that asks for a new variable which no name leads to.
constexpr absl::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

using VariableFunction = std::function<absl::Status(HostCall&, Variable&)>;

// A host function that runs `function` on the variable in input 0, holding its lock.
auto WithVariable(VariableFunction function) {
  return [function = std::move(function)](HostCall& call) {
    Variable* variable = VariableOf(*call.inputs[0]);
    if (variable == nullptr) return InvalidArgument("input 0 is not the handle of a variable");
    const std::scoped_lock lock(variable->mutex);
    return function(call, *variable);
  };
}

absl::Status CheckDType(const HostCall& call, const Variable& variable) {
  return CheckDType(variable, call.signature.attr<DType>("dtype"));
}

absl::Status CheckSameShape(const Tensor& given, const Tensor& held, const Variable& variable) {
  if (given.type.shape == held.type.shape) return absl::OkStatus();
  return InvalidArgument("the value's shape is ", ToString(given.type.shape),
                         ", but that of variable \"", variable.name, "\" is ",
                         ToString(held.type.shape));
}

absl::Status MakeHandle(HostCall& call) {
  const Signature& signature = call.signature;
  const auto& name = signature.attr<std::string>("shared_name");
  std::shared_ptr<Variable> variable;
  if (name == kAnonymous) {
    const auto& debug_name = signature.attr<std::string>("debug_name");
    variable = std::make_shared<Variable>();
    variable->name = debug_name.empty() ? "anonymous" : debug_name;
    variable->device = &call.device;
    variable->fixed_dtype = signature.attr<DType>("dtype");
  } else {
    variable = call.context().variables()->Find(call.device,
                                                signature.attr<std::string>("container"), name);
  }
  call.Return({{DType::kResource, {}}, Buffer::Hold(variable)});
  return absl::OkStatus();
}

absl::Status Read(HostCall& call, Variable& variable) {
  if (!variable.value()) return HasNoValue(absl::StatusCode::kFailedPrecondition, variable);
  KEEN_RETURN_IF_ERROR(CheckDType(call, variable));
  call.outputs.push_back(*variable.value());
  return absl::OkStatus();
}

absl::Status Assign(HostCall& call, Variable& variable) {
  KEEN_RETURN_IF_ERROR(CheckDType(call, variable));
  if (variable.value() && call.signature.attr<bool>("validate_shape")) {
    KEEN_RETURN_IF_ERROR(CheckSameShape(*call.inputs[1], *variable.value(), variable));
  }
  KEEN_ASSIGN_OR_RETURN(Tensor value, call.inputs[1]->Snapshot());
  KEEN_ASSIGN_OR_RETURN(Tensor placed, Placed(call, variable, std::move(value)));
  variable.set_value(std::move(placed));
  return absl::OkStatus();
}

absl::Status Shard(HostCall& call, Variable& variable) {
  if (!variable.value()) return HasNoValue(absl::StatusCode::kFailedPrecondition, variable);
  KEEN_ASSIGN_OR_RETURN(Layout layout, LayoutAttr(call.signature, variable.value()->type));
  KEEN_ASSIGN_OR_RETURN(Tensor placed, Reshard(call, *variable.value(), layout));
  variable.set_value(std::move(placed));
  variable.layout = std::move(layout);
  return absl::OkStatus();
}

// Replaces the value by `combine(value, input 1)`. If nothing else holds the old value when the
// trace runs, the new one takes over its memory.
VariableFunction UpdateWith(const OpDef& combine) {
  return [&combine](HostCall& call, Variable& variable) {
    if (!variable.value()) return HasNoValue(absl::StatusCode::kNotFound, variable);
    KEEN_RETURN_IF_ERROR(CheckDType(call, variable));
    KEEN_RETURN_IF_ERROR(CheckSameShape(*call.inputs[1], *variable.value(), variable));
    AttrValues attrs(combine.attrs.size());
    attrs[combine.inputs[0].type_attr] = variable.value()->type.dtype;
    Tensors updated;
    KEEN_RETURN_IF_ERROR(Dispatch(call.site, call.device, combine, attrs,
                                  {&*variable.value(), call.inputs[1]}, 1, updated));
    KEEN_ASSIGN_OR_RETURN(Tensor placed, Placed(call, variable, std::move(updated[0])));
    variable.set_value(std::move(placed));
    return absl::OkStatus();
  };
}

absl::Status ShapeOf(HostCall& call, Variable& variable) {
  if (!variable.value()) return HasNoValue(variable);
  return call.Return(
      call.Apply("Shape", {&*variable.value()}, {{"out_type", call.signature.output_dtypes[0]}}));
}

absl::Status IsInitialized(HostCall& call, Variable& variable) {
  KEEN_ASSIGN_OR_RETURN(HostTensor answer, HostTensor::FromValues<bool>(
                                               {DType::kBool, {}}, {variable.value().has_value()}));
  call.Return(std::move(answer));
  return absl::OkStatus();
}

absl::Status Destroy(HostCall& call, Variable& variable) {
  // An anonymous variable lives as long as its handles do.
  if (variable.fixed_dtype) return absl::OkStatus();
  if (!variable.value() && !call.signature.attr<bool>("ignore_lookup_error")) {
    return HasNoValue(absl::StatusCode::kNotFound, variable);
  }
  variable.set_value(std::nullopt);
  variable.layout.reset();
  return absl::OkStatus();
}

}  // namespace

void DefineVariableOps(OpRegistry& registry) {
  registry.Define("VarHandleOp")
      .Attr("container", std::string())
      .Attr("shared_name", std::string())
      .Attr("debug_name", std::string())
      .Type("dtype")
      .Attr({.name = "shape", .kind = AttrKind::kShape})
      .Attr("allowed_devices", std::vector<std::string>())
      .Output("resource: resource")
      .Stateful()
      .WithoutEffects()
      .RunOnHost(MakeHandle);

  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Stateful().Input("resource: resource");
  };
  define("ReadVariableOp")
      .Type("dtype")
      .Output("value: dtype")
      .WithoutEffects()
      .HostGradient(PassGradientThrough)
      .RunOnHost(WithVariable(Read));
  define("AssignVariableOp")
      .Type("dtype")
      .Attr("validate_shape", false)
      .Input("value: dtype")
      .RunOnHost(WithVariable(Assign));
  for (const auto& [name, combine] :
       {std::pair{"AssignAddVariableOp", "AddV2"}, {"AssignSubVariableOp", "Sub"}}) {
    define(name)
        .Type("dtype")
        .Input("value: dtype")
        .RunOnHost(WithVariable(UpdateWith(*registry.Find(combine))));
  }
  define("_ShardVariable")
      .Attr({.name = "mesh"})
      .Attr({.name = "sharding", .is_list = true})
      .RunOnHost(WithVariable(Shard));
  // A hint about memory. Here a read never copies.
  define("DisableCopyOnRead").WithoutEffects().RunOnHost([](HostCall&) {
    return absl::OkStatus();
  });
  define("VarIsInitializedOp")
      .Output("is_initialized: bool")
      .WithoutEffects()
      .RunOnHost(WithVariable(IsInitialized));
  registry.Define("VariableShape")
      .Type("out_type", kIndexTypes, DType::kI32)
      .Input("input: resource")
      .Output("output: out_type")
      .Stateful()
      .WithoutEffects()
      .NoGradient()
      .RunOnHost(WithVariable(ShapeOf));
  define("DestroyResourceOp").Attr("ignore_lookup_error", true).RunOnHost(WithVariable(Destroy));
}

}  // namespace keen
