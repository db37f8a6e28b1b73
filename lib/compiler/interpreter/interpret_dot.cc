#include <cstring>

#include "lib/compiler/interpreter/box_program.h"
#include "lib/compiler/interpreter/kernel_interpreter.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

constexpr int64_t kBlockRows = int64_t{16} * kTileRows;
constexpr int64_t kBlockColumns = 64;
constexpr int64_t kEpilogueRows = 16;

BoxShape Along(int loop, int64_t extent) {
  BoxShape shape;
  shape.loops.back() = loop;
  shape.extents.back() = extent;
  return shape;
}

// A task multiplies a block of rows by a block of columns, and then runs the epilogue on the sums.
class DotInterpreter : public KernelInterpreter {
 public:
  DotInterpreter(const Kernel& kernel, int64_t block_depth, bool has_fma, const Slicing& slicing)
      : kernel_(kernel),
        loops_(kernel.dot_loops()),
        dot_(kernel.FindDot()),
        lhs_(kernel.nodes[kernel.nodes[dot_].operands[0]]),
        rhs_(kernel.nodes[kernel.nodes[dot_].operands[1]]),
        width_(static_cast<int64_t>(ByteWidth(lhs_.dtype))),
        block_rows_(slicing.loop == loops_.rows ? slicing.step : kBlockRows),
        block_depth_(block_depth),
        multiply_(kernel.MultipliesWords(kernel.nodes[dot_])
                      ? FindWordTileLoop(kernel.nodes[dot_].dtype)
                      : FindTileLoop(lhs_.dtype, has_fma)),
        widen_(rhs_.dtype == lhs_.dtype
                   ? nullptr
                   : FindMapLoop(Opcode::kConvert, rhs_.dtype, lhs_.dtype, has_fma)),
        rows_(kernel, Along(loops_.rows, block_rows_), {}, has_fma),
        runs_(kernel, Along(loops_.runs, CeilDiv(block_depth, Extent(loops_.steps))), {}, has_fma),
        epilogue_(kernel, EpilogueShape(), {dot_}, has_fma),
        row_starts_(rows_.OutputOffsets(lhs_.index)),
        rhs_start_(rows_.OutputOffsets(rhs_.index)),
        run_starts_(runs_.OutputOffsets(lhs_.index)) {
    epilogue_.AddStores(Sweeps(kernel).last_stores);
    scratch_bytes =
        epilogue_.LayOut(runs_.LayOut(rows_.LayOut(PanelOffset() + 2 * block_depth * kTileBytes)));

    int64_t batches = 1;
    for (int loop = 0; loop < loops_.rows; ++loop) batches *= Extent(loop);
    const int64_t column_blocks = batches * CeilDiv(Extent(loops_.columns), kBlockColumns);
    tasks = column_blocks * CeilDiv(Extent(loops_.rows), block_rows_);
    constexpr double kPerStepOfTile = 3;
    const double tiles = 1.0 * batches * CeilDiv(Extent(loops_.rows), kTileRows) *
                         CeilDiv(Extent(loops_.columns) * width_, kTileBytes);
    nanoseconds =
        tiles * kPerStepOfTile * depth() +
        epilogue_.nanoseconds() * column_blocks * CeilDiv(Extent(loops_.rows), kEpilogueRows);
  }

  void Run(void* const* table, int64_t begin, int64_t end, char* scratch) const override {
    Box box{table, scratch};
    box.start.resize(kernel_.loops.size());
    for (int64_t task = begin; task < end; ++task) {
      int64_t rest = task;
      for (int loop = loops_.columns; loop >= 0; --loop) {
        const int64_t step = loop == loops_.columns ? kBlockColumns
                             : loop == loops_.rows  ? block_rows_
                                                    : 1;
        const int64_t count = CeilDiv(Extent(loop), step);
        box.start[loop] = rest % count * step;
        rest /= count;
      }
      const int64_t first_row = box.start[loops_.rows];
      const int64_t rows = std::min(block_rows_, Extent(loops_.rows) - first_row);
      const int64_t columns =
          std::min(kBlockColumns, Extent(loops_.columns) - box.start[loops_.columns]);
      box.size = {1, 1, 1, rows};
      rows_.Run(box);
      for (int64_t done = 0; done < depth(); done += block_depth_)
        MultiplyBlock(rows, columns, done, box);
      for (int64_t row = 0; row < rows; row += kEpilogueRows) {
        box.start[loops_.rows] = first_row + row;
        box.size = {1, 1, std::min(kEpilogueRows, rows - row), columns};
        box.given = {scratch + row * columns * width_};
        epilogue_.Run(box);
      }
    }
  }

