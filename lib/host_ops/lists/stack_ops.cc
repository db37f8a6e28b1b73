#include "lib/host_ops/lists/stack_ops.h"

#include <utility>

#include "lib/host_ops/lists/step_objects.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/transfer.h"

namespace keen {
namespace {

struct TensorStack : StepObject {
  using StepObject::StepObject;

  DType dtype = DType::kInvalid;
  int64_t max_size = -1;  // negative: none
  std::vector<Tensor> elements;

 protected:
  void Clear() override { elements = {}; }
};

absl::Status MakeStack(HostCall& call) {
  const auto stack = std::make_shared<TensorStack>(
      absl::StrCat("stack \"", call.signature.attr<std::string>("stack_name"), "\""));
  stack->dtype = call.signature.attr<DType>("elem_type");
  if (!call.inputs.empty()) {
    KEEN_ASSIGN_OR_RETURN(stack->max_size, call.IntegerInput(0));
  }
  KEEN_ASSIGN_OR_RETURN(HostTensor handle,
                        AddToStep(call.context(), stack, call.signature.output_dtypes[0]));
  call.Return(std::move(handle));
  return absl::OkStatus();
}

// A host function that runs `function` on the stack in input 0, holding its lock.
auto WithStack(absl::Status (*function)(HostCall&, TensorStack&)) {
  return [function](HostCall& call) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const auto object, FindInStep(call.context(), *call.inputs[0]));
    auto* stack = dynamic_cast<TensorStack*>(object.get());
    if (stack == nullptr) return InvalidArgument("input 0 is not the handle of a stack");
    const std::scoped_lock lock(stack->mutex);
    return function(call, *stack);
  };
}

absl::Status CheckUsable(const HostCall& call, const TensorStack& stack) {
  KEEN_RETURN_IF_ERROR(stack.state);
  const DType dtype = call.signature.output_dtypes[0];
  if (dtype == stack.dtype) return absl::OkStatus();
  return InvalidArgument("the element is ", Name(dtype), ", but ", stack.description, " holds ",
                         Name(stack.dtype));
}

absl::Status Push(HostCall& call, TensorStack& stack) {
  KEEN_RETURN_IF_ERROR(CheckUsable(call, stack));
  if (std::ssize(stack.elements) == stack.max_size)
    return InvalidArgument(stack.description, " is at its max_size of ", stack.max_size);
  KEEN_ASSIGN_OR_RETURN(Tensor element, call.inputs[1]->Snapshot());
  KEEN_RETURN_IF_ERROR(MoveTo(call.site, call.device, Transfer::kLazy, element));
  stack.elements.push_back(element);
  call.outputs.push_back(std::move(element));
  return absl::OkStatus();
}

absl::Status Pop(HostCall& call, TensorStack& stack) {
  KEEN_RETURN_IF_ERROR(CheckUsable(call, stack));
  if (stack.elements.empty()) return InvalidArgument(stack.description, " is empty");
  call.outputs.push_back(std::move(stack.elements.back()));
  stack.elements.pop_back();
  return absl::OkStatus();
}

absl::Status Close(HostCall& /*call*/, TensorStack& stack) { return stack.Close(); }

// A handle is a resource in the second version, and two strings in the first.
void DefineVersion(OpRegistry& registry, absl::string_view suffix, const char* handle) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(absl::StrCat(name, suffix)).Stateful();
  };
  OpDefBuilder make = define("Stack").Type("elem_type").Attr("stack_name", std::string());
  if (!suffix.empty()) make.Input("max_size: i32");
  make.Output(absl::StrCat(handle, " [2]")).RunOnHost(MakeStack);
  define("StackPush")
      .Type("T")
      .Attr("swap_memory", false)
      .Input(handle)
      .Input("elem: T [...s]")
      .Output("output: T [...s]")
      .RunOnHost(WithStack(Push));
  define("StackPop")
      .Type("elem_type")
      .Input(handle)
      .Output("elem: elem_type [...]")
      .RunOnHost(WithStack(Pop));
  define("StackClose").Input(handle).RunOnHost(WithStack(Close));
}

}  // namespace

void DefineStackOps(OpRegistry& registry) {
  DefineVersion(registry, "", "handle: string");
  DefineVersion(registry, "V2", "handle: resource");
}

}  // namespace keen
