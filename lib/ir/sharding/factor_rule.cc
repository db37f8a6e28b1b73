#include "lib/ir/sharding/factor_rule.h"

#include <algorithm>
#include <numeric>

#include "lib/ir/affine_map.h"
#include "lib/ir/verifier.h"

namespace keen::sharding {
namespace {

// Each rule starts from one in which factor i is axis i of the result, and operands are needed
// whole.
class RuleWriter {
 public:
  RuleWriter(const Program& program, const Instruction& instruction)
      : program_(program), op_(instruction), to_(instruction.type.shape) {
    rule_.factors.resize(to_.size());
    rule_.result = Sequence(to_.size());
    for (ValueId operand : op_.operands)
      rule_.operands.emplace_back(program.TypeOf(operand).rank(), kWhole);
  }

  FactorRule Write() && {
    const bool has_void =
        ElementCount(to_) == 0 || std::ranges::any_of(op_.operands, [&](ValueId operand) {
          return program_.TypeOf(operand).element_count() == 0;
        });
    if (has_void) {
      rule_.result.assign(to_.size(), kWhole);
    } else {
      WriteByFamily();
    }
    return std::move(rule_);
  }

 private:
  const Dims& From(int operand) const { return program_.TypeOf(op_.operands[operand]).shape; }

  void WriteByFamily() {
    switch (FamilyOf(op_.opcode)) {
      case Family::kSource:
        return;
      case Family::kElementwise:
        return ShareAllBut(kWhole);
      case Family::kView:
        return op_.opcode == Opcode::kReshape ? WriteReshape() : WriteView();
      case Family::kMovement:
        return WriteMovement();
      case Family::kScan:
      case Family::kScatter:
        return ShareAllBut(op_.axes[0]);
      case Family::kReduction:
        return WriteReduction();
      case Family::kContraction:
        return WriteDot();
      default:
        rule_.result.assign(to_.size(), kWhole);
    }
  }

  void ShareAllBut(int64_t axis) {
    if (axis != kWhole) rule_.result[axis] = kWhole;
    ShareResult();
  }

  void ShareResult() {
    for (Dims& names : rule_.operands) {
      if (names.size() == to_.size()) names = rule_.result;
    }
  }

  // An axis passes through if it is one of the operand's, unchanged. One that moves nothing, as in
  // a broadcast, can be split too.
  void WriteView() {
    const Dims& from = From(0);
    const AffineMap map = AffineMap::Of(op_, from);
    for (size_t axis = 0; axis < to_.size(); ++axis) {
      int moved = 0;
      int64_t kept = kWhole;
      for (size_t source = 0; source < from.size(); ++source) {
        if (map.Step(axis, source) == 0) continue;
        ++moved;
        // Any other axis that moved it would take the view out of bounds.
        if (map.Step(axis, source) == 1 && from[source] == to_[axis]) kept = source;
      }
      if (moved == 1 && kept != kWhole) {
        rule_.operands[0][kept] = axis;
      } else if (moved > 0 || to_[axis] == 1) {
        rule_.result[axis] = kWhole;
      }
    }
  }

  // In each run of axes that has the same elements on both sides, the outermost axes correspond,
  // if their blocks end at the same elements.
  void WriteReshape() {
    const Dims& from = From(0);
    rule_.result.assign(to_.size(), kWhole);
    int64_t before_from = 1;
    int64_t before_to = 1;
    for (size_t source = 0, axis = 0; source < from.size() && axis < to_.size();) {
      if (before_from == before_to && from[source] > 1 && to_[axis] > 1) {
        rule_.operands[0][source] = rule_.result[axis] = axis;
        if (from[source] != to_[axis])
          rule_.factors[axis].even_size = std::gcd(from[source], to_[axis]);
      }
      if (from[source] == 1 || (to_[axis] != 1 && before_from <= before_to)) {
        before_from *= from[source++];
      } else {
        before_to *= to_[axis++];
      }
    }
  }