 private:
  int64_t Extent(int loop) const { return kernel_.loops[loop].extent; }
  int64_t depth() const { return Extent(loops_.runs) * Extent(loops_.steps); }
  // Scratch memory starts with a task's sums. A panel follows, and then one to be widened.
  int64_t PanelOffset() const { return block_rows_ * kBlockColumns * width_; }

  BoxShape EpilogueShape() const {
    BoxShape shape = Along(loops_.columns, std::min(kBlockColumns, Extent(loops_.columns)));
    shape.loops[kBoxRank - 2] = loops_.rows;
    shape.extents[kBoxRank - 2] = std::min(kEpilogueRows, Extent(loops_.rows));
    return shape;
  }

  // One block of the depth, from step `done` on. It is part of the one run, or whole runs.
  void MultiplyBlock(int64_t rows, int64_t columns, int64_t done, Box& box) const {
    const auto numbers = [&](const BoxProgram& program, BoxProgram::ArrayId array) {
      return reinterpret_cast<const int64_t*>(program.Read(box, array));
    };
    const int64_t length = std::min(block_depth_, depth() - done);
    const int64_t steps = std::min(length, Extent(loops_.steps));
    box.start[loops_.runs] = done / Extent(loops_.steps);
    box.start[loops_.steps] = done % Extent(loops_.steps);
    box.size = {1, 1, 1, length / steps};
    runs_.Run(box);
    box.start[loops_.runs] = box.start[loops_.steps] = 0;

    // A run's start is that of the first row, and the other rows lie as far from it in every run.
    const int64_t* const row_starts = numbers(rows_, row_starts_);
    const char* const lhs = static_cast<const char*>(box.table[lhs_.argument]);
    const int64_t depth_stride = rhs_.index.strides[loops_.steps];
    const int64_t column_stride = rhs_.index.strides[loops_.columns];
    const auto rhs_width = static_cast<int64_t>(ByteWidth(rhs_.dtype));
    const int64_t tile_columns = kTileBytes / width_;
    Tile tile{.lhs_runs = {numbers(runs_, run_starts_), static_cast<size_t>(length / steps)},
              .steps = steps,
              .lhs_step = lhs_.index.strides[loops_.steps],
              .row_stride = columns,
              .adds_to_sums = done > 0};
    for (int64_t column = 0; column < columns; column += tile_columns) {
      tile.columns = std::min(tile_columns, columns - column);
      tile.rhs =
          static_cast<const char*>(box.table[rhs_.argument]) +
          (*numbers(rows_, rhs_start_) + done * depth_stride + column * column_stride) * rhs_width;
      tile.rhs_step = depth_stride;
      if (widen_ != nullptr || column_stride != 1 || tile.columns < tile_columns ||
          rows > int64_t{2} * kTileRows) {
        char* const panel = box.scratch + PanelOffset();
        char* const copy = widen_ != nullptr ? panel + length * kTileBytes : panel;
        if (tile.columns < tile_columns) std::memset(copy, 0, length * kTileBytes);
        CopyBox({1, 1, length, tile.columns}, rhs_width,
                {tile.rhs, {0, 0, depth_stride, column_stride}}, {copy, {0, 0, tile_columns, 1}});
        if (widen_ != nullptr) widen_(length * tile_columns, copy, nullptr, nullptr, panel);
        tile.rhs = panel;
        tile.rhs_step = tile_columns;
      }
      for (int64_t top = 0; top < rows; top += kTileRows) {
        tile.rows = std::min<int64_t>(kTileRows, rows - top);
        for (int64_t row = 0; row < kTileRows; ++row)
          tile.lhs_rows[row] =
              lhs + (row_starts[std::min(top + row, rows - 1)] - row_starts[0]) * width_;
        tile.sums = box.scratch + (top * columns + column) * width_;
        multiply_(tile);
      }
    }
  }

  const Kernel& kernel_;
  const DotLoops loops_;
  const NodeId dot_;
  const Node& lhs_;
  const Node& rhs_;
  const int64_t width_;
  const int64_t block_rows_;
  const int64_t block_depth_;
  const TileLoop multiply_;
  const ElementLoop widen_;  // for a narrow right operand
  BoxProgram rows_;
  BoxProgram runs_;
  BoxProgram epilogue_;
  const BoxProgram::ArrayId row_starts_;
  const BoxProgram::ArrayId rhs_start_;
  const BoxProgram::ArrayId run_starts_;
};

}  // namespace

std::unique_ptr<KernelInterpreter> InterpretDot(const Kernel& kernel, int64_t block_depth,
                                                const CpuTarget& target, const Slicing& slicing) {
  return std::make_unique<DotInterpreter>(kernel, block_depth, target.is_v3_or_later, slicing);
}

}  // namespace keen::compiler
