// Matmuls. The left operand is read where it lies, an element at a time; the right one in
// vectors, from a packed panel. A tile's sums usually go through scratch memory to the epilogue,
// which can then be a loop, however many registers the tile has.
#include <numeric>

#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/vector/elementwise.h"
#include "lib/compiler/vector/shuffles.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

constexpr int64_t kRowsAhead = 24;

// A task's part of the result.
struct Block {
  Val is_last;  // of the call's tasks
  Val first_row;
  Val end_row;
  Val first_column;
  int64_t columns;
  // Fewer, if their number is a parameter. The tile then computes some for nothing.
  Val real_columns;
};

// Where the tiles of a block read one panel of the right operand.
struct PanelRows {
  Pointer first;
  Val stride;
};
using Panels = std::vector<PanelRows>;

struct DepthRange {
  Val begin;
  Val length;
};

class DotEmitter {
 public:
  DotEmitter(Simd& simd, const Kernel& kernel, const DotSchedule& schedule)
      : simd_(simd),
        kernel_(kernel),
        schedule_(schedule),
        dot_(kernel.FindDot()),
        dtype_(kernel.nodes[dot_].dtype),
        lhs_(kernel.nodes[kernel.nodes[dot_].operands[0]]),
        rhs_id_(kernel.nodes[dot_].operands[1]),
        rhs_(kernel.nodes[rhs_id_]),
        loops_(kernel.dot_loops()),
        rows_(kernel.loops[loops_.rows].extent),
        columns_(kernel.loops[loops_.columns].extent),
        steps_(Size(kernel.loops[loops_.steps].extent)),
        depth_(Size(kernel.loops[loops_.runs].extent) * steps_),
        epilogue_(kernel) {}

  void Emit() {
    Scope outer(simd_, kernel_);
    outer.HoistFor(epilogue_.results);
    const int64_t width = schedule_.tile_width();
    Vals sizes;
    for (int loop = 0; loop < loops_.rows; ++loop)
      sizes.push_back(Size(kernel_.loops[loop].extent));
    sizes.insert(sizes.end(), {BlockCount(simd_, rows_, schedule_.block_rows),
                               BlockCount(simd_, columns_, width)});

    simd_.For(simd_.first_task(), simd_.end_task(), 1, [&](Val task) {
      const Vals counters = SplitTask(task, sizes);
      Scope scope = outer;
      for (int loop = 0; loop < loops_.rows; ++loop) scope = scope.At(loop, counters[loop]);
      scope.HoistFor(epilogue_.results);
      const Val first_row = counters[loops_.rows] * Size(schedule_.block_rows);
      const Val end_row = Lesser(first_row + Size(schedule_.block_rows), Size(rows_));
      const Val first_column = counters[loops_.columns] * Integer(width);
      const Val is_last = task + Integer(1) >= simd_.end_task();
      if (IsParameter(columns_)) {
        return EmitBlock(scope, {is_last, first_row, end_row, first_column, width,
                                 Lesser(Integer(width), Size(columns_) - first_column)});
      }
      const auto emit = [&](int64_t columns) {
        EmitBlock(scope, {is_last, first_row, end_row, first_column, columns});
      };
      const int64_t rest = columns_ % width;
      if (rest == 0 || columns_ < width) return emit(std::min(columns_, width));
      simd_.IfElse(
          first_column < Integer(columns_ - rest), [&] { emit(width); }, [&] { emit(rest); });
    });
  }

 private:
  Val Integer(int64_t number) const { return simd_.Integer(number); }
  Val Size(int64_t size) const { return simd_.Size(size); }
  Pointer Panel() const {
    return simd_.Scratch(Size(schedule_.panel_offset_bytes),
                         schedule_.widens_panel ? dtype_ : rhs_.dtype);
  }
  Val Widened(Val value) const {
    return value.dtype == dtype_ ? value : EmitElementwise(Opcode::kConvert, dtype_, {value});
  }
  Val ForPanel(Val value) const { return schedule_.widens_panel ? Widened(value) : value; }
  Lanes Whole() const { return {schedule_.lanes, schedule_.lanes}; }
  int64_t VectorsIn(const Block& block) const { return CeilDiv(block.columns, schedule_.lanes); }
  int64_t RowStride(const Block& block) const { return VectorsIn(block) * schedule_.lanes; }
  Lanes LanesOf(const Block& block, int64_t vector) const {
    if (block.real_columns)
      return {schedule_.lanes, schedule_.lanes,
              block.real_columns - Integer(vector * schedule_.lanes)};
    return {schedule_.lanes, static_cast<int>(std::min<int64_t>(
                                 schedule_.lanes, block.columns - vector * schedule_.lanes))};
  }

