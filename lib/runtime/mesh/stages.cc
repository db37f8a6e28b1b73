#include "lib/runtime/mesh/stages.h"

#include <algorithm>
#include <utility>

namespace keen::sharding {
namespace {

constexpr int kNoStage = -1;

// Such a value is not worth storing: each stage that needs it makes it again.
bool IsFree(Opcode opcode) {
  return FamilyOf(opcode) == Family::kView || FamilyOf(opcode) == Family::kSource ||
         opcode == Opcode::kAllSlice;
}

// For each value, the most collectives on any path that leads to it.
std::vector<int> CommunicationDepths(const Program& program) {
  std::vector<int> depths(program.inputs.size());
  for (const Instruction& op : program.instructions) {
    int depth = 0;
    for (ValueId operand : op.operands) depth = std::max(depth, depths[operand]);
    depths.push_back(depth + (Communicates(op.opcode) ? 1 : 0));
  }
  return depths;
}

void AddOnce(std::vector<ValueId>& values, ValueId value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

class Splitter {
 public:
  Splitter(const Mesh& mesh, const Program& program)
      : mesh_(mesh),
        program_(program),
        home_(program.value_count(), kNoStage),
        last_seen_in_(home_),
        renamed_(program.value_count()) {}

  std::vector<Stage> Run() && {
    const std::vector<int> depths = CommunicationDepths(program_);
    stages_.resize(1 + (depths.empty() ? 0 : std::ranges::max(depths)));
    bodies_.resize(stages_.size());
    for (ValueId value = 0; value < program_.value_count(); ++value) {
      if (!program_.IsInput(value) && IsGiven(value))
        stages_[depths[value] - 1].collectives.push_back(value);
    }
    for (int index = 0; index < stages_.size(); ++index) {
      std::vector<ValueId> targets;
      for (ValueId collective : stages_[index].collectives)
        targets.push_back(program_.DefinitionOf(collective).operands[0]);
      Gather(index, index + 1 == stages_.size() ? program_.results : targets);
    }
    for (int index = 0; index < stages_.size(); ++index)
      WriteProgram(stages_[index], bodies_[index]);
    FindLastUses();
    return std::move(stages_);
  }

 private:
  // By the caller or by a collective.
  bool IsGiven(ValueId value) const {
    return program_.IsInput(value) || Communicates(program_.DefinitionOf(value).opcode);
  }

  // Whether an earlier stage has the value, which it then stores.
  bool TakeFromEarlier(int index, ValueId value) {
    if (home_[value] == kNoStage || home_[value] == index) return false;
    AddOnce(stages_[home_[value]].outputs, value);
    return true;
  }

  void Gather(int index, const std::vector<ValueId>& targets) {
    Stage& stage = stages_[index];
    std::vector<ValueId> stack;
    for (ValueId target : targets) {
      if (IsGiven(target) || TakeFromEarlier(index, target)) continue;
      AddOnce(stage.outputs, target);
      home_[target] = index;
      stack.push_back(target);
    }
    while (!stack.empty()) {
      const ValueId value = stack.back();
      stack.pop_back();
      if (std::exchange(last_seen_in_[value], index) == index) continue;
      if (IsGiven(value) || TakeFromEarlier(index, value)) {
        stage.inputs.push_back(value);
        continue;
      }
      const Instruction& op = program_.DefinitionOf(value);
      if (!IsFree(op.opcode)) home_[value] = index;
      if (op.opcode == Opcode::kAllSlice) stage.slices.push_back(value);
      bodies_[index].push_back(value);
      stack.insert(stack.end(), op.operands.begin(), op.operands.end());
    }
    std::ranges::sort(bodies_[index]);
  }

  // The last blocks may reach beyond the operand.
  ValueId AppendSlice(Program& local, const Instruction& slice, ValueId starts) const {
    ValueId operand = slice.operands[0];
    TensorType padded = slice.type;
    for (int axis = 0; axis < padded.rank(); ++axis)
      padded.shape[axis] *= mesh_.BlockCount(slice.axes, axis);
    if (padded != local.TypeOf(operand)) {
      const ValueId zero = local.Append({{Opcode::kConstant, {padded.dtype, {}}}, {}});
      operand = local.Append({{Opcode::kPad, padded, {}, Dims(padded.rank(), 0)}, {operand, zero}});
    }
    return local.Append({{Opcode::kDynamicSlice, slice.type}, {operand, starts}, slice.origin});
  }

  void WriteProgram(Stage& stage, const std::vector<ValueId>& body) {
    Program& local = stage.program;
    local.instructions.reserve(body.size());
    for (ValueId input : stage.inputs) {
      renamed_[input] = local.value_count();
      local.inputs.push_back(program_.TypeOf(input));
    }
    // Until its turn comes, a slice stands for its starts.
    for (ValueId slice : stage.slices) {
      renamed_[slice] = local.value_count();
      local.inputs.push_back({DType::kI64, {program_.TypeOf(slice).rank()}});
    }
    for (ValueId value : body) {
      Instruction op = program_.DefinitionOf(value);
      for (ValueId& operand : op.operands) operand = renamed_[operand];
      const ValueId id = op.opcode == Opcode::kAllSlice ? AppendSlice(local, op, renamed_[value])
                                                        : local.Append(std::move(op));
      renamed_[value] = id;
    }
    for (ValueId output : stage.outputs) local.results.push_back(renamed_[output]);
  }

  void FindLastUses() {
    std::vector<bool> is_needed_later(program_.value_count());
    for (ValueId result : program_.results) is_needed_later[result] = true;
    for (size_t index = stages_.size(); index-- > 0;) {
      Stage& stage = stages_[index];
      std::vector<ValueId> used = stage.inputs;
      for (ValueId collective : stage.collectives)
        used.push_back(program_.DefinitionOf(collective).operands[0]);
      for (ValueId value : used) {
        if (!is_needed_later[value]) stage.finished.push_back(value);
        is_needed_later[value] = true;
      }
    }
  }

  const Mesh& mesh_;
  const Program& program_;
  std::vector<int> home_;  // the stage that can store a value
  std::vector<int> last_seen_in_;
  std::vector<ValueId> renamed_;  // in the stage that is being written
  std::vector<Stage> stages_;
  std::vector<std::vector<ValueId>> bodies_;
};

}  // namespace

std::vector<Stage> SplitIntoStages(const Mesh& mesh, const Program& program) {
  return Splitter(mesh, program).Run();
}

}  // namespace keen::sharding
