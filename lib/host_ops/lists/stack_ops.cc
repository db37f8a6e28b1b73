#include "lib/host_ops/lists/stack_ops.h"

#include <utility>

#include "lib/runtime/context/context.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/support/mutex.h"

namespace keen {
namespace {

struct TensorStack : HostObject {
  // Needs the lock. From now on, every use fails like this.
  void End(absl::StatusCode code, absl::string_view reason) {
    state = Error(code, "stack \"", name, "\" ", reason);
    elements = {};
  }

  std::string name;
  DType dtype = DType::kInvalid;
  int64_t max_size = -1;  // negative: none

  Mutex mutex;
  absl::Status state;
  std::vector<Tensor> elements;
};

// Owns the stacks, so that freeing one that holds another's handle never recurses.
class StepStacks : public ContextState {
 public:
  ~StepStacks() override { EndAll(); }

  void Add(std::shared_ptr<TensorStack> stack) {
    const std::scoped_lock lock(mutex_);
    if (stacks_.size() > 2 * size_after_pruning_) {
      std::erase_if(stacks_, [](const auto& held) { return held.use_count() == 1; });
      size_after_pruning_ = stacks_.size();
    }
    stacks_.push_back(std::move(stack));
  }

  void OnEndStep() override { EndAll(); }

 private:
  void EndAll() {
    const std::scoped_lock lock(mutex_);
    for (const std::shared_ptr<TensorStack>& stack : stacks_) {
      const std::scoped_lock stack_lock(stack->mutex);
      stack->End(absl::StatusCode::kNotFound, "ended with its step");
    }
    stacks_.clear();
    size_after_pruning_ = 0;
  }

  Mutex mutex_;
  std::vector<std::shared_ptr<TensorStack>> stacks_;
  size_t size_after_pruning_ = 0;
};

absl::Status MakeStack(HostCall& call) {
  const auto stack = std::make_shared<TensorStack>();
  stack->name = call.signature.attr<std::string>("stack_name");
  stack->dtype = call.signature.attr<DType>("elem_type");
  KEEN_ASSIGN_OR_RETURN(stack->max_size, call.IntegerInput(0));
  call.context().state<StepStacks>().Add(stack);
  call.Return({{DType::kResource, {}}, Buffer::Hold(stack)});
  return absl::OkStatus();
}

// A host function that runs `function` on the stack in input 0, holding its lock.
auto WithStack(absl::Status (*function)(HostCall&, TensorStack&)) {
  return [function](HostCall& call) {
    auto* stack = dynamic_cast<TensorStack*>(call.inputs[0]->cell->buffer->object().get());
    if (stack == nullptr) return InvalidArgument("input 0 is not the handle of a stack");
    const std::scoped_lock lock(stack->mutex);
    return function(call, *stack);
  };
}

absl::Status CheckUsable(const HostCall& call, const TensorStack& stack) {
  KEEN_RETURN_IF_ERROR(stack.state);
  const DType dtype = call.signature.output_dtypes[0];
  if (dtype == stack.dtype) return absl::OkStatus();
  return InvalidArgument("the element is ", Name(dtype), ", but stack \"", stack.name, "\" holds ",
                         Name(stack.dtype));
}

absl::Status Push(HostCall& call, TensorStack& stack) {
  KEEN_RETURN_IF_ERROR(CheckUsable(call, stack));
  if (std::ssize(stack.elements) == stack.max_size)
    return InvalidArgument("stack \"", stack.name, "\" is at its max_size of ", stack.max_size);
  KEEN_ASSIGN_OR_RETURN(Tensor element, call.inputs[1]->Snapshot());
  KEEN_RETURN_IF_ERROR(MoveTo(call.site, call.device, Transfer::kLazy, element));
  stack.elements.push_back(element);
  call.outputs.push_back(std::move(element));
  return absl::OkStatus();
}

absl::Status Pop(HostCall& call, TensorStack& stack) {
  KEEN_RETURN_IF_ERROR(CheckUsable(call, stack));
  if (stack.elements.empty()) return InvalidArgument("stack \"", stack.name, "\" is empty");
  call.outputs.push_back(std::move(stack.elements.back()));
  stack.elements.pop_back();
  return absl::OkStatus();
}

absl::Status Close(HostCall& /*call*/, TensorStack& stack) {
  if (absl::IsNotFound(stack.state)) return stack.state;
  stack.End(absl::StatusCode::kInvalidArgument, "was closed");
  return absl::OkStatus();
}

}  // namespace

void DefineStackOps(OpRegistry& registry) {
  registry.Define("StackV2")
      .Type("elem_type")
      .Attr("stack_name", std::string())
      .Input("max_size: i32")
      .Output("handle: resource")
      .Stateful()
      .RunOnHost(MakeStack);

  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Stateful().Input("handle: resource");
  };
  define("StackPushV2")
      .Type("T")
      .Attr("swap_memory", false)
      .Input("elem: T")
      .Output("output: T")
      .RunOnHost(WithStack(Push));
  define("StackPopV2").Type("elem_type").Output("elem: elem_type").RunOnHost(WithStack(Pop));
  define("StackCloseV2").RunOnHost(WithStack(Close));
}

}  // namespace keen
