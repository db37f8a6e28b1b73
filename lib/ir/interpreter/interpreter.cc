#include "lib/ir/interpreter/interpreter.h"

#include <algorithm>

#include "lib/ir/interpreter/families.h"
#include "lib/support/float_mode.h"

namespace keen {
namespace {

absl::StatusOr<HostTensor> EvaluateInFloatMode(const Primitive& primitive,
                                               interpreter::Operands operands) {
  if (primitive.opcode == Opcode::kReshape || primitive.opcode == Opcode::kShard)
    return HostTensor{primitive.type, operands[0]->buffer};
  if (FamilyOf(primitive.opcode) == Family::kCollective)
    return InvalidArgument(InfoOf(primitive.opcode).mnemonic, " cannot run on one device");
  KEEN_ASSIGN_OR_RETURN(HostTensor result, HostTensor::Allocate(primitive.type));
  if (result.type.element_count() == 0) return result;
  switch (FamilyOf(primitive.opcode)) {
    case Family::kElementwise:
      interpreter::EvaluateElementwise(primitive.opcode, operands, result);
      break;
    case Family::kScan:
      interpreter::EvaluateScan(primitive, operands, result);
      break;
    case Family::kScatter:
      interpreter::EvaluateScatter(primitive, operands, result);
      break;
    case Family::kReduction:
      KEEN_RETURN_IF_ERROR(interpreter::EvaluateReduction(primitive, *operands[0], result));
      break;
    case Family::kContraction:
      KEEN_RETURN_IF_ERROR(interpreter::EvaluateDot(*operands[0], *operands[1], result));
      break;
    default:
      interpreter::EvaluateMovement(primitive, operands, result);
  }
  return result;
}

}  // namespace

absl::StatusOr<HostTensor> Evaluate(const Primitive& primitive,
                                    absl::Span<const HostTensor* const> operands) {
  const ScopedFloatMode float_mode;
  return EvaluateInFloatMode(primitive, operands);
}

absl::StatusOr<std::vector<HostTensor>> Interpret(const Program& program,
                                                  absl::Span<Buffer* const> inputs) {
  std::vector<int> remaining_uses(program.value_count());
  for (const Instruction& instruction : program.instructions) {
    for (ValueId operand : instruction.operands) ++remaining_uses[operand];
  }
  for (ValueId result : program.results) ++remaining_uses[result];

  std::vector<HostTensor> values;
  values.reserve(program.value_count());
  for (size_t i = 0; i < inputs.size(); ++i)
    values.push_back({program.inputs[i], Ref<Buffer>::Share(inputs[i])});
  const auto finish_use = [&](ValueId value) {
    if (--remaining_uses[value] == 0) values[value].buffer = nullptr;
  };

  const ScopedFloatMode float_mode;
  for (const Instruction& instruction : program.instructions) {
    absl::InlinedVector<const HostTensor*, 4> operands;
    for (ValueId operand : instruction.operands) operands.push_back(&values[operand]);
    KEEN_ASSIGN_OR_RETURN(HostTensor value, EvaluateInFloatMode(instruction, operands));
    values.push_back(std::move(value));
    std::ranges::for_each(instruction.operands, finish_use);
  }

  std::vector<HostTensor> results;
  for (ValueId id : program.results) {
    HostTensor result = values[id];
    finish_use(id);
    if (!result.buffer->HasOneReference()) {
      KEEN_ASSIGN_OR_RETURN(result, result.Clone());
    }
    results.push_back(std::move(result));
  }
  return results;
}

double InterpretationCost(const Program& program) {
  constexpr double kPerInstruction = 100;
  constexpr double kPerUnitOfWork = 0.5;
  double cost = 0;
  for (const Instruction& instruction : program.instructions) {
    cost += kPerInstruction;
    if (instruction.opcode == Opcode::kReshape) continue;
    auto work = static_cast<double>(instruction.type.element_count()) * CostOf(instruction.opcode);
    if (instruction.opcode == Opcode::kDot) {
      work *= static_cast<double>(program.TypeOf(instruction.operands[0]).shape.back());
    } else if (FamilyOf(instruction.opcode) == Family::kReduction ||
               FamilyOf(instruction.opcode) == Family::kScan) {
      work += 4 * static_cast<double>(program.TypeOf(instruction.operands[0]).element_count());
    } else if (FamilyOf(instruction.opcode) == Family::kScatter) {
      work += 4 * static_cast<double>(program.TypeOf(instruction.operands[2]).element_count());
    }
    cost += kPerUnitOfWork * work;
  }
  return cost;
}

}  // namespace keen
