// How an op may be split. Each axis of its operands and its result is named by a factor, as in
// (i,k),(k,j)->(i,j), and splitting a factor splits all the axes of that name. Ops give their rules
// through FactorRuleOpInterface.
#ifndef KEEN_DIALECTS_KEEN_IR_FACTOR_RULE_H_
#define KEEN_DIALECTS_KEEN_IR_FACTOR_RULE_H_

#include "lib/ir/opcode.h"
#include "lib/support/tensor_type.h"
#include "mlir/IR/Operation.h"

namespace keen::ir {

// The name of an axis that the op needs whole.
inline constexpr int64_t kWhole = -1;

struct FactorRule {
  struct Factor {
    // The result lacks it, so devices that split it have partial results.
    bool is_reduced = false;
    // If not 0, the number of blocks must divide this.
    int64_t even_size = 0;
  };

  absl::InlinedVector<Factor, 4> factors;
  // For each axis, an index into `factors`, or kWhole.
  absl::InlinedVector<Dims, 2> operands;
  Dims result;
  // How partial results combine. Its identity fills the padding of the operands.
  Opcode reduction = Opcode::kReduceSum;
};

// These two serve any op on ranked tensors. With the first, nothing can be split.
FactorRule WholeRule(mlir::Operation* op);
FactorRule ElementwiseRule(mlir::Operation* op);

// These are for the families of the dialect's ops, on tensors that have elements.
FactorRule SourceRule(mlir::Operation* op);
FactorRule ViewRule(mlir::Operation* op);
FactorRule ReshapeRule(mlir::Operation* op);
FactorRule GatherRule(mlir::Operation* op);
FactorRule WindowRule(mlir::Operation* op);     // pad and update_slice
FactorRule WholeAxisRule(mlir::Operation* op);  // elementwise but for the op's `axis`
FactorRule ReductionRule(mlir::Operation* op);
FactorRule DotRule(mlir::Operation* op);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_IR_FACTOR_RULE_H_
