// An instruction as it is written, and the decoders that give it a meaning.
#ifndef KEEN_TOOLS_EMULATED_GPU_PTX_STATEMENT_H_
#define KEEN_TOOLS_EMULATED_GPU_PTX_STATEMENT_H_

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/emulated-gpu/ptx/kernel.h"

namespace keen::emu {

struct Statement {
  // Removes a modifier, if it is there. Any that no decoder takes fails the load.
  bool Take(std::string_view modifier) { return std::erase(modifiers, modifier) > 0; }
  // The position in `choices` of the one that was taken, or -1.
  int TakeOneOf(std::initializer_list<std::string_view> choices) {
    for (const std::string_view& choice : choices) {
      if (Take(choice)) return &choice - choices.begin();
    }
    return -1;
  }
  // Whether there are this many operands, and none is a vector.
  bool HasScalars(size_t count) const {
    return widths.size() == count && std::count(widths.begin(), widths.end(), 1) == count;
  }

  std::string_view opcode;
  std::vector<std::string_view> modifiers;  // but for types
  std::vector<Type> types;
  std::vector<int> widths;  // of each operand, in elements
  int address = -1;         // which operand is in brackets
};

// Each returns null for what is not its own, or is malformed. `instruction` comes with its
// operands, its first type as `type` and its last as `source_type`.
Instruction::Handler DecodeInteger(Statement& statement, Instruction& instruction);
Instruction::Handler DecodeFloatArithmetic(Statement& statement, Instruction& instruction);
Instruction::Handler DecodeConversion(Statement& statement, Instruction& instruction);
Instruction::Handler DecodeComparison(Statement& statement, Instruction& instruction);
Instruction::Handler DecodeDataMovement(Statement& statement, Instruction& instruction);
Instruction::Handler DecodeCollective(Statement& statement, Instruction& instruction);

}  // namespace keen::emu

#endif  // KEEN_TOOLS_EMULATED_GPU_PTX_STATEMENT_H_
