#include "lib/host_ops/function_ops.h"
#include "lib/runtime/eager/dispatch.h"
#include "lib/runtime/eager/summary.h"

namespace keen {
namespace {

absl::Status Assert(HostCall& call) {
  const Tensor& condition = *call.inputs[0];
  if (condition.type.rank() != 0)
    return InvalidArgument("condition is ", ToString(condition.type), "; expected a scalar");
  KEEN_ASSIGN_OR_RETURN(const HostTensor holds, condition.Evaluate());
  if (holds.At<int64_t>(0) != 0) return absl::OkStatus();
  std::string message = "assertion failed:";
  for (const Tensor* input : call.inputs.subspan(1)) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor data, input->Evaluate());
    absl::StrAppend(&message, " [", Summarize(data, call.signature.attr<int64_t>("summarize")),
                    "]");
  }
  return InvalidArgument(message);
}

}  // namespace

void DefineAssertOp(OpRegistry& registry) {
  registry.Define("Assert")
      .Attr({.name = "T", .kind = AttrKind::kType, .is_list = true, .minimum = 1})
      .Attr("summarize", int64_t{3})
      .Input("condition: bool")
      .Input("data: T")
      .Stateful()
      .RunOnHost(Assert);
}

}  // namespace keen
