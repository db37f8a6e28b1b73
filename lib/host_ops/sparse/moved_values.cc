#include "lib/host_ops/sparse/moved_values.h"

#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {

std::function<absl::Status(BackwardCall&)> MovedValuesGradient(const char* type_attr) {
  return CheckedGradient([type_attr](BackwardCall& call) {
    const GradientOps op(call);
    Signature signature = Unwrap(BindCall({call.op, call.attrs, call.inputs}));
    const DType dtype = signature.attr<DType>(type_attr);
    const Ref<Handle> one = op.Cast(op.Int(1), DType::kI64);
    const auto shape_of = [&](const Ref<Handle>& x) {
      return op("Shape", {x}, {{"out_type", DType::kI64}});
    };

    Handles inputs(call.inputs.begin(), call.inputs.end());
    Ref<Handle> count = op("ZerosLike", {one});
    Handles serials(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i]->dtype() != dtype) continue;
      const Ref<Handle> end =
          op("AddV2", {count, op("Size", {inputs[i]}, {{"out_type", DType::kI64}})});
      serials[i] = op("Reshape", {op("Range", {count, end, one}), shape_of(inputs[i])});
      inputs[i] = serials[i];
      count = end;
    }
    signature.attrs[call.op->FindAttr(type_attr)] = DType::kI64;
    Handles moved;
    RequireOk(Call(call.site, {call.op, signature.attrs, inputs}, moved));

    Handles sums;
    for (size_t i = 0; i < moved.size(); ++i) {
      if (call.output_gradients[i] && call.outputs[i]->dtype() == dtype)
        sums.push_back(op("UnsortedSegmentSum", {call.output_gradients[i], moved[i], count}));
    }
    if (sums.empty()) return;
    const Ref<Handle> sum = op("AddN", sums);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (serials[i] && call.wanted[i])
        call.input_gradients[i] = op("GatherV2", {sum, serials[i], op.Int(0)});
    }
  });
}

}  // namespace keen::host_ops
