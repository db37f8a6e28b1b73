// A chain of views as strides, so that a dot can read its operands where they lie.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_STRIDED_VIEW_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_STRIDED_VIEW_H_

#include <optional>
#include <vector>

#include "lib/ir/program.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "mlir/IR/Value.h"

namespace keen::ir {

// Each axis is a mixed-radix number, outermost digit first, and an element is at `offset` plus the
// sum of all digits times their strides in `source`. An axis that is evenly spaced has one digit,
// and one of size 1 none. That of a convolution's patches has a digit for each image axis.
struct StridedView {
  struct Digit {
    int64_t extent;
    int64_t stride;
  };
  using Axis = llvm::SmallVector<Digit, 2>;

  // A stored value as it lies.
  static StridedView Dense(DimSpan shape);
  // Goes on through a view of a value of shape `from`. False if no strides describe the result.
  bool Apply(const Primitive& view, DimSpan from);
  // The right operand of a dot is read in vectors, so its matrices must be evenly spaced.
  bool SuitsDot(unsigned operand) const;

  mlir::Value source;  // if it is of IR
  int64_t offset = 0;
  std::vector<Axis> axes;
};

using IsStored = llvm::function_ref<bool(mlir::Value)>;

// Looks through the views that make `value`, back to one that `is_stored`. Empty if something else
// is in the way, or if no strides describe them.
std::optional<StridedView> ResolveViews(mlir::Value value, IsStored is_stored);

// The same for an operand of a dot, if the kernel can read it so.
std::optional<StridedView> ResolveDotOperand(mlir::OpOperand& use, IsStored is_stored);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_STRIDED_VIEW_H_
