// The reference semantics of the primitives. It is also the constant folder, and the tier that
// runs small, cold traces. Plain loops on one thread.
#ifndef KEEN_LIB_IR_INTERPRETER_INTERPRETER_H_
#define KEEN_LIB_IR_INTERPRETER_INTERPRETER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/ir/program.h"
#include "lib/support/host_tensor.h"

namespace keen {

// `primitive` must have passed Verify. Fails only for want of memory.
absl::StatusOr<HostTensor> Evaluate(const Primitive& primitive,
                                    absl::Span<const HostTensor* const> operands);

// Each result has a buffer of its own. Fails only for want of memory.
absl::StatusOr<std::vector<HostTensor>> Interpret(const Program& program,
                                                  absl::Span<Buffer* const> inputs);

// About how many nanoseconds Interpret takes, from the program alone.
double InterpretationCost(const Program& program);

}  // namespace keen

#endif  // KEEN_LIB_IR_INTERPRETER_INTERPRETER_H_
