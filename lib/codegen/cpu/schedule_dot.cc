#include <algorithm>
#include <cstdlib>
#include <limits>

#include "absl/types/span.h"
#include "lib/codegen/cpu/schedule.h"

namespace keen::codegen {
namespace {

// A panel, and a block of rows that is used for several panels, should each stay in a 1 MB L2.
constexpr int64_t kPanelBytes = int64_t{256} << 10;
constexpr int64_t kRowBlockBytes = int64_t{384} << 10;
// A transposed left operand takes a cache line for each step of the depth.
constexpr int64_t kMaxStridedDepth = 256;
constexpr int64_t kMaxDepth = 1024;
// With fewer rows in a block, packing its panel starts to show.
constexpr int64_t kMinBlockRows = 192;
constexpr int64_t kMaxBlockRows = 1024;
// A result that is no larger needs no prefetching.
constexpr int64_t kCachedElements = 32768;
constexpr int64_t kMaxUnrolledProducts = 256;
constexpr double kNanosecondsPerCycle = 0.28;

// For one step of the depth: two multiply-adds or two loads a cycle, with a latency of four, and a
// cache line from L2 every other cycle. Below those limits, loads still cost a little.
double TileCycles(int64_t rows, int64_t vectors) {
  const double loads = rows + vectors;
  return std::max({rows * vectors / 2.0, loads / 2, 4.0, 2.0 * vectors}) + rows / 8.0 +
         vectors / 2.0;
}

double Cycles(int64_t rows, int64_t vectors, const DotSchedule& tiling) {
  const int64_t rest = vectors % tiling.tile_vectors;
  const int64_t full_panels = vectors / tiling.tile_vectors;
  const double per_tile_row = full_panels * TileCycles(tiling.tile_rows, tiling.tile_vectors) +
                              (rest != 0 ? TileCycles(tiling.tile_rows, rest) : 0);
  return per_tile_row * CeilDiv(rows, tiling.tile_rows);
}

DotSchedule ChooseTile(int64_t rows, int64_t columns, DType dtype, const CpuTarget& target) {
  DotSchedule best{.lanes = target.LanesOf(dtype)};
  const int64_t vectors = CeilDiv(columns, best.lanes);
  // One register holds an element of the left operand, and without FMA another the product.
  const int registers = target.vector_registers - (target.is_v3_or_later && IsFloat(dtype) ? 1 : 2);
  DotSchedule tile = best;
  for (tile.tile_vectors = 1; tile.tile_vectors <= std::min<int64_t>(vectors, 6);
       ++tile.tile_vectors) {
    // More rows than L1 has ways would evict each other when their stride is a power of two.
    const int64_t max_rows = std::min<int64_t>({rows, 8, registers / tile.tile_vectors - 1});
    for (tile.tile_rows = 1; tile.tile_rows <= max_rows; ++tile.tile_rows) {
      // A last, narrower panel doubles the code and unbalances the threads.
      const auto cost = [&](const DotSchedule& choice) {
        return Cycles(rows, vectors, choice) * (vectors % choice.tile_vectors != 0 ? 1.03 : 1);
      };
      if (cost(tile) < cost(best)) best = tile;
    }
  }
  return best;
}

// The number of blocks of rows, at least `least`, with which the threads finish soonest.
int64_t BalanceRowBlocks(int64_t tiles, int64_t least, int64_t other_tasks, int threads,
                         double packing_in_tiles) {
  int64_t best = least;
  double best_time = std::numeric_limits<double>::infinity();
  for (int64_t blocks = least; blocks <= std::min<int64_t>(tiles, least + 2 * int64_t{threads});
       ++blocks) {
    const double time =
        CeilDiv(blocks * other_tasks, threads) * (CeilDiv(tiles, blocks) + packing_in_tiles);
    if (time < 0.98 * best_time) std::tie(best, best_time) = std::pair(blocks, time);
  }
  return best;
}

// For extents that are parameters, a tile that suits most values, so that few codes serve all.
DotSchedule ChooseGenericTile(const Kernel& kernel, const Kernel& generic, DType dtype,
                              const CpuTarget& target) {
  constexpr int64_t kDivisibleByAll = 840;
  const size_t row_loop = kernel.loops.size() - 4;
  const int64_t rows = kernel.loops[row_loop].extent;
  const int64_t columns = kernel.loops[row_loop + 1].extent;
  const int64_t lanes = target.LanesOf(dtype);
  const int64_t typical_columns = columns <= 2 * lanes ? RoundUp(columns, lanes) : 1024 * lanes;
  return ChooseTile(IsParameter(generic.loops[row_loop].extent) ? kDivisibleByAll : rows,
                    IsParameter(generic.loops[row_loop + 1].extent) ? typical_columns : columns,
                    dtype, target);
}

// Of a right operand that is one matrix, is not in panels as it lies, and is worth a look-up.
std::optional<PackedOperand> PackingOf(const Kernel& kernel, const Kernel& generic,
                                       const DotSchedule& tiling) {
  constexpr int64_t kMinElements = 1024;
  const NodeId id = kernel.nodes[kernel.FindDot()].operands[1];
  const Node& rhs = kernel.nodes[id];
  const int column_loop = static_cast<int>(kernel.loops.size()) - 3;
  const int64_t columns = kernel.loops[column_loop].extent;
  const int64_t depth = kernel.loops[column_loop + 1].extent * kernel.loops.back().extent;
  const int64_t width = tiling.panel_width();
  const bool is_in_panels =
      rhs.index.strides[column_loop] == 1 && rhs.index.strides.back() == width && columns == width;
  if (is_in_panels || columns * depth < kMinElements || !rhs.index.terms.empty() ||
      rhs.loops % LoopBit(column_loop) != 0)
    return std::nullopt;
  return PackedOperand{.argument = rhs.argument,
                       .element_bytes = static_cast<int64_t>(ByteWidth(rhs.dtype)),
                       .offset = rhs.index.offset,
                       .depth = depth,
                       .depth_stride = rhs.index.strides.back(),
                       .columns = columns,
                       .column_stride = rhs.index.strides[column_loop],
                       .panel_width = width,
                       .last_panel_width = IsParameter(generic.loops[column_loop].extent)
                                               ? width
                                               : RoundUp((columns - 1) % width + 1, tiling.lanes)};
}

}  // namespace

Schedule ScheduleDot(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                     int threads) {
  const Node& dot = kernel.nodes[kernel.FindDot()];
  const size_t row_loop = kernel.loops.size() - 4;
  const int64_t rows = kernel.loops[row_loop].extent;
  const int64_t columns = kernel.loops[row_loop + 1].extent;
  const int64_t runs = kernel.loops[row_loop + 2].extent;
  const int64_t steps = kernel.loops[row_loop + 3].extent;
  const int64_t depth = runs * steps;
  const Dims& lhs_strides = kernel.nodes[dot.operands[0]].index.strides;
  const Dims& rhs_strides = kernel.nodes[dot.operands[1]].index.strides;
  const auto element_bytes = static_cast<int64_t>(ByteWidth(dot.dtype));
  int64_t batches = 1;
  for (size_t loop = 0; loop < row_loop; ++loop) batches *= kernel.loops[loop].extent;

  DotSchedule tiling = ChooseGenericTile(kernel, generic.kernel, dot.dtype, target);
  const int64_t panel_row_bytes = tiling.panel_width() * element_bytes;
  const int64_t max_depth = std::abs(lhs_strides.back()) >= 16
                                ? kMaxStridedDepth
                                : std::min(kMaxDepth, kPanelBytes / panel_row_bytes);
  // A block is a part of the one run, or whole runs. For those it may be a little longer.
  const int64_t max_runs = std::max<int64_t>(1, (max_depth + max_depth / 4) / steps);
  tiling.block_depth = runs == 1 ? CeilDiv(depth, CeilDiv(depth, max_depth))
                                 : CeilDiv(runs, CeilDiv(runs, max_runs)) * steps;

  const int64_t tiles = CeilDiv(rows, tiling.tile_rows);
  const bool is_packed_already =
      rhs_strides.back() == tiling.panel_width() && columns == tiling.panel_width();
  const bool is_generic = !generic.parameters.empty();
  const bool is_transposed = rhs_strides[row_loop + 1] != 1;
  const bool has_many_tiles = tiles > 2 || IsParameter(generic.kernel.loops[row_loop].extent);
  tiling.packs_panel = is_transposed || (has_many_tiles && !is_packed_already) ||
                       IsParameter(generic.kernel.loops[row_loop + 1].extent);
  const int64_t shortest_block = (depth - 1) % tiling.block_depth + 1;
  tiling.packs_by_squares = is_transposed && rhs_strides.back() == 1 &&
                            shortest_block >= tiling.lanes && tiling.lanes <= 16;
  tiling.splits_depth = tiling.block_depth < depth;
  tiling.unrolls_depth = runs > 1 &&
                         depth * tiling.tile_rows * tiling.tile_vectors <= kMaxUnrolledProducts &&
                         !tiling.splits_depth &&
                         std::ranges::none_of(absl::MakeSpan(generic.kernel.loops).last(2),
                                              IsParameter, &Loop::extent);
  tiling.prefetches_for_epilogue =
      !tiling.splits_depth && (is_generic || rows * columns > kCachedElements);
  tiling.packed_operand = PackingOf(kernel, generic.kernel, tiling);

  Schedule schedule;
  const int64_t vectors = CeilDiv(columns, tiling.lanes);
  const double epilogue_cycles = 1.0 * BodyCost(kernel) * rows * vectors;
  schedule.nanoseconds =
      kNanosecondsPerCycle * batches * (Cycles(rows, vectors, tiling) * depth + epilogue_cycles);

  const int64_t panels = CeilDiv(columns, tiling.panel_width());
  const int64_t cached_rows = kRowBlockBytes / (depth * element_bytes);
  const int64_t max_rows =
      cached_rows >= kMinBlockRows ? std::min(cached_rows, kMaxBlockRows) : kMaxBlockRows;
  const int64_t blocks = BalanceRowBlocks(tiles, CeilDiv(rows, max_rows), batches * panels,
                                          UsefulThreads(schedule.nanoseconds, threads),
                                          tiling.packs_panel ? 1.5 : 0.1);
  tiling.block_rows = CeilDiv(tiles, blocks) * tiling.tile_rows;
  schedule.tasks = batches * panels * CeilDiv(rows, tiling.block_rows);

  // Scratch holds the sums of one tile, or of the whole block if they must outlast a depth block.
  tiling.panel_offset_bytes =
      RoundUp((tiling.splits_depth ? tiling.block_rows : tiling.tile_rows) * panel_row_bytes, 64);
  schedule.scratch_bytes =
      tiling.panel_offset_bytes +
      (tiling.packs_panel ? RoundUp(tiling.block_depth * panel_row_bytes, 64) : 0);
  if (is_generic) {
    for (int64_t* size : {&tiling.block_rows, &tiling.block_depth, &tiling.panel_offset_bytes})
      *size = generic.AddParameter(*size);
  }
  schedule.tiling = tiling;
  return schedule;
}

}  // namespace keen::codegen
