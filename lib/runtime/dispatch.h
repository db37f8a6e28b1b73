// The synchronous executor: checks one op and records it, or runs it if it is a host op.
#ifndef KEEN_LIB_RUNTIME_DISPATCH_H_
#define KEEN_LIB_RUNTIME_DISPATCH_H_

#include "absl/status/status.h"
#include "lib/ops/signature.h"
#include "lib/runtime/context.h"
#include "lib/runtime/tensor.h"

namespace keen {

// What a host function is given. It appends its results to `outputs`, and leaves the op's name out
// of its messages.
class HostCall {
 public:
  Context& context;
  const Device& device;
  const Signature& signature;
  TensorRefs inputs;
  Tensors& outputs;
};

// Every error of the op, whether of types, shapes or values, is returned here. More than
// `max_outputs` results is an error that is found before the op has any effect.
absl::Status Dispatch(Context& context, const Device& device, const OpDef& op,
                      const AttrValues& attrs, TensorRefs inputs, int max_outputs,
                      Tensors& outputs);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_DISPATCH_H_