  void EmitBlock(const Scope& scope, const Block& block) {
    if (!schedule_.splits_depth) return EmitDepthRange(scope, block, {Integer(0), depth_});
    const Val length = Size(schedule_.block_depth);
    simd_.For(Integer(0), (depth_ + length - Integer(1)) / length, 1, [&](Val number) {
      const Val begin = number * length;
      EmitDepthRange(scope, block, {begin, Lesser(length, depth_ - begin)});
    });
  }

  Panels PreparePanels(const Scope& scope, const Block& block, DepthRange range) {
    const PanelRows own = schedule_.packs_panel
                              ? PanelRows{Panel(), Integer(RowStride(block))}
                              : PanelRows{scope.At(loops_.columns, block.first_column)
                                              .At(loops_.steps, range.begin)
                                              .AddressOf(rhs_.argument, rhs_.index),
                                          Size(rhs_.index.strides[loops_.steps])};
    const auto pack = [&] {
      if (schedule_.packs_panel) PackPanel(scope, block, range);
    };
    if (!schedule_.packed_operand) {
      pack();
      return {own};
    }
    const Val is_given = simd_.HasPackedOperand();
    simd_.IfElse(is_given, [] {}, pack);
    Panels panels;
    const int64_t width = schedule_.panel_width();
    for (int64_t column = 0; column < block.columns; column += width) {
      const Val stride = Integer(std::min(width, RowStride(block) - column));
      Val first_column = block.first_column + Integer(column);
      // A panel past the end repeats the tile's first.
      if (column > 0 && block.real_columns)
        first_column =
            Select(Integer(column) < block.real_columns, first_column, block.first_column);
      const Pointer given =
          simd_.PackedOperand(rhs_.dtype) + (first_column * depth_ + range.begin * stride);
      panels.push_back({simd_.Choose(is_given, given, own.first + column),
                        Select(is_given, stride, own.stride)});
    }
    return panels;
  }

  // From the end of a panel, its stream goes on in the next task's, or where the caller says.
  Val GapInStream(const Block& block, DepthRange range) const {
    const Val given = simd_.Load(simd_.Scratch(Integer(0), DType::kI64)) /
                      Integer(static_cast<int64_t>(ByteWidth(rhs_.dtype)));
    const Val to_next_tile = Select(block.is_last, given - block.first_column * depth_,
                                    depth_ * Integer(schedule_.tile_width()));
    return Select(range.begin + range.length < depth_, Integer(0),
                  to_next_tile - depth_ * Integer(schedule_.panel_width()));
  }

  // What the tile at `top` asks for at each step, of the panels that the next tiles will read.
  Panels PanelsAhead(const Panels& panels, const Block& block, DepthRange range, Val top) const {
    if (!schedule_.prefetches_next_panel) return {};
    // Nothing follows a panel in scratch memory.
    const auto if_given = [&](Val count) {
      return schedule_.packed_operand ? Select(simd_.HasPackedOperand(), count, Integer(0)) : count;
    };
    // The block's tiles share the asking, up to a cache line a step.
    const Val rows = block.end_row - block.first_row;
    const int64_t width = std::min(RowStride(block), schedule_.panel_width());
    const Val share = (Integer(width * schedule_.tile_rows - 1) + rows) / rows;
    const Val stride =
        if_given(Lesser(share, Integer(kCacheLine / static_cast<int64_t>(ByteWidth(rhs_.dtype)))));
    const Val tiles_before =
        (top - block.first_row + Integer(schedule_.tile_rows - 1)) / Integer(schedule_.tile_rows);
    const Val skipped = schedule_.streams() ? GapInStream(block, range) : Integer(0);
    Panels ahead;
    for (const PanelRows& panel : panels) {
      ahead.push_back({panel.first + (if_given(range.length * panel.stride + skipped) +
                                      range.length * tiles_before * stride),
                       stride});
    }
    return ahead;
  }

  // A last tile that moves up computes some rows again, which the epilogue skips.
  Val TopOfTile(Val row) const {
    if (schedule_.clamps_rows || rows_ % schedule_.tile_rows == 0) return row;
    return Lesser(row, Integer(rows_ - schedule_.tile_rows));
  }

