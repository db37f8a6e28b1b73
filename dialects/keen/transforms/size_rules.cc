#include "dialects/keen/transforms/size_rules.h"

#include <algorithm>

#include "dialects/keen/transforms/index_analysis.h"

namespace keen::ir {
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

}  // namespace

std::optional<Chunking> Chunking::Of(DimSpan operand_shape, DimSpan reduced_axes) {
  if (ElementCount(operand_shape) <= kMaxColumnLength) return std::nullopt;
  const RowLayout layout = RowLayout::Of(operand_shape, reduced_axes);
  const int64_t length = layout.row_length();
  const int64_t limit = layout.runs.back().is_reduced ? kMaxRowLength : kMaxColumnLength;
  if (length <= (layout.row_count() >= kManyResults ? kMaxLengthWithManyResults : limit))
    return std::nullopt;

  Chunking chunking;
  for (const RowLayout::Run& run : layout.runs) {
    if (run.is_reduced) chunking.axes.push_back(std::ssize(chunking.shape));
    chunking.shape.push_back(run.size);
  }
  chunking.chunks = ChooseChunkCount(chunking.size(), CeilDiv(length, limit / 4));
  return chunking;
}

bool IsNarrowDot(int64_t depth, int64_t columns) {
  constexpr int64_t kMaxColumns = 4;
  constexpr int64_t kMinDepthPerColumn = 32;
  return columns <= kMaxColumns && depth >= kMinDepthPerColumn * columns;
}

bool IsStreamedMatrix(int64_t depth, int64_t columns, bool is_narrow) {
  const int64_t min_side = is_narrow ? 256 : 512;
  return columns >= min_side / 2 && depth * columns >= min_side * min_side;
}

bool IsHugeProduct(DimSpan result_shape, int64_t depth) {
  constexpr int64_t kMinElements = int64_t{1} << 24;
  constexpr int64_t kMinSidePerDepth = 16;
  return ElementCount(result_shape.last(2)) >= kMinElements &&
         std::ranges::min(result_shape.last(2)) / kMinSidePerDepth >= depth;
}

// The greatest that divides the depth, of those that there is a use for.
int64_t DepthChunks(DimSpan result_shape, int64_t depth) {
  // What a block of the GPU back end computes of a result, as in its TileSchedule.
  constexpr int64_t kTileSide = 64;
  constexpr int64_t kTilesToFill = 256;
  constexpr int64_t kMinChunkDepth = 512;
  constexpr int64_t kMinChunks = 4;
  const size_t rows = result_shape.size() - 2;
  const int64_t tiles = ElementCount(result_shape.first(rows)) *
                        CeilDiv(result_shape[rows], kTileSide) *
                        CeilDiv(result_shape.back(), kTileSide);
  if (tiles == 0) return 1;
  int64_t chunks = std::min(kTilesToFill / tiles, depth / kMinChunkDepth);
  while (chunks > 1 && depth % chunks != 0) --chunks;
  return chunks < kMinChunks ? 1 : chunks;
}

}  // namespace keen::ir
