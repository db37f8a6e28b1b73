#include <algorithm>

#include "lib/ir/sharding/factor_rule.h"
#include "lib/ir/sharding/passes.h"

namespace keen::sharding {
namespace {

// A sharding only ever gains mesh axes, so the sweeps come to an end.
class Propagation {
 public:
  Propagation(const Mesh& mesh, const Program& program,
              const std::vector<std::optional<Sharding>>& given)
      : mesh_(mesh), program_(program) {
    for (ValueId value = 0; value < program.value_count(); ++value) {
      const Instruction* op = program.IsInput(value) ? nullptr : &program.DefinitionOf(value);
      const bool is_shard = op != nullptr && op->opcode == Opcode::kShard;
      shardings_.push_back(is_shard ? op->axes : given[value].value_or(mesh.Replicated()));
      is_fixed_.push_back(op == nullptr || is_shard || given[value]);
      if (op != nullptr) rules_.push_back(FactorRule::Of(program, *op));
    }
  }

  // What the operands imply goes first. What a user would like fills the gaps.
  std::vector<Sharding> Run() && {
    const auto first = static_cast<ValueId>(program_.inputs.size());
    for (has_changed_ = true; std::exchange(has_changed_, false);) {
      for (ValueId value = first; value < program_.value_count(); ++value) Forward(value);
      for (ValueId value = program_.value_count(); value-- > first;) Backward(value);
    }
    return std::move(shardings_);
  }

 private:
  const FactorRule& RuleOf(ValueId value) const { return rules_[value - program_.inputs.size()]; }

  Assignment Choose(ValueId value) const {
    return RuleOf(value).Choose(mesh_, program_, program_.DefinitionOf(value), shardings_,
                                shardings_[value]);
  }

  void Forward(ValueId value) { Extend(value, ShardingOf(RuleOf(value).result, Choose(value))); }

  void Backward(ValueId value) {
    const Instruction& op = program_.DefinitionOf(value);
    if (op.opcode == Opcode::kShard) return Extend(op.operands[0], op.axes);
    const Assignment assignment = Choose(value);
    for (size_t i = 0; i < op.operands.size(); ++i)
      Extend(op.operands[i], ShardingOf(RuleOf(value).operands[i], assignment));
  }

  // Splits each axis that `wanted` does, if it is whole and those mesh axes are free.
  void Extend(ValueId value, const Sharding& wanted) {
    if (is_fixed_[value] || program_.TypeOf(value).element_count() == 0) return;
    Sharding& sharding = shardings_[value];
    for (int64_t axis : wanted) {
      bool is_free = axis != kUnsplit && std::ranges::count(sharding, axis) == 0;
      for (int i = 0; i < mesh_.rank(); ++i)
        is_free = is_free && (wanted[i] != axis || sharding[i] == kUnsplit);
      if (!is_free) continue;
      for (int i = 0; i < mesh_.rank(); ++i) {
        if (wanted[i] == axis) sharding[i] = axis;
      }
      has_changed_ = true;
    }
  }

  const Mesh& mesh_;
  const Program& program_;
  std::vector<FactorRule> rules_;
  std::vector<Sharding> shardings_;
  std::vector<bool> is_fixed_;
  bool has_changed_ = false;
};

}  // namespace

std::vector<Sharding> Propagate(const Mesh& mesh, const Program& program,
                                const std::vector<std::optional<Sharding>>& given) {
  return Propagation(mesh, program, given).Run();
}

}  // namespace keen::sharding