  void EmitDepthRange(const Scope& scope, const Block& block, DepthRange range) {
    const Panels panels = PreparePanels(InOneRun(scope), block, range);
    const bool is_whole_depth = !schedule_.splits_depth;
    simd_.For(block.first_row, block.end_row, schedule_.tile_rows, [&](Val row) {
      const Val top = TopOfTile(row);
      Pointer tile = simd_.Scratch(Integer(schedule_.sums_offset_bytes()), dtype_);
      if (!is_whole_depth) tile = tile + (row - block.first_row) * Integer(RowStride(block));
      if (schedule_.prefetches_for_epilogue) PrefetchForEpilogue(scope, block, top);
      const Vals sums = MultiplyTile(scope, top, block, range, panels);
      if (schedule_.unrolls_epilogue) return EmitUnrolledEpilogue(scope, block, sums, top, row);
      for (const auto [i, sum] : llvm::enumerate(sums)) {
        const Pointer place = tile + static_cast<int64_t>(i) * schedule_.lanes;
        simd_.Store(place,
                    is_whole_depth
                        ? sum
                        : Select(range.begin > Integer(0), simd_.Load(place, Whole()) + sum, sum),
                    Whole());
      }
      const auto finish = [&] { EmitEpilogue(scope, block, tile, top, row); };
      if (is_whole_depth) return finish();
      simd_.IfElse(range.begin + range.length >= depth_, finish, [] {});
    });
  }

  // For the right operand, whose depth is one long run.
  Scope InOneRun(const Scope& scope) const { return scope.At(loops_.runs, Integer(0)); }

  // The left operand's index is the sum of where a row starts and where a run starts in it.
  Index PartOfLhs(bool of_run) const {
    Index part = lhs_.index;
    for (int loop = 0; loop < part.strides.size(); ++loop) {
      if (of_run ? loop != loops_.runs : loop >= loops_.runs) part.strides[loop] = 0;
    }
    if (of_run) part.offset = 0;
    part.terms.clear();
    for (const Index::Term& term : lhs_.index.terms) {
      const bool is_of_run = (kernel_.nodes[term.node].loops & kernel_.ReducedLoops()) != 0;
      if (is_of_run == of_run) part.terms.push_back(term);
    }
    return part;
  }

  std::vector<Pointer> RowStarts(const Scope& scope, Val top) const {
    const Index part = PartOfLhs(/*of_run=*/false);
    const bool is_even = !schedule_.clamps_rows && !kernel_.TermsVaryWith(part, loops_.rows);
    std::vector<Pointer> starts;
    for (int64_t row = 0; row < schedule_.tile_rows; ++row) {
      Val number = top + Integer(row);
      if (schedule_.clamps_rows) number = Lesser(number, Size(rows_) - Integer(1));
      starts.push_back(is_even && row > 0
                           ? starts[0] + Integer(row) * Size(part.strides[loops_.rows])
                           : scope.At(loops_.rows, number).AddressOf(lhs_.argument, part));
    }
    return starts;
  }

  // The `count` steps of a loop of the depth. Those of a shallow matmul cost less than a loop.
  Vals Repeat(int loop, Val count, Vals sums, Simd::LoopBody body) {
    if (!schedule_.unrolls_depth) return simd_.For(Integer(0), count, 1, sums, body);
    for (int64_t step = 0; step < kernel_.loops[loop].extent; ++step)
      sums = body(Integer(step), sums);
    return sums;
  }

  // The sums of the tile whose first row is `top`, row by row.
  Vals MultiplyTile(const Scope& scope, Val top, const Block& block, DepthRange range,
                    const Panels& panels) {
    // LLVM takes the epilogue's loops for the hotter ones, and would spill sums to keep its
    // constants.
    if (!schedule_.unrolls_depth) simd_.FreeVectorRegisters();
    const std::vector<Pointer> rows = RowStarts(scope, top);
    const Val lhs_stride = Size(lhs_.index.strides[loops_.steps]);
    const Panels ahead = PanelsAhead(panels, block, range, top);
    const auto multiply_run = [&](Val lhs_offset, Val first_step, Val steps, const Vals& initial) {
      std::vector<Pointer> starts;
      for (const PanelRows& panel : panels)
        starts.push_back(panel.first + first_step * panel.stride);
      return Repeat(loops_.steps, steps, initial, [&](Val step, const Vals& sums) {
        for (const auto& [first, stride] : ahead)
          simd_.Prefetch(first + (first_step + step) * stride, false);
        if (schedule_.prefetches_next_rows && kernel_.loops[loops_.runs].extent == 1)
          simd_.Prefetch(rows[0] + (lhs_offset + step * lhs_stride) + kRowsAhead, false);
        std::vector<Pointer> rhs_rows;
        for (const auto [start, panel] : llvm::zip(starts, panels))
          rhs_rows.push_back(start + step * panel.stride);
        return MultiplyStep(block, rows, lhs_offset + step * lhs_stride, rhs_rows, sums);
      });
    };
    const Vals zeros(schedule_.tile_rows * VectorsIn(block),
                     simd_.Splat(simd_.Constant(dtype_, 0), schedule_.lanes));
    if (kernel_.loops[loops_.runs].extent == 1)
      return multiply_run(range.begin * lhs_stride, Integer(0), range.length, zeros);
    return Repeat(loops_.runs, range.length / steps_, zeros, [&](Val run, const Vals& sums) {
      const Val offset = scope.At(loops_.runs, range.begin / steps_ + run)
                             .SharedOffset(PartOfLhs(/*of_run=*/true));
      if (schedule_.prefetches_next_rows) PrefetchNextRows(rows, offset);
      return multiply_run(offset, run * steps_, steps_, sums);
    });
  }

