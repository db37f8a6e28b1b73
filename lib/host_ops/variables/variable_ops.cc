// Ops that make, read and assign whole variables.
#include <algorithm>
#include <memory>
#include <mutex>

#include "lib/host_ops/sharding/shard_op.h"
#include "lib/host_ops/variables/access.h"
#include "lib/host_ops/variables/families.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/variable.h"

namespace keen {
namespace {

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

std::shared_ptr<Variable> NewAnonymous(const HostCall& call, absl::string_view name_attr) {
  const auto& name = call.signature.attr<std::string>(name_attr);
  auto variable = std::make_shared<Variable>();
  variable->name = name.empty() ? "anonymous" : name;
  variable->device = &call.device;
  variable->fixed_dtype = call.signature.attr<DType>("dtype");
  variable->declared_sizes = call.signature.attr<PartialShape>("shape").sizes;
  return variable;
}

absl::Status MakeHandle(HostCall& call) {
  const Signature& signature = call.signature;
  const auto& name = signature.attr<std::string>("shared_name");
  const std::shared_ptr<Variable> variable =
      name == kAnonymous ? NewAnonymous(call, "debug_name")
                         : call.context().variables()->Find(
                               call.device, signature.attr<std::string>("container"), name);
  call.Return({{DType::kResource, {}}, Buffer::Hold(variable)});
  return absl::OkStatus();
}

// It starts with zeros, where TensorFlow's starts with any values.
absl::Status MakeTemporary(HostCall& call) {
  const auto& shape = call.signature.attr<PartialShape>("shape");
  if (!IsStatic(shape))
    return InvalidArgument("shape is ", ToString(shape), "; expected all its sizes");
  const std::shared_ptr<Variable> variable = NewAnonymous(call, "var_name");
  const auto dtype = call.signature.attr<DType>("dtype");
  KEEN_ASSIGN_OR_RETURN(HostTensor zeros, HostTensor::Allocate({dtype, shape.sizes}));
  if (dtype != DType::kString) std::fill_n(zeros.data(), zeros.type.byte_size(), 0);
  KEEN_ASSIGN_OR_RETURN(Tensor placed,
                        Placed(call, *variable, Tensor::FromHost(std::move(zeros), call.device)));
  variable->set_value(std::move(placed));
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

// Returns the value, and then adds 1 to it.
absl::Status CountUpTo(HostCall& call, Variable& variable) {
  if (!variable.value()) return HasNoValue(variable);
  KEEN_RETURN_IF_ERROR(CheckDType(variable, call.signature.attr<DType>("T")));
  KEEN_ASSIGN_OR_RETURN(HostTensor count, variable.value()->Evaluate());
  if (count.type.rank() != 0)
    return InvalidArgument("the variable is ", ToString(count.type), "; expected a scalar");
  const auto limit = call.signature.attr<int64_t>("limit");
  if (count.At<int64_t>(0) >= limit)
    return Error(absl::StatusCode::kOutOfRange, "the count has reached its limit of ", limit);
  KEEN_ASSIGN_OR_RETURN(HostTensor next,
                        HostTensor::FromValues<int64_t>(count.type, {count.At<int64_t>(0) + 1}));
  KEEN_ASSIGN_OR_RETURN(Tensor placed,
                        Placed(call, variable, Tensor::FromHost(std::move(next), call.device)));
  variable.set_value(std::move(placed));
  call.Return(std::move(count));
  return absl::OkStatus();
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

void HandleShape(ShapeContext& op) {
  op.Return(OfRank(0)).contents = {{op.attr<DType>("dtype"), op.attr<PartialShape>("shape")}};
}

// The shape of the variable that is the first input, whose dtype must be the node's.
PartialShape HeldShape(const ShapeContext& op) {
  const DType wanted = op.attr<DType>("dtype");
  const DType held = op.input(0).contents.empty() ? wanted : op.input(0).contents[0].dtype;
  ops::Require(!IsValid(held) || held == wanted, "the variable is ", held, "; expected ", wanted);
  return op.held_shape(0);
}

void CheckUpdateShape(ShapeContext& op) { ops::Unwrap(Merge(HeldShape(op), op.shape(1))); }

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
      .Shapes(HandleShape)
      .Stateful()
      .WithoutEffects()
      .RunOnHost(MakeHandle);

  registry.Define("_TemporaryVariable")
      .Attr({.name = "shape", .kind = AttrKind::kShape})
      .Type("dtype")
      .Lacks("dtype", ops::kHandleTypes)
      .Attr("var_name", std::string())
      .Output("resource: resource []")
      .Stateful()
      .WithoutEffects()
      .RunOnHost(MakeTemporary);

  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Stateful().Input("resource: resource");
  };
  define("ReadVariableOp")
      .Type("dtype")
      .Output("value: dtype")
      .Shapes([](ShapeContext& op) { op.Return(HeldShape(op)); })
      .WithoutEffects()
      .HostGradient(PassGradientThrough)
      .RunOnHost(WithVariable(Read));
  define("AssignVariableOp")
      .Type("dtype")
      .Attr("validate_shape", false)
      .Input("value: dtype")
      .Shapes(CheckUpdateShape)
      .RunOnHost(WithVariable(Assign));
  for (const auto& [name, combine] :
       {std::pair{"AssignAddVariableOp", "AddV2"}, {"AssignSubVariableOp", "Sub"}}) {
    define(name)
        .Type("dtype")
        .Input("value: dtype")
        .Shapes(CheckUpdateShape)
        .RunOnHost(WithVariable(UpdateWith(*registry.Find(combine))));
  }
  define("ResourceCountUpTo")
      .Attr({.name = "limit"})
      .Type("T", kIndexTypes)
      .Output("output: T []")
      .NoGradient()
      .RunOnHost(WithVariable(CountUpTo));
  define("_ShardVariable")
      .Attr({.name = "mesh"})
      .Attr({.name = "sharding", .is_list = true})
      .RunOnHost(WithVariable(Shard));
  // A hint about memory. Here a read never copies.
  define("DisableCopyOnRead").WithoutEffects().RunOnHost([](HostCall&) {
    return absl::OkStatus();
  });
  define("VarIsInitializedOp")
      .Output("is_initialized: bool []")
      .WithoutEffects()
      .RunOnHost(WithVariable(IsInitialized));
  registry.Define("VariableShape")
      .Type("out_type", kIndexTypes, DType::kI32)
      .Input("input: resource")
      .Output("output: out_type")
      .Shapes([](ShapeContext& op) { ReturnSizesOf(op, op.held_shape(0)); })
      .Stateful()
      .WithoutEffects()
      .NoGradient()
      .RunOnHost(WithVariable(ShapeOf));
  define("DestroyResourceOp").Attr("ignore_lookup_error", true).RunOnHost(WithVariable(Destroy));
}

}  // namespace keen
