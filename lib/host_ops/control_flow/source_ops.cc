// Constants and placeholders.
#include "lib/host_ops/function_ops.h"
#include "lib/ops/op_context.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/backward_call.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {
namespace {

absl::Status Constant(HostCall& call) {
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), ConstantValue(call.signature, call.device));
  return absl::OkStatus();
}

absl::Status NotFed(HostCall& call) {
  return InvalidArgument("a value of dtype ", Name(call.signature.attr<DType>("dtype")),
                         " must be fed");
}

void Forward(OpContext& op) { op.Return(op.input(0)); }

}  // namespace

absl::StatusOr<Tensor> ConstantValue(const Signature& signature, const Device& device) {
  const auto& value = signature.attr<HostTensor>("value");
  if (const auto dtype = signature.attr<DType>("dtype"); dtype != value.type.dtype)
    return InvalidArgument("value is ", ToString(value.type), ", but dtype is ", Name(dtype));
  Tensor tensor = Tensor::FromHost(value, device);
  tensor.cell->is_constant = true;
  return tensor;
}

void DefineSourceOps(OpRegistry& registry) {
  for (const char* name : {"Const", "HostConst"}) {
    registry.Define(name)
        .Attr({.name = "value", .kind = AttrKind::kTensor})
        .Type("dtype")
        .Output("output: dtype")
        .RunOnHost(Constant);
  }
  // Its gradient is on handles: on a parallel device the input may be a variable that all replicas
  // share.
  registry.Define("_EagerConst")
      .Type("T")
      .Input("input: T [...s]")
      .Output("output: T [...s]")
      .HostGradient(PassGradientThrough)
      .Expand(Forward);

  const auto placeholder = [&](absl::string_view name, AttrValue default_shape = {}) {
    return registry.Define(name)
        .Type("dtype")
        .Attr(
            {.name = "shape", .kind = AttrKind::kShape, .default_value = std::move(default_shape)})
        .Output("output: dtype [...shape]");
  };
  placeholder("Placeholder", PartialShape()).RunOnHost(NotFed);
  placeholder("PlaceholderV2").RunOnHost(NotFed);
  placeholder("PlaceholderWithDefault")
      .Input("input: dtype")
      .Shapes([](ShapeContext& op) { ops::Unwrap(Merge(op.shape(0), op.outputs()[0].shape)); })
      .Expand(Forward);
}

}  // namespace keen
