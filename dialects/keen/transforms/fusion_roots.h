// The first step of fusion: which values are worth storing. Every other primitive is computed
// inside the roots that read it.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_FUSION_ROOTS_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_FUSION_ROOTS_H_

#include <optional>
#include <vector>

#include "dialects/keen/ir/dialect.h"
#include "dialects/keen/transforms/index_analysis.h"
#include "dialects/keen/transforms/passes.h"
#include "mlir/IR/Block.h"

namespace keen::ir {

// How computing an element of a root reads a stored value. For a reduction, the element is one of
// its operand.
struct Read {
  enum Kind : uint8_t {
    kSameIndex,  // the element at the same row-major position
    kOwnRow,     // the element for its row in `layout`
    kAnyIndex,
  };

  mlir::Value source;  // a root or an argument
  Kind kind = kSameIndex;
  RowLayout layout;
};

struct Root {
  PrimitiveOp op;
  llvm::SmallVector<mlir::Operation*> ops;  // `op` and all that it computes, in no order
  llvm::SmallVector<Read> reads;
  int computing_ops = 0;
  // It is a kernel of its own: a dot for a library, or a gather of a little of what a scatter
  // updates. If that runs first, the scatter needs no copy.
  bool is_alone = false;
};

// In program order. No root computes many more than `max_ops` primitives.
std::vector<Root> FindRoots(mlir::Block& body, const FusePassOptions& options);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_FUSION_ROOTS_H_
