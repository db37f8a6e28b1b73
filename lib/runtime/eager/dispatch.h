// Checks one op on tensors and records it, or runs it if it is a host op.
#ifndef KEEN_LIB_RUNTIME_EAGER_DISPATCH_H_
#define KEEN_LIB_RUNTIME_EAGER_DISPATCH_H_

#include "absl/status/status.h"
#include "lib/ops/signature.h"
#include "lib/runtime/eager/call.h"
#include "lib/runtime/trace/pending_ops.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

// What a host function is given. It appends its results to `outputs`, and leaves the op's name out
// of its messages.
class HostCall {
 public:
  Context& context() const { return *site.context; }
  // Appends finished values as the next result.
  void Return(HostTensor value) { outputs.push_back(Tensor::FromHost(std::move(value), device)); }
  // Appends the outcome of Apply, unless that is an error.
  absl::Status Return(absl::StatusOr<Tensor> value);

  // The value of an input that must be an integer scalar, by its flat position.
  absl::StatusOr<int64_t> IntegerInput(int position) const;
  // Runs a built-in op that has one result and no lists, as a step of this one. No observer sees
  // it. Attributes that give the dtypes of operands are inferred.
  absl::StatusOr<Tensor> Apply(absl::string_view name, TensorRefs operands,
                               AttrList attrs = {}) const;

  const CallSite& site;
  const Device& device;
  const Signature& signature;
  TensorRefs inputs;
  Tensors& outputs;
};

// A host function that does all its work on the host, whatever device it is placed on. So it is
// placed on a CPU, unless it asks for another device.
struct HostOnlyFunction {
  absl::Status operator()(HostCall& call) const { return function(call); }

  std::function<absl::Status(HostCall&)> function;
};

// For an op with an expansion or a host function. Every error of the op, whether of types, shapes
// or values, is returned here.
absl::Status Dispatch(const CallSite& site, const Device& device, const OpDef& op,
                      const AttrValues& attrs, TensorRefs inputs, int max_outputs,
                      Tensors& outputs);

// The second half of that, for a recipe that is known: checks the operands' values and records it.
// Messages start with `op_name`.
absl::Status RunRecipe(const CallSite& site, const Device& device, const Ref<Recipe>& recipe,
                       absl::string_view op_name, TensorRefs inputs, Tensors& outputs);

// Computes the results of a recipe's program at once, with the interpreter.
absl::Status InterpretNow(const Recipe& recipe, TensorRefs operands, Cells& results);

// INVALID_ARGUMENT if the call has more than `max_outputs` results.
absl::Status CheckOutputCapacity(const Signature& signature, int max_outputs);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_EAGER_DISPATCH_H_
