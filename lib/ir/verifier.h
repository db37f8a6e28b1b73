// The typing rule of each primitive, shared by the op builder and the dialect's verifiers.
#ifndef KEEN_LIB_IR_VERIFIER_H_
#define KEEN_LIB_IR_VERIFIER_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "lib/ir/program.h"

namespace keen {

// A primitive that passes reads and writes within bounds, whatever its operands hold.
absl::Status Verify(const Primitive& primitive, absl::Span<const TensorType> operands);

// `shape` without `axes`.
Dims ReducedShape(DimSpan shape, DimSpan axes);

// `dims[axes[i]]` for each i.
Dims Permute(DimSpan dims, DimSpan axes);

}  // namespace keen

#endif  // KEEN_LIB_IR_VERIFIER_H_
