#include <algorithm>
#include <cmath>

#include "dialects/keen/transforms/emitter.h"
#include "dialects/keen/transforms/index_analysis.h"
#include "dialects/keen/transforms/passes.h"

namespace keen::ir {

#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "dialects/keen/transforms/passes.h.inc"

namespace {

// The most elements that one result gathers in one step. Along the last axis a kernel adds in
// many lanes at once, so it can take more before either time or error matter.
constexpr int64_t kMaxColumnLength = 4096;
constexpr int64_t kMaxRowLength = 32768;
// With this many results, threads have enough to share, and splitting would only undo fusion.
constexpr int64_t kManyResults = 1024;
constexpr int64_t kMaxLengthWithManyResults = 65536;

// A number of chunks near `wanted` that divides `size`, or else `wanted`.
int64_t ChooseChunkCount(int64_t size, int64_t wanted) {
  if (size <= 4 * wanted) return size;
  constexpr int64_t kMaxTrials = 4096;
  for (int64_t count = wanted; count <= std::min(4 * wanted, wanted + kMaxTrials); ++count) {
    if (size % count == 0) return count;
  }
  return wanted;
}

mlir::Value SliceAxis(mlir::Value value, int64_t axis, int64_t start, int64_t size,
                      const Emitter& emit) {
  Primitive slice{Opcode::kSlice, TypeOf(value)};
  if (slice.type.shape[axis] == size) return value;
  slice.type.shape[axis] = size;
  slice.offsets.assign(slice.type.rank(), 0);
  slice.offsets[axis] = start;
  slice.strides.assign(slice.type.rank(), 1);
  return emit.Emit(slice, value);
}

mlir::Value Split(PrimitiveOp op, const Emitter& emit) {
  const Opcode opcode = op.getOpcode();
  if (keen::FamilyOf(opcode) != Family::kReduction) return nullptr;
  const Primitive reduction = Describe(op);
  const RowLayout layout = RowLayout::Of(TypeOf(op->getOperand(0)).shape, reduction.axes);
  const int64_t length = layout.row_length();
  if (length <= kMaxColumnLength || layout.row_count() == 0 || IsHalf(reduction.type.dtype))
    return nullptr;
  const int64_t limit = layout.runs.back().is_reduced ? kMaxRowLength : kMaxColumnLength;
  if (length <= (layout.row_count() >= kManyResults ? kMaxLengthWithManyResults : limit))
    return nullptr;

  Dims shape;
  Dims axes;
  for (const RowLayout::Run& run : layout.runs) {
    if (run.is_reduced) axes.push_back(shape.size());
    shape.push_back(run.size);
  }
  const mlir::Value whole = emit.Reshape(op->getOperand(0), shape);
  const int64_t axis = axes[0];
  const int64_t size = shape[axis];
  const int64_t chunks = ChooseChunkCount(size, CeilDiv(length, limit / 4));
  const int64_t covered = size - size % chunks;

  // The chunks are a new axis, just before the first reduced one.
  shape[axis] = size / chunks;
  shape.insert(shape.begin() + axis, chunks);
  Dims inner_axes = axes;
  for (int64_t& inner_axis : inner_axes) ++inner_axis;
  const mlir::Value chunked = emit.Reshape(SliceAxis(whole, axis, 0, covered, emit), shape);
  mlir::Value total = emit.Reduce(opcode, emit.Reduce(opcode, chunked, inner_axes), {axis});
  if (covered < size) {
    const mlir::Value rest =
        emit.Reduce(opcode, SliceAxis(whole, axis, covered, size - covered, emit), axes);
    total = emit.Emit({CombinerOf(opcode), TypeOf(total)}, {total, rest});
  }
  return emit.Reshape(total, reduction.type.shape);
}

struct SplitReductionsPass : impl::SplitReductionsPassBase<SplitReductionsPass> {
  void runOnOperation() override { RewritePrimitives(getOperation(), Split); }
};

}  // namespace
}  // namespace keen::ir
