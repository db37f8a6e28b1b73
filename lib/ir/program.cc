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

std::vector<int64_t> EncodeForm(const Program& program) {
  std::vector<int64_t> words;
  words.reserve(6 * static_cast<size_t>(program.value_count()));
  const auto add_list = [&](const auto& list) {
    words.push_back(list.size());
    words.insert(words.end(), list.begin(), list.end());
  };
  const auto word_of = [](const TensorType& type) {
    return static_cast<int64_t>(type.dtype) << 8 | type.rank();
  };
  words.push_back(std::ssize(program.inputs));
  for (const TensorType& input : program.inputs) words.push_back(word_of(input));
  add_list(program.results);
  words.push_back(std::ssize(program.instructions));
  for (const Instruction& op : program.instructions) {
    words.push_back(word_of(op.type) << 10 | static_cast<int64_t>(op.opcode) << 2 |
                    (op.reverse ? 2 : 0) | (op.exclusive ? 1 : 0));
    words.push_back(std::ssize(op.offsets) << 32 | std::ssize(op.strides));
    add_list(op.operands);
    add_list(op.axes);
  }
  return words;
}

std::vector<int64_t> Encode(const Program& program) {
  std::vector<int64_t> words = EncodeForm(program);
  const auto add = [&](const Dims& list) { words.insert(words.end(), list.begin(), list.end()); };
  for (const TensorType& input : program.inputs) add(input.shape);
  for (const Instruction& op : program.instructions) {
    words.push_back(static_cast<int64_t>(op.bits));
    add(op.type.shape);
    add(op.offsets);
    add(op.strides);
  }
  return words;
}

}  // namespace keen
