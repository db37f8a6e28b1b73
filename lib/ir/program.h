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

// One primitive with its attributes and its result type. ops.td says what each attribute means.
struct Primitive {
  Opcode opcode;
  TensorType type;
  Dims axes;  // whichever the op has of axis, axes, permutation, split_axes and mesh_axes
  Dims offsets;
  Dims strides;
  uint64_t bits = 0;  // of a constant: one element, in the low bytes
  bool reverse = false;
  bool exclusive = false;
};

// What an instruction was traced from, for locations and profiles. It is no part of the meaning.
// Each name is null or comes from Intern.
struct Origin {
  bool operator==(const Origin&) const = default;

  const char* op = nullptr;    // a TensorFlow op
  const char* node = nullptr;  // the graph node that called it
};

// Values are numbered: first the inputs, then one for each instruction.
using ValueId = int32_t;

struct Instruction : Primitive {
  absl::InlinedVector<ValueId, 4> operands;
  Origin origin;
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

  // Sets the origin of the values from `first` on.
  void SetOrigins(ValueId first, Origin origin);

  // Removes the instructions that no result depends on. Inputs stay.
  void RemoveDeadInstructions();

  std::vector<TensorType> inputs;
  std::vector<Instruction> instructions;
  std::vector<ValueId> results;
};

// Words that are equal for two programs only if the programs are.
std::vector<int64_t> Encode(const Program& program);
// The same, but for their sizes, strides, offsets and constants.
std::vector<int64_t> EncodeForm(const Program& program);

}  // namespace keen

#endif  // KEEN_LIB_IR_PROGRAM_H_
