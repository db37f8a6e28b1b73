// The ops that graphs and functions are made of, beside those that compute.
#ifndef KEEN_LIB_HOST_OPS_FUNCTION_OPS_H_
#define KEEN_LIB_HOST_OPS_FUNCTION_OPS_H_

#include "lib/ops/registry.h"
#include "lib/ops/signature.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

void DefineSourceOps(OpRegistry& registry);
void DefineAssertOp(OpRegistry& registry);
void DefineCompositeTensorOps(OpRegistry& registry);
void DefineGradientOps(OpRegistry& registry);  // SymbolicGradient
void DefineListBatchOps(OpRegistry& registry);
void DefineListOps(OpRegistry& registry);
void DefineListPackingOps(OpRegistry& registry);
void DefineTensorArrayOps(OpRegistry& registry);
void DefineVariantOps(OpRegistry& registry);

inline void DefineFunctionOps(OpRegistry& registry) {
  DefineSourceOps(registry);
  DefineAssertOp(registry);
  DefineCompositeTensorOps(registry);
  DefineListBatchOps(registry);
  DefineListOps(registry);
  DefineListPackingOps(registry);
  DefineTensorArrayOps(registry);
  DefineVariantOps(registry);
}

// What a body calls for a tensor op that has a variant as an input. Null for most ops.
const OpDef* FindVariantForm(const OpDef& op);

inline bool IsConstantOp(const OpDef& op) { return op.name == "Const" || op.name == "HostConst"; }

// The result of such an op. It shares the attribute's memory, and can be used any number of times.
absl::StatusOr<Tensor> ConstantValue(const Signature& signature, const Device& device);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_FUNCTION_OPS_H_
