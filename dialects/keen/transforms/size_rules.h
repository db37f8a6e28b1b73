// The sizes that passes work out, and the choices that must follow the sizes. Every other size that
// a pass writes is a copy of one that it has read. Plans rely on that to serve many shapes, so a
// new rule belongs here, and its outcome in lib/compiler/symbolic/program_sizes.cc.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_SIZE_RULES_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_SIZE_RULES_H_

#include <optional>

#include "lib/support/tensor_type.h"

namespace keen::ir {

// How a long reduction is split. The chunks divide the first reduced axis, and may leave a
// remainder.
struct Chunking {
  // Nothing if the reduction is short enough as it is.
  static std::optional<Chunking> Of(DimSpan operand_shape, DimSpan reduced_axes);

  int64_t size() const { return shape[axes[0]]; }
  int64_t remainder() const { return size() % chunks; }
  int64_t covered() const { return size() - remainder(); }

  Dims shape;  // of the operand, with neighbouring axes of one kind merged
  Dims axes;
  int64_t chunks = 0;
};

// Whether most lanes of a tile would be idle, so that vectors should run along the depth instead.
bool IsNarrowDot(int64_t depth, int64_t columns);

// Whether a matrix that one row is multiplied by is so large that it should be read in packed
// panels. One that is stored narrow seldom changes, so packing it pays at smaller sizes.
bool IsStreamedMatrix(int64_t depth, int64_t columns, bool is_narrow);

// Whether a dot's result is so large, and so cheap, that it is better computed again than kept.
bool IsHugeProduct(DimSpan result_shape, int64_t depth);

// Into how many parts a GPU splits the depth of a dot with this result. 1 for none.
int64_t DepthChunks(DimSpan result_shape, int64_t depth);

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_SIZE_RULES_H_
