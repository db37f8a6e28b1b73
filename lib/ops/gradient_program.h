// Differentiates a whole program, primitive by primitive.
#ifndef KEEN_LIB_OPS_GRADIENT_PROGRAM_H_
#define KEEN_LIB_OPS_GRADIENT_PROGRAM_H_

#include "absl/status/statusor.h"
#include "lib/ir/program.h"

namespace keen {

// A program that takes the inputs of `forward` and then a gradient for each of its float results,
// and returns the gradient of each of the `wanted` inputs. Those must exist, and be floats. Every
// dtype is one of kMachineTypes.
absl::StatusOr<Program> GradientProgram(const Program& forward, DimSpan wanted);

}  // namespace keen

#endif  // KEEN_LIB_OPS_GRADIENT_PROGRAM_H_