  void PrefetchNextRows(const std::vector<Pointer>& rows, Val run_offset) {
    const int64_t next = schedule_.tile_rows * lhs_.index.strides[loops_.rows];
    const auto line = kCacheLine / static_cast<int64_t>(ByteWidth(lhs_.dtype));
    for (const Pointer& row : rows) {
      for (int64_t step = 0; step < kernel_.loops[loops_.steps].extent; step += line)
        simd_.Prefetch(row + run_offset + (next + step), false);
    }
  }

  Vals MultiplyStep(const Block& block, const std::vector<Pointer>& rows, Val lhs_offset,
                    const std::vector<Pointer>& rhs_rows, Vals sums) {
    const int64_t vectors = VectorsIn(block);
    const int64_t panel_vectors = schedule_.tile_vectors / schedule_.tile_panels;
    const bool has_words = kernel_.MultipliesWords(kernel_.nodes[dot_]);
    const auto factor = [&](Val value) { return has_words ? value : Widened(value); };
    Vals left(rows.size());
    for (int64_t first = 0; first < vectors; first += panel_vectors) {
      Vals right;
      for (int64_t vector = first; vector < std::min(first + panel_vectors, vectors); ++vector) {
        right.push_back(
            factor(simd_.Load(rhs_rows[first / panel_vectors] + (vector - first) * schedule_.lanes,
                              schedule_.packs_panel ? Whole() : LanesOf(block, vector))));
      }
      for (const auto [row, start] : llvm::enumerate(rows)) {
        if (first == 0)
          left[row] = simd_.Splat(factor(simd_.Load(start + lhs_offset)), schedule_.lanes);
        for (const auto [vector, value] : llvm::enumerate(right)) {
          Val& sum = sums[row * vectors + first + vector];
          sum = has_words ? simd_.MultiplyAddWords(left[row], value, sum)
                          : MultiplyAdd(left[row], value, sum);
        }
      }
    }
    return sums;
  }

  void PackPanel(const Scope& scope, const Block& block, DepthRange range) {
    if (schedule_.packs_by_squares) return PackTransposedPanel(scope, block, range);
    simd_.For(Integer(0), range.length, 1, [&](Val step) {
      const Scope at_step = scope.At(loops_.steps, range.begin + step);
      for (int64_t vector = 0; vector < VectorsIn(block); ++vector) {
        const Val column = Integer(vector * schedule_.lanes);
        Scope inner =
            at_step.AtLanes(loops_.columns, block.first_column + column, LanesOf(block, vector));
        simd_.Store(Panel() + (step * Integer(RowStride(block)) + column),
                    ForPanel(inner.Evaluate(rhs_id_)), Whole());
      }
    });
  }

  // In squares. The last in the depth moves back to fit; columns past the end repeat the last.
  void PackTransposedPanel(const Scope& scope, const Block& block, DepthRange range) {
    const int side = schedule_.lanes;
    simd_.For(Integer(0), Integer(RowStride(block)), side, [&](Val column) {
      simd_.For(Integer(0), range.length, side, [&](Val unclamped_step) {
        const Val step = Lesser(unclamped_step, range.length - Integer(side));
        Vals square;
        for (int i = 0; i < side; ++i) {
          Val source = block.first_column + column + Integer(i);
          if (block.real_columns || block.columns % side != 0)
            source = Lesser(source, Size(columns_) - Integer(1));
          square.push_back(ForPanel(scope.At(loops_.columns, source)
                                        .AtLanes(loops_.steps, range.begin + step, Whole())
                                        .Evaluate(rhs_id_)));
        }
        const Pointer corner = Panel() + (step * Integer(RowStride(block)) + column);
        for (const auto [i, row] : llvm::enumerate(Transpose(square)))
          simd_.Store(corner + static_cast<int64_t>(i) * RowStride(block), row, Whole());
      });
    });
  }

