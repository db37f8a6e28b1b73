// The rows of a reduction or a broadcast: what fusion decides by, and what loops are built from.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_INDEX_ANALYSIS_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_INDEX_ANALYSIS_H_

#include "lib/support/tensor_type.h"
#include "llvm/ADT/SmallVector.h"

namespace keen::ir {

// How the elements of a tensor divide into rows, a row being those that one result of a reduction
// gathers, or that one operand element of a broadcast feeds. Axes of size 1 are dropped and
// neighbours of one kind merged, so layouts are equal exactly if their rows are.
struct RowLayout {
  struct Run {
    int64_t size;
    bool is_reduced;
    friend bool operator==(const Run&, const Run&) = default;
  };

  static RowLayout Of(DimSpan shape, DimSpan reduced_axes);
  static RowLayout OfBroadcast(DimSpan from, DimSpan to);

  int64_t row_count() const { return Product(false); }
  int64_t row_length() const { return Product(true); }
  friend bool operator==(const RowLayout&, const RowLayout&) = default;

  llvm::SmallVector<Run, 3> runs;

 private:
  int64_t Product(bool is_reduced) const;
};

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_INDEX_ANALYSIS_H_
