#include "lib/ir/program.h"

#include <utility>

namespace keen {

ValueId Program::Append(Instruction instruction) {
  instructions.push_back(std::move(instruction));
  return value_count() - 1;
}

std::vector<ValueId> Program::AppendCall(const Program& callee,
                                         absl::Span<const ValueId> arguments) {
  std::vector<ValueId> renamed;
  renamed.reserve(callee.value_count());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool matches = TypeOf(arguments[i]) == callee.inputs[i];
    renamed.push_back(matches ? arguments[i]
                              : Append({{Opcode::kReshape, callee.inputs[i]}, {arguments[i]}}));
  }
  for (Instruction instruction : callee.instructions) {
    for (ValueId& operand : instruction.operands) operand = renamed[operand];
    renamed.push_back(Append(std::move(instruction)));
  }
  std::vector<ValueId> returned = callee.results;
  for (ValueId& result : returned) result = renamed[result];
  return returned;
}

void Program::SetOrigins(ValueId first, Origin origin) {
  for (size_t i = first - inputs.size(); i < instructions.size(); ++i)
    instructions[i].origin = origin;
}

void Program::RemoveDeadInstructions() {
  std::vector<bool> needed(value_count());
  for (ValueId result : results) needed[result] = true;
  for (ValueId value = value_count() - 1; !IsInput(value); --value) {
    if (!needed[value]) continue;
    for (ValueId operand : DefinitionOf(value).operands) needed[operand] = true;
  }

  Dims renamed = Sequence(value_count());
  ValueId value = static_cast<ValueId>(inputs.size());
  for (Instruction& instruction : std::exchange(instructions, {})) {
    if (needed[value]) {
      for (ValueId& operand : instruction.operands) operand = renamed[operand];
      renamed[value] = Append(std::move(instruction));
    }
    ++value;
  }
  for (ValueId& result : results) result = renamed[result];
}

std::vector<int64_t> Encode(const Program& program) {
  std::vector<int64_t> words;
  const auto add_list = [&](const auto& list) {
    words.push_back(list.size());
    words.insert(words.end(), list.begin(), list.end());
  };
  const auto add_type = [&](const TensorType& type) {
    words.push_back(static_cast<int64_t>(type.dtype));
    add_list(type.shape);
  };
  words.push_back(program.inputs.size());
  for (const TensorType& input : program.inputs) add_type(input);
  add_list(program.results);
  for (const Instruction& instruction : program.instructions) {
    words.push_back(static_cast<int64_t>(instruction.opcode) * 4 + (instruction.reverse ? 2 : 0) +
                    (instruction.exclusive ? 1 : 0));
    words.push_back(static_cast<int64_t>(instruction.bits));
    add_type(instruction.type);
    add_list(instruction.operands);
    add_list(instruction.axes);
    add_list(instruction.offsets);
    add_list(instruction.strides);
  }
  return words;
}

}  // namespace keen
