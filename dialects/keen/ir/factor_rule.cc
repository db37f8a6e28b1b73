#include "dialects/keen/ir/factor_rule.h"

#include <numeric>

#include "dialects/keen/ir/primitive.h"
#include "lib/ir/affine_map.h"

namespace keen::ir {
namespace {

llvm::ArrayRef<int64_t> ShapeOf(mlir::Value value) {
  return mlir::cast<mlir::RankedTensorType>(value.getType()).getShape();
}

Primitive PrimitiveOf(mlir::Operation* op) { return Describe(mlir::cast<PrimitiveOp>(op)); }

// Factor i is axis i of the result, and the operands are needed whole.
FactorRule ResultFactors(mlir::Operation* op) {
  FactorRule rule;
  rule.result = Sequence(ShapeOf(op->getResult(0)).size());
  rule.factors.resize(rule.result.size());
  for (const mlir::Value operand : op->getOperands())
    rule.operands.emplace_back(ShapeOf(operand).size(), kWhole);
  return rule;
}

// Gives the result's names to each operand of its rank.
void ShareResult(FactorRule& rule) {
  for (Dims& names : rule.operands) {
    if (names.size() == rule.result.size()) names = rule.result;
  }
}

int64_t NewReducedFactor(FactorRule& rule) {
  rule.factors.push_back({.is_reduced = true});
  return std::ssize(rule.factors) - 1;
}

}  // namespace

FactorRule WholeRule(mlir::Operation* op) {
  FactorRule rule = ResultFactors(op);
  std::ranges::fill(rule.result, kWhole);
  return rule;
}

FactorRule ElementwiseRule(mlir::Operation* op) {
  FactorRule rule = ResultFactors(op);
  ShareResult(rule);
  return rule;
}

FactorRule SourceRule(mlir::Operation* op) {
  return IsDenseConstant(op) ? WholeRule(op) : ResultFactors(op);
}

// An axis passes through if it is one of the operand's, unchanged. One that moves nothing, as in a
// broadcast, can be split too.
FactorRule ViewRule(mlir::Operation* op) {
  FactorRule rule = ResultFactors(op);
  const Primitive view = PrimitiveOf(op);
  const DimSpan from = ShapeOf(op->getOperand(0));
  const Dims& to = view.type.shape;
  const AffineMap map = AffineMap::Of(view, from);
  for (size_t axis = 0; axis < to.size(); ++axis) {
    int moved = 0;
    int64_t kept = kWhole;
    for (size_t source = 0; source < from.size(); ++source) {
      if (map.Step(axis, source) == 0) continue;
      ++moved;
      // Any other axis that moved it would take the view out of bounds.
      if (map.Step(axis, source) == 1 && from[source] == to[axis]) kept = source;
    }
    if (moved == 1 && kept != kWhole) {
      rule.operands[0][kept] = axis;
    } else if (moved > 0 || to[axis] == 1) {
      rule.result[axis] = kWhole;
    }
  }
  return rule;
}

// In each run of axes that has the same elements on both sides, the outermost axes correspond, if
// their blocks end at the same elements.
FactorRule ReshapeRule(mlir::Operation* op) {
  FactorRule rule = WholeRule(op);
  const llvm::ArrayRef<int64_t> from = ShapeOf(op->getOperand(0));
  const llvm::ArrayRef<int64_t> to = ShapeOf(op->getResult(0));
  int64_t before_from = 1;
  int64_t before_to = 1;
  for (size_t source = 0, axis = 0; source < from.size() && axis < to.size();) {
    if (before_from == before_to && from[source] > 1 && to[axis] > 1) {
      rule.operands[0][source] = rule.result[axis] = axis;
      if (from[source] != to[axis]) rule.factors[axis].even_size = std::gcd(from[source], to[axis]);
    }
    if (from[source] == 1 || (to[axis] != 1 && before_from <= before_to)) {
      before_from *= from[source++];
    } else {
      before_to *= to[axis++];
    }
  }
  return rule;
}

FactorRule GatherRule(mlir::Operation* op) {
  FactorRule rule = ElementwiseRule(op);
  rule.operands[0][PrimitiveOf(op).axes[0]] = kWhole;
  return rule;
}

FactorRule WindowRule(mlir::Operation* op) {
  FactorRule rule = ResultFactors(op);
  const bool is_pad = OpcodeOf(op->getResult(0)) == Opcode::kPad;
  const llvm::ArrayRef<int64_t> window = ShapeOf(op->getOperand(is_pad ? 0 : 1));
  for (const auto [axis, size] : llvm::enumerate(ShapeOf(op->getResult(0)))) {
    if (window[axis] != size) rule.result[axis] = kWhole;
  }
  ShareResult(rule);
  return rule;
}

FactorRule WholeAxisRule(mlir::Operation* op) {
  FactorRule rule = ResultFactors(op);
  rule.result[PrimitiveOf(op).axes[0]] = kWhole;
  ShareResult(rule);
  return rule;
}

FactorRule ReductionRule(mlir::Operation* op) {
  FactorRule rule = ResultFactors(op);
  const Primitive reduction = PrimitiveOf(op);
  rule.reduction = reduction.opcode;
  int64_t next = 0;
  for (int64_t axis = 0; axis < std::ssize(rule.operands[0]); ++axis) {
    rule.operands[0][axis] =
        llvm::is_contained(reduction.axes, axis) ? NewReducedFactor(rule) : next++;
  }
  return rule;
}

FactorRule DotRule(mlir::Operation* op) {
  FactorRule rule = ElementwiseRule(op);
  rule.operands[0].back() = rule.operands[1].end()[-2] = NewReducedFactor(rule);
  return rule;
}

}  // namespace keen::ir