  void WriteMovement() {
    if (op_.opcode == Opcode::kGather) {
      ShareResult();
      rule_.operands[0][op_.axes[0]] = kWhole;
      return;
    }
    if (op_.opcode == Opcode::kConcatenate) return ShareAllBut(op_.axes[0]);
    const Dims& placed = From(op_.opcode == Opcode::kPad ? 0 : 1);
    for (size_t axis = 0; axis < to_.size(); ++axis) {
      if (placed[axis] != to_[axis]) rule_.result[axis] = kWhole;
    }
    ShareResult();
  }

  int64_t NewReducedFactor() {
    rule_.factors.push_back({.is_reduced = true});
    return std::ssize(rule_.factors) - 1;
  }

  void WriteReduction() {
    int64_t next = 0;
    for (int64_t axis = 0; axis < From(0).size(); ++axis)
      rule_.operands[0][axis] =
          std::ranges::count(op_.axes, axis) != 0 ? NewReducedFactor() : next++;
  }

  void WriteDot() {
    ShareResult();
    rule_.operands[0].back() = rule_.operands[1].end()[-2] = NewReducedFactor();
  }

  const Program& program_;
  const Instruction& op_;
  const Dims& to_;
  FactorRule rule_;
};

// The mesh axes that split the factor in a tensor whose axes have these names, as a mask.
std::vector<bool> AxesSplitting(int64_t factor, const Dims& names, const Sharding& sharding) {
  std::vector<bool> splits;
  for (int64_t axis : sharding) splits.push_back(axis != kUnsplit && names[axis] == factor);
  return splits;
}

}  // namespace

FactorRule FactorRule::Of(const Program& program, const Instruction& instruction) {
  return RuleWriter(program, instruction).Write();
}

Assignment FactorRule::Choose(const Mesh& mesh, const Program& program,
                              const Instruction& instruction,
                              const std::vector<Sharding>& shardings,
                              const Sharding& of_result) const {
  Assignment assignment = mesh.Replicated();
  // A factor takes all of a tensor's mesh axes or none, since its blocks depend on them all.
  const auto offer = [&](int64_t factor, const std::vector<bool>& splits) {
    int64_t blocks = 1;
    for (int i = 0; i < mesh.rank(); ++i) {
      if (assignment[i] == factor || (splits[i] && assignment[i] != kUnsplit)) return;
      if (splits[i]) blocks *= mesh.sizes[i];
    }
    if (factors[factor].even_size % blocks != 0) return;
    for (int i = 0; i < mesh.rank(); ++i) {
      if (splits[i]) assignment[i] = factor;
    }
  };
  const auto offer_all = [&](const Dims& names, const Sharding& sharding) {
    for (int64_t axis : sharding) {
      if (axis != kUnsplit && names[axis] != kWhole)
        offer(names[axis], AxesSplitting(names[axis], names, sharding));
    }
  };
  const auto sharding_of = [&](size_t i) -> const Sharding& {
    return shardings[instruction.operands[i]];
  };

  for (int64_t factor = 0; factor < factors.size(); ++factor) {
    if (!factors[factor].is_reduced) continue;
    const std::vector<bool> splits = AxesSplitting(factor, operands.front(), sharding_of(0));
    if (splits == AxesSplitting(factor, operands.back(), sharding_of(operands.size() - 1)))
      offer(factor, splits);
  }
  offer_all(result, of_result);
  Dims order = Sequence(operands.size());
  std::ranges::sort(order, {}, [&](int64_t i) {
    return std::pair(-program.TypeOf(instruction.operands[i]).element_count(), i);
  });
  for (int64_t i : order) offer_all(operands[i], sharding_of(i));
  return assignment;
}

Sharding ShardingOf(const Dims& names, const Assignment& assignment) {
  Sharding sharding;
  for (int64_t factor : assignment) {
    const auto axis = factor == kUnsplit ? names.end() : std::ranges::find(names, factor);
    sharding.push_back(axis == names.end() ? kUnsplit : axis - names.begin());
  }
  return sharding;
}

}  // namespace keen::sharding
