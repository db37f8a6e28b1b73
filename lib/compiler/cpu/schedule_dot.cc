#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <tuple>

#include "lib/compiler/cpu/schedule.h"

namespace keen::compiler {
namespace {

// A panel, and a block of rows that is used for several panels, should each stay in L2.
int64_t PanelBytes(const CpuTarget& target) { return target.cache_bytes / 4; }
int64_t RowBlockBytes(const CpuTarget& target) { return target.cache_bytes * 3 / 8; }
// A transposed left operand takes a cache line for each step of the depth.
constexpr int64_t kMaxStridedDepth = 256;
constexpr int64_t kMaxDepth = 1024;
// With fewer rows in a block, packing its panel starts to show.
constexpr int64_t kMinBlockRows = 192;
constexpr int64_t kMaxBlockRows = 1024;
// A result that is no larger needs no prefetching.
constexpr int64_t kCachedElements = 32768;
constexpr int64_t kMaxUnrolledFmas = 256;
// Only after so few steps does the loop around an epilogue cost enough to be worth more code.
constexpr int64_t kMaxShallowDepth = 192;
constexpr int kMaxUnrolledEpilogue = 24;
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

// What the layout of the operands asks of a tile.
struct TileDemands {
  int64_t vectors = 0;  // any
  int64_t rows_divide = 0;
};

DotSchedule ChooseTile(int64_t rows, int64_t columns, DType dtype, const CpuTarget& target,
                       TileDemands demands) {
  DotSchedule best{.lanes = target.LanesOf(dtype)};
  const int64_t vectors = CeilDiv(columns, best.lanes);
  // One register holds an element of the left operand, and without FMA another the product.
  const int registers = target.vector_registers - (target.is_v3_or_later && IsFloat(dtype) ? 1 : 2);
  // A last, narrower panel doubles the code and unbalances the threads. With one usual width, the
  // same packed weights serve any number of rows.
  const auto cost = [&](const DotSchedule& choice) {
    return Cycles(rows, vectors, choice) * (vectors % choice.tile_vectors != 0 ? 1.03 : 1) *
           (choice.tile_vectors == target.vector_registers / 8 ? 0.95 : 1) *
           (demands.vectors != 0 && choice.tile_vectors != demands.vectors ? 1000 : 1);
  };
  DotSchedule tile = best;
  for (tile.tile_vectors = 1; tile.tile_vectors <= std::min<int64_t>(vectors, 6);
       ++tile.tile_vectors) {
    // More rows than L1 has ways would evict each other when their stride is a power of two.
    const int64_t max_rows = std::min<int64_t>({rows, 8, registers / tile.tile_vectors - 1});
    for (tile.tile_rows = 1; tile.tile_rows <= max_rows; ++tile.tile_rows) {
      if (demands.rows_divide % tile.tile_rows == 0 && cost(tile) < cost(best)) best = tile;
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

// What the choices below depend on. Of a generic kernel, the extents may be parameters.
struct Matmul {
  explicit Matmul(const Kernel& kernel)
      : loops(kernel.dot_loops()),
        dot(kernel.nodes[kernel.FindDot()]),
        lhs(kernel.nodes[dot.operands[0]]),
        rhs(kernel.nodes[dot.operands[1]]),
        rows(kernel.loops[loops.rows].extent),
        columns(kernel.loops[loops.columns].extent),
        runs(kernel.loops[loops.runs].extent),
        steps(kernel.loops[loops.steps].extent) {}

  int64_t depth() const { return runs * steps; }
  int64_t element_bytes() const { return static_cast<int64_t>(ByteWidth(dot.dtype)); }
  int64_t rhs_bytes() const {
    return depth() * columns * static_cast<int64_t>(ByteWidth(rhs.dtype));
  }
  int64_t rhs_column_stride() const { return rhs.index.strides[loops.columns]; }
  int64_t rhs_depth_stride() const { return rhs.index.strides[loops.steps]; }
  // Whether the right operand lies as packing would lay it.
  bool IsOnePanel(int64_t width) const {
    return rhs_column_stride() == 1 && rhs_depth_stride() == width && columns == width;
  }

  // As the heads of attention are, when they are joined.
  bool HasShortRuns() const {
    const int64_t bytes = steps * element_bytes();
    return runs > 1 && bytes >= kCacheLine && bytes <= 8 * kCacheLine &&
           lhs.index.strides[loops.steps] == 1 && lhs.index.strides[loops.rows] >= steps &&
           rows * depth() > kCachedElements;
  }

  const DotLoops loops;
  const Node& dot;
  const Node& lhs;
  const Node& rhs;
  const int64_t rows, columns, runs, steps;
};

// For extents that are parameters, a tile that suits most values, so that few codes serve all.
DotSchedule ChooseGenericTile(const Matmul& matmul, const Matmul& generic, const CpuTarget& target,
                              const Slicing& slicing) {
  constexpr int64_t kDivisibleByAll = 840;
  const int64_t lanes = target.LanesOf(matmul.dot.dtype);
  const int64_t typical_columns =
      matmul.columns <= 2 * lanes ? RoundUp(matmul.columns, lanes) : 1024 * lanes;
  TileDemands demands{.rows_divide = slicing.loop == matmul.loops.rows ? slicing.step : 0};
  if (const int64_t vectors = matmul.columns / lanes; vectors <= target.vector_registers / 8 &&
                                                      matmul.IsOnePanel(vectors * lanes) &&
                                                      !IsParameter(generic.columns))
    demands.vectors = vectors;
  return ChooseTile(IsParameter(generic.rows) ? kDivisibleByAll : matmul.rows,
                    IsParameter(generic.columns) ? typical_columns : matmul.columns,
                    matmul.dot.dtype, target, demands);
}

// Whether the right operand is one matrix, and is worth a look-up of its panels.
bool MayBePrepacked(const Matmul& matmul) {
  constexpr int64_t kMinElements = 1024;
  const LoopSet batch_and_row_loops = LoopBit(matmul.loops.columns) - 1;
  return matmul.columns * matmul.depth() >= kMinElements && matmul.rhs.index.terms.empty() &&
         (matmul.rhs.loops & batch_and_row_loops) == 0;
}

// For a few rows by large weights, which take as long as reading the weights does. The panels have
// the usual width, so that the same packed weights serve many rows too.
std::optional<DotSchedule> ChooseStreamingTile(const Matmul& matmul, const Matmul& generic,
                                               const CpuTarget& target, int threads) {
  constexpr int kMaxPanels = 4;
  constexpr int64_t kMinBytes = 65536;
  // What one stream loses against many, as a share of its time.
  constexpr double kLossOfOneStream = 0.4;
  const int lanes = target.LanesOf(matmul.dot.dtype);
  const int panel_vectors = target.vector_registers / 8;
  const int64_t panels = CeilDiv(matmul.columns, int64_t{panel_vectors} * lanes);
  const int64_t most = std::min<int64_t>(
      {kMaxPanels, panels / 2, target.vector_registers * 3 / 4 / panel_vectors / matmul.rows});
  if (most < 2 || IsParameter(generic.rows) || matmul.rhs_bytes() < kMinBytes ||
      !MayBePrepacked(matmul))
    return std::nullopt;
  const auto time = [&](int64_t count) {
    return CeilDiv(CeilDiv(panels, count), threads) * (count + kLossOfOneStream);
  };
  int64_t best = most;
  for (int64_t count = most - 1; count > 1 && !IsParameter(generic.columns); --count) {
    if (time(count) < time(best)) best = count;
  }
  return DotSchedule{.lanes = lanes,
                     .tile_rows = static_cast<int>(matmul.rows),
                     .tile_vectors = static_cast<int>(best) * panel_vectors,
                     .tile_panels = static_cast<int>(best)};
}

// The blocks order the sums, so they follow from the real sizes, and not from the tile.
void ChooseDepthBlocks(const Matmul& matmul, const Matmul& generic, const CpuTarget& target,
                       DotSchedule& tiling) {
  const int64_t depth = matmul.depth();
  const int64_t panel_width =
      std::min<int64_t>(CeilDiv(matmul.columns, tiling.lanes), target.vector_registers / 8) *
      tiling.lanes;
  const int64_t max_depth =
      std::abs(matmul.lhs.index.strides[matmul.loops.steps]) >= 16
          ? kMaxStridedDepth
          : std::min(kMaxDepth, PanelBytes(target) / (panel_width * matmul.element_bytes()));
  // A block is a part of the one run, or whole runs. For those it may be a little longer.
  const int64_t max_runs = std::max<int64_t>(1, (max_depth + max_depth / 4) / matmul.steps);
  tiling.block_depth = matmul.runs == 1
                           ? CeilDiv(depth, CeilDiv(depth, max_depth))
                           : CeilDiv(matmul.runs, CeilDiv(matmul.runs, max_runs)) * matmul.steps;
  tiling.splits_depth = tiling.block_depth < depth;
  tiling.unrolls_depth =
      matmul.runs > 1 && depth * tiling.tile_rows * tiling.tile_vectors <= kMaxUnrolledFmas &&
      !tiling.splits_depth && !IsParameter(generic.runs) && !IsParameter(generic.steps);
}

// Nothing for a right operand that is in panels as it lies.
std::optional<PackedOperand> PackingOf(const Kernel& kernel, const Matmul& matmul,
                                       const Matmul& generic, const DotSchedule& tiling) {
  const Node& rhs = matmul.rhs;
  const int64_t width = tiling.panel_width();
  if (matmul.IsOnePanel(width) || !MayBePrepacked(matmul)) return std::nullopt;
  return PackedOperand{
      .argument = rhs.argument,
      .is_only_use = std::ranges::count(kernel.nodes, rhs.argument, &Node::argument) == 1 &&
                     &rhs != &matmul.lhs,
      .element_bytes = static_cast<int64_t>(ByteWidth(rhs.dtype)),
      .offset = rhs.index.offset,
      .depth = matmul.depth(),
      .depth_stride = matmul.rhs_depth_stride(),
      .columns = matmul.columns,
      .column_stride = matmul.rhs_column_stride(),
      .panel_width = width,
      .last_panel_width = IsParameter(generic.columns)
                              ? width
                              : RoundUp((matmul.columns - 1) % width + 1, tiling.lanes)};
}

void ChoosePacking(const Kernel& kernel, const Matmul& generic, const Slicing& slicing,
                   DotSchedule& tiling) {
  constexpr int64_t kMinRowsToWiden = 32;
  const Matmul matmul(kernel);
  const bool is_transposed = matmul.rhs_column_stride() != 1;
  const bool has_many_tiles =
      CeilDiv(matmul.rows, tiling.tile_rows) > 2 || IsParameter(generic.rows);
  tiling.widens_panel = matmul.rhs.dtype != matmul.dot.dtype &&
                        !kernel.MultipliesWords(matmul.dot) && matmul.rows >= kMinRowsToWiden;
  tiling.packs_panel = is_transposed || tiling.widens_panel ||
                       (has_many_tiles && !matmul.IsOnePanel(tiling.panel_width())) ||
                       IsParameter(generic.columns);
  const int64_t shortest_block = (matmul.depth() - 1) % tiling.block_depth + 1;
  tiling.packs_by_squares = is_transposed && matmul.rhs_depth_stride() == 1 &&
                            shortest_block >= tiling.lanes && tiling.lanes <= 16 &&
                            slicing.limited_loop != matmul.loops.steps;
  if (!tiling.widens_panel && slicing.limited_loop < 0)
    tiling.packed_operand = PackingOf(kernel, matmul, generic, tiling);
}

// Each block of rows makes `tasks_per_block` tasks.
int64_t ChooseBlockRows(const Matmul& matmul, const DotSchedule& tiling, int64_t tasks_per_block,
                        const CpuTarget& target, int threads) {
  const int64_t tiles = CeilDiv(matmul.rows, tiling.tile_rows);
  const int64_t cached_rows = RowBlockBytes(target) / (matmul.depth() * matmul.element_bytes());
  const int64_t max_rows =
      cached_rows >= kMinBlockRows ? std::min(cached_rows, kMaxBlockRows) : kMaxBlockRows;
  int64_t least = CeilDiv(matmul.rows, max_rows);
  // A thread that keeps to its rows finds them in its own cache, where the kernel before left them.
  if (matmul.lhs.index.strides[matmul.loops.steps] == 1 &&
      matmul.rows * (matmul.depth() + matmul.columns) > matmul.depth() * matmul.columns)
    least = std::min(tiles, RoundUp(least, threads));
  const int64_t blocks =
      BalanceRowBlocks(tiles, least, tasks_per_block, threads, tiling.packs_panel ? 1.5 : 0.1);
  return CeilDiv(tiles, blocks) * tiling.tile_rows;
}

// Scratch holds the sums of one tile, or of the whole block if they must outlast a depth block, and
// then the panel. Returns its size in bytes.
int64_t LayOutScratch(const Matmul& matmul, DotSchedule& tiling) {
  const auto bytes_of_rows = [&](int64_t rows) {
    return RoundUp(rows * tiling.tile_width() * matmul.element_bytes(), kCacheLine);
  };
  tiling.panel_offset_bytes =
      tiling.sums_offset_bytes() +
      bytes_of_rows(tiling.splits_depth ? tiling.block_rows : tiling.tile_rows);
  return tiling.panel_offset_bytes + (tiling.packs_panel ? bytes_of_rows(tiling.block_depth) : 0);
}

}  // namespace

Schedule ScheduleDot(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                     int threads, const Slicing& slicing) {
  const Matmul matmul(kernel);
  const Matmul generic_matmul(generic.kernel());
  const bool is_generic = !generic.parameters.empty();
  const int64_t rows = matmul.rows;
  int64_t batches = 1;
  for (int loop = 0; loop < matmul.loops.rows; ++loop) batches *= kernel.loops[loop].extent;

  DotSchedule tiling = ChooseGenericTile(matmul, generic_matmul, target, slicing);
  if (slicing.loop < 0 && slicing.limited_loop < 0)
    tiling = ChooseStreamingTile(matmul, generic_matmul, target, threads).value_or(tiling);
  ChooseDepthBlocks(matmul, generic_matmul, target, tiling);
  ChoosePacking(kernel, generic_matmul, slicing, tiling);
  const bool slices_rows = slicing.loop == matmul.loops.rows;
  // A tile that moved up would read rows of another slab.
  tiling.clamps_rows =
      IsParameter(generic_matmul.rows) || (slices_rows && rows % tiling.tile_rows != 0);
  // Weights that fit in L2 are still pushed out by those of the other layers. For few rows,
  // asking pays only if they are far larger.
  tiling.prefetches_next_panel =
      (tiling.packed_operand || (!tiling.packs_panel && matmul.IsOnePanel(tiling.panel_width()))) &&
      !tiling.unrolls_depth && !slices_rows &&
      (rows > 2 * int64_t{tiling.tile_rows} || matmul.rhs_bytes() > 4 * target.cache_bytes) &&
      (is_generic || matmul.rhs_bytes() * batches > PanelBytes(target));
  // The hardware keeps up with several streams, unless converting the values slows their loads.
  if (tiling.tile_panels > 1) tiling.prefetches_next_panel = matmul.rhs.dtype != matmul.dot.dtype;
  tiling.prefetches_next_rows =
      (!is_generic && matmul.HasShortRuns()) ||
      (matmul.runs == 1 && matmul.lhs.index.strides[matmul.loops.rows] == 1 &&
       rows * matmul.depth() * matmul.element_bytes() > 2 * target.cache_bytes);
  tiling.prefetches_for_epilogue = !tiling.splits_depth &&
                                   (slicing.loop < 0 || slicing.limited_loop >= 0) &&
                                   (is_generic || rows * matmul.columns > kCachedElements);

  tiling.unrolls_epilogue = !IsParameter(generic_matmul.rows) &&
                            matmul.depth() <= kMaxShallowDepth && !tiling.splits_depth &&
                            BodyCost(kernel) <= kMaxUnrolledEpilogue &&
                            batches * rows * matmul.columns > kCachedElements / 2;
  if (!is_generic && !tiling.unrolls_epilogue)
    tiling.epilogue_vectors = std::gcd(InterleavedVectors(kernel, target), tiling.tile_vectors);

  Schedule schedule{.interleaves = tiling.epilogue_vectors > 1};
  const int64_t vectors = CeilDiv(matmul.columns, tiling.lanes);
  const double epilogue_cycles = 1.0 * BodyCost(kernel) * rows * vectors;
  schedule.nanoseconds = kNanosecondsPerCycle * batches *
                         (Cycles(rows, vectors, tiling) * matmul.depth() + epilogue_cycles);
  const int64_t tasks_per_block = batches * CeilDiv(matmul.columns, tiling.tile_width());
  const int sharers = slicing.loop < 0 ? UsefulThreads(schedule.nanoseconds, threads) : 1;
  tiling.block_rows = slices_rows
                          ? slicing.step
                          : ChooseBlockRows(matmul, tiling, tasks_per_block, target, sharers);
  schedule.tasks = tasks_per_block * CeilDiv(rows, tiling.block_rows);
  schedule.scratch_bytes = LayOutScratch(matmul, tiling);
  if (is_generic) {
    for (int64_t* size : {&tiling.block_rows, &tiling.block_depth, &tiling.panel_offset_bytes})
      *size = generic.AddParameter(*size);
  }
  schedule.tiling = tiling;
  return schedule;
}

}  // namespace keen::compiler
