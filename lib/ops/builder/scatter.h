// Writing elements at computed indices.
#ifndef KEEN_LIB_OPS_BUILDER_SCATTER_H_
#define KEEN_LIB_OPS_BUILDER_SCATTER_H_

#include "lib/ops/builder/builder.h"

namespace keen::ops {

enum class Combiner : uint8_t { kReplace, kAdd, kMul, kDiv, kMax, kMin };

// The dual of TakeAlongAxis: `base`, after each update has been combined into the element that has
// its own position but for the index along `axis`. Updates apply in order, and those whose index is
// out of range are dropped. kReplace takes every movable dtype, and kAdd appends to strings.
// Complex numbers can only be replaced, added and multiplied.
//
// `updates` and `indices` (i32 or i64) broadcast to one shape, which is that of `base` but along
// `axis`. Whole rows are scattered by indices of shape [n,1], and that is the fast way.
Value ScatterAlongAxis(Value base, Value indices, Value updates, int64_t axis, Combiner combiner);

// For the derivative rules, whose arguments these have.
Value GatherGradient(int64_t axis, Values operands, Value gradient);
Value ScatterGradient(const Primitive& scatter, Values operands, Value result, Value gradient,
                      int i);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_SCATTER_H_
