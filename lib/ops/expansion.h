// Runs an op's expansion for one call.
#ifndef KEEN_LIB_OPS_EXPANSION_H_
#define KEEN_LIB_OPS_EXPANSION_H_

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/ir/program.h"
#include "lib/ops/signature.h"
#include "lib/support/host_tensor.h"

namespace keen {

// Where a tensor's bytes come from. Its type is given by whoever uses it, and may differ from the
// source's by a reshape, or by seeing c64[n] as f32[n,2].
struct Source {
  enum Kind : uint8_t { kOperand, kLiteral, kComputed };
  Kind kind;
  int index;  // into the call's flat operands, Expansion::literals or Program::results
};

// A test of an operand's values that the op's maths does not depend on, such as an index's range.
struct ValueCheck {
  int operand;
  std::function<absl::Status(const HostTensor&)> test;  // Messages start with the op's name.
};

struct Expansion {
  struct Result {
    TensorType type;
    Source source;
    // Of a gradient op: the result is zero because no differentiable path leads to it.
    bool is_unconnected = false;
  };

  // Has no dead instruction and no unused input. Its results are distinct and not empty, and none
  // is an input or a reshape of one. Complex tensors appear as real ones with a last axis of 2.
  Program program;
  std::vector<Source> inputs;  // for each of the program's inputs: an operand or a literal
  // Values that the program takes as arguments so that they never cause a compilation (slice
  // offsets, float attributes), and results that are known already (shapes, empty tensors).
  std::vector<HostTensor> literals;
  std::vector<Result> results;
  std::vector<ValueCheck> checks;
};

// `constants` has the values of Signature::constant_inputs, in order, and is not kept. Messages
// start with the op's name.
absl::StatusOr<Expansion> Expand(const Signature& signature, absl::Span<const TensorType> operands,
                                 absl::Span<const HostTensor> constants);

}  // namespace keen

#endif  // KEEN_LIB_OPS_EXPANSION_H_
