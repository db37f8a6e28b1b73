// For each op that has an expansion, the op that computes its gradients. Being an op, it is
// checked, memoised, traced into graphs and differentiated again like any other.
//
//   _GradientOfMul(x, y, z, gradients: list) -> input_gradients: list
//
// It takes the forward op's inputs, then its outputs, then the gradients of those outputs that have
// one. It has the forward op's attributes, and more that say which gradients come in and go out.
#ifndef KEEN_LIB_OPS_GRADIENT_OP_H_
#define KEEN_LIB_OPS_GRADIENT_OP_H_

#include <vector>

#include "absl/status/statusor.h"
#include "lib/ops/registry.h"

namespace keen {

// Some of a call's inputs or outputs.
struct Positions {
  Dims indices;  // flat, increasing
  std::vector<DType> dtypes;
};

// Made on first use, and never destroyed. `forward` must live as long. Fails past the highest order
// of derivative, and for a host function that has no gradient rule.
absl::StatusOr<const OpDef*> GradientOpOf(const OpDef& forward);

// By name, or null.
const OpDef* FindGradientOp(const OpRegistry& ops, absl::string_view name);

// The attributes of the gradient op that is `given` gradients of those outputs and returns those of
// the `wanted` inputs.
AttrValues GradientAttrs(const AttrValues& forward, Positions given, Positions wanted);

}  // namespace keen

#endif  // KEEN_LIB_OPS_GRADIENT_OP_H_
