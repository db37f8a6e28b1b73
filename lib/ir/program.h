// A straight-line function of primitives as plain data. It says the same as a function in the
// `keen` dialect, but needs no MLIRContext, so recipes can keep one and the interpreter can run
// it without starting the compiler.
#ifndef KEEN_LIB_IR_PROGRAM_H_
#define KEEN_LIB_IR_PROGRAM_H_

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "lib/ir/opcode.h"
#include "lib/support/tensor_type.h"

namespace keen {

// One primitive with its attributes, named as in the dialect, and its result type.
struct Primitive {
  Opcode opcode;
  TensorType type;
  Dims axes;     // iota, transpose, gather, scatters, scans, concatenate, reductions, collectives
  Dims offsets;  // slice, affine_view, update_slice, pad; scans: [1] if exclusive, else [0]
  Dims strides;  // slice, affine_view; scans: [-1] if backwards, else [1]
  uint64_t bits = 0;  // constant: one element, in the low bytes
};

// Values are numbered: first the inputs, then one for each instruction.
using ValueId = int32_t;

struct Instruction : Primitive {
  absl::InlinedVector<ValueId, 4> operands;
  const char* op_name = nullptr;  // For profiles. Lasts for good, and is no part of the meaning.
};

struct Program {
  int value_count() const { return static_cast<int>(inputs.size() + instructions.size()); }
  bool IsInput(ValueId value) const { return value < static_cast<int>(inputs.size()); }
  const Instruction& DefinitionOf(ValueId value) const {
    return instructions[value - inputs.size()];
  }
  const TensorType& TypeOf(ValueId value) const {
    return IsInput(value) ? inputs[value] : DefinitionOf(value).type;
  }

  // Every input must have been added before the first instruction is.
  ValueId Append(Instruction instruction);

  // Appends the instructions of `callee` and returns its results. An argument whose shape is not
  // the input's is reshaped.
  std::vector<ValueId> AppendCall(const Program& callee, absl::Span<const ValueId> arguments);

  // Removes the instructions that no result depends on. Inputs stay.
  void RemoveDeadInstructions();

  std::vector<TensorType> inputs;
  std::vector<Instruction> instructions;
  std::vector<ValueId> results;
};

// Words that are equal for two programs only if the programs are.
std::vector<int64_t> Encode(const Program& program);

}  // namespace keen

#endif  // KEEN_LIB_IR_PROGRAM_H_
