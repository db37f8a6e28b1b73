// One evaluator for each family of primitives. Each fills a `result` that is allocated and not
// empty.
#ifndef KEEN_LIB_IR_INTERPRETER_FAMILIES_H_
#define KEEN_LIB_IR_INTERPRETER_FAMILIES_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "lib/ir/program.h"
#include "lib/support/host_tensor.h"

namespace keen::interpreter {

using Operands = absl::Span<const HostTensor* const>;

void EvaluateElementwise(Opcode opcode, Operands operands, const HostTensor& result);
// Sources, movement, and views other than a reshape, which moves nothing.
void EvaluateMovement(const Primitive& primitive, Operands operands, const HostTensor& result);
void EvaluateScan(const Primitive& primitive, Operands operands, const HostTensor& result);
void EvaluateScatter(const Primitive& primitive, Operands operands, const HostTensor& result);
absl::Status EvaluateReduction(const Primitive& primitive, const HostTensor& operand,
                               const HostTensor& result);
absl::Status EvaluateDot(const HostTensor& left, const HostTensor& right, const HostTensor& result);

}  // namespace keen::interpreter

#endif  // KEEN_LIB_IR_INTERPRETER_FAMILIES_H_