  // The epilogue touches a few cache lines in each of several rows, which no hardware prefetcher
  // foresees. Asked for now, they arrive while the tile is multiplied.
  void PrefetchForEpilogue(const Scope& scope, const Block& block, Val top) {
    simd_.For(top, top + Integer(schedule_.tile_rows), 1, [&](Val row) {
      Scope inner = scope.At(loops_.rows, row).At(loops_.columns, block.first_column);
      const auto prefetch = [&](int argument, const Index& index, bool for_writing) {
        if (!index.terms.empty() || index.strides[loops_.rows] == 0 ||
            index.strides[loops_.columns] != 1)
          return;
        const Pointer first = inner.AddressOf(argument, index);
        for (int64_t column = 0; column < block.columns;
             column += kCacheLine / ByteWidth(first.dtype)) {
          simd_.Prefetch(first + column, for_writing);
        }
      };
      for (const Node& node : kernel_.nodes) {
        if (node.kind == Node::kLoad && (node.loops & kernel_.ReducedLoops()) == 0)
          prefetch(node.argument, node.index, false);
      }
      for (const Store& store : kernel_.stores) prefetch(store.argument, store.index, true);
    });
  }

  // `tile` has the sums from row `top` on.
  void EmitEpilogue(const Scope& scope, const Block& block, Pointer tile, Val top, Val first_row) {
    Val end_row = top + Integer(schedule_.tile_rows);
    if (schedule_.clamps_rows) end_row = Lesser(end_row, Size(rows_));
    simd_.For(first_row, end_row, 1, [&](Val row) {
      Scope in_row = scope.At(loops_.rows, row);
      in_row.HoistFor(epilogue_.results);
      const Pointer sums = tile + ((row - top) * Integer(RowStride(block)) - block.first_column);
      const int width = static_cast<int>(std::gcd(schedule_.epilogue_vectors, VectorsIn(block))) *
                        schedule_.lanes;
      const auto finish = [&](auto columns) {
        in_row.ForEachVector(loops_.columns, block.first_column, columns, width, {},
                             [&](Scope& inner, Val column, const Vals&) {
                               inner.Define(dot_, simd_.Load(sums + column, {width, width}));
                               inner.EmitStores(epilogue_.last_stores);
                               return Vals();
                             });
      };
      block.real_columns ? finish(block.real_columns) : finish(block.columns);
    });
  }

  void EmitUnrolledEpilogue(const Scope& scope, const Block& block, const Vals& sums, Val top,
                            Val first_row) {
    std::vector<Scope> vectors;
    for (int64_t vector = 0; vector < VectorsIn(block); ++vector) {
      const Val column = block.first_column + Integer(vector * schedule_.lanes);
      vectors.push_back(scope.AtLanes(loops_.columns, column, LanesOf(block, vector)));
      vectors.back().HoistFor(epilogue_.results);
    }
    const int64_t rest = rows_ % schedule_.tile_rows;
    for (int64_t row = 0; row < schedule_.tile_rows; ++row) {
      const auto finish = [&] {
        for (const auto [vector, outer] : llvm::enumerate(vectors)) {
          Scope inner = outer.At(loops_.rows, top + Integer(row));
          inner.Define(dot_, sums[row * vectors.size() + vector]);
          inner.EmitStores(epilogue_.last_stores);
        }
      };
      if (schedule_.clamps_rows && rest != 0 && row >= rest) {
        simd_.IfElse(top + Integer(row) < Size(rows_), finish, [] {});
      } else if (!schedule_.clamps_rows && rest != 0 && row < schedule_.tile_rows - rest) {
        simd_.IfElse(Equal(top, first_row), finish, [] {});
      } else {
        finish();
      }
    }
  }

  Simd& simd_;
  const Kernel& kernel_;
  const DotSchedule& schedule_;
  const NodeId dot_;
  const DType dtype_;
  const Node& lhs_;
  const NodeId rhs_id_;
  const Node& rhs_;
  const DotLoops loops_;
  const int64_t rows_, columns_;  // may be parameters
  const Val steps_, depth_;
  const Sweeps epilogue_;  // no sweep, and only stores
};

}  // namespace

void EmitDot(Simd& simd, const Kernel& kernel, const DotSchedule& schedule) {
  DotEmitter(simd, kernel, schedule).Emit();
}

}  // namespace keen::compiler
