// Matmuls, and convolutions as such. A block stages a slab of each operand in shared
// memory, and fetches the next into registers while it multiplies. The sums go through shared
// memory to the epilogue, which is then one loop with coalesced stores.
#include "lib/compiler/gpu/emit.h"
#include "lib/compiler/vector/elementwise.h"
#include "lib/compiler/vector/shuffles.h"
#include "lib/compiler/vector/sweeps.h"
#include "lib/exec/gpu_executable.h"

namespace keen::compiler {
namespace {

constexpr int kSide = TileSchedule::kSide;
// Without tensor cores, a thread has a square of this many rows and columns.
constexpr int kPatch = 4;
constexpr int kSumsLine = kSide + kPatch;

// A line is a row of the left operand or a column of the right one.
struct Operand {
  NodeId load;
  int line_loop;
  Val first_line;
  Pointer slab;
};

class TileEmitter {
 public:
  TileEmitter(GpuThread& thread, const Kernel& kernel, const TileSchedule& schedule)
      : thread_(thread),
        simd_(thread.simd()),
        kernel_(kernel),
        dot_(kernel.FindDot()),
        uses_tensor_cores_(schedule.uses_tensor_cores),
        dtype_(kernel.nodes[kernel.nodes[dot_].operands[0]].dtype),
        sum_dtype_(uses_tensor_cores_ ? DType::kF32 : dtype_),
        loops_(kernel.dot_loops()),
        slab_depth_(uses_tensor_cores_ ? 32 : 16),
        // The padding spreads a slab over the banks, and keeps vectors aligned.
        line_stride_(uses_tensor_cores_ ? slab_depth_ + 8 : 1),
        step_stride_(uses_tensor_cores_ ? 1 : kSide + kPatch),
        number_(simd_.Cast(thread.number(), DType::kI64)),
        depth_(Extent(loops_.runs) * Extent(loops_.steps)),
        scope_(simd_, kernel) {}

  void Emit() {
    Vals sizes;
    for (int loop = 0; loop <= loops_.columns; ++loop)
      sizes.push_back(
          BlockCount(simd_, kernel_.loops[loop].extent, loop < loops_.rows ? 1 : kSide));
    const Vals counters = SplitTask(thread_.block(), sizes);
    for (int loop = 0; loop < loops_.rows; ++loop) scope_ = scope_.At(loop, counters[loop]);

    // The slabs lie where the sums will.
    const Pointer shared = thread_.Shared(sum_dtype_, int64_t{kSide} * kSumsLine);
    Pointer slabs = shared;
    slabs.dtype = dtype_;
    const int64_t slab_size = std::max(kSide * line_stride_, slab_depth_ * step_stride_);
    for (const int side : {0, 1}) {
      const int line_loop = side == 0 ? loops_.rows : loops_.columns;
      operands_[side] = {kernel_.nodes[dot_].operands[side], line_loop,
                         counters[line_loop] * Integer(kSide), slabs + side * slab_size};
    }
    const Vals sums = MultiplyAll();
    uses_tensor_cores_ ? StoreFragments(sums, shared) : StorePatch(sums, shared);
    thread_.Barrier();
    EmitEpilogue(shared);
  }

 private:
  Val Integer(int64_t number) const { return simd_.Integer(number); }
  Val Extent(int loop) const { return simd_.Size(kernel_.loops[loop].extent); }
  Pointer At(const Operand& operand, Val line, Val step) const {
    return operand.slab + (line * Integer(line_stride_) + step * Integer(step_stride_));
  }

  // Calls `visit` with the line and the step of each element that this thread stages. Neighbours
  // take elements that are neighbours in memory.
  void ForEachStaged(llvm::function_ref<void(const Operand&, Val line, Val step)> visit) const {
    for (const Operand& operand : operands_) {
      const bool is_along_depth = kernel_.nodes[operand.load].index.strides.back() == 1;
      const Val run = Integer(is_along_depth ? slab_depth_ : kSide);
      for (int first = 0; first < kSide * slab_depth_; first += kThreadsPerBlock) {
        const Val slow = (number_ + Integer(first)) / run;
        const Val fast = number_ % run;
        is_along_depth ? visit(operand, slow, fast) : visit(operand, fast, slow);
      }
    }
  }

  // Lines past the end repeat the last, and are never stored. Steps past the end are zero.
  Vals Fetch(Val begin) const {
    Vals fetched;
    ForEachStaged([&](const Operand& operand, Val line, Val offset) {
      const Val step = Lesser(begin + offset, depth_ - Integer(1));
      const Scope at_line =
          scope_.At(operand.line_loop,
                    Lesser(operand.first_line + line, Extent(operand.line_loop) - Integer(1)));
      // The right operand's depth is one long run.
      const bool has_runs =
          operand.line_loop == loops_.rows && kernel_.loops[loops_.runs].extent != 1;
      const Vals parts = has_runs ? SplitTask(step, {Extent(loops_.runs), Extent(loops_.steps)})
                                  : Vals{Integer(0), step};
      const Val value =
          at_line.At(loops_.runs, parts[0]).At(loops_.steps, parts[1]).Evaluate(operand.load);
      fetched.push_back(Select(begin + offset < depth_, value, simd_.Constant(dtype_, 0)));
    });
    return fetched;
  }

  Vals MultiplyAll() {
    const Val zero = simd_.Constant(sum_dtype_, 0);
    Vals state = uses_tensor_cores_ ? Vals(size_t{kPatch} * kPatch, zero)
                                    : Vals(kPatch, simd_.Splat(zero, kPatch));
    const auto sum_count = std::ssize(state);
    llvm::append_range(state, Fetch(Integer(0)));
    state = simd_.For(Integer(0), depth_, slab_depth_, state, [&](Val begin, const Vals& carried) {
      auto fetched = carried.begin() + sum_count;
      ForEachStaged([&](const Operand& operand, Val line, Val step) {
        simd_.Store(At(operand, line, step), *fetched++);
      });
      thread_.Barrier();
      const Vals next = Fetch(begin + Integer(slab_depth_));
      Vals sums(carried.begin(), carried.begin() + sum_count);
      sums = uses_tensor_cores_ ? MultiplyFragments(sums) : MultiplyPatch(sums);
      thread_.Barrier();
      llvm::append_range(sums, next);
      return sums;
    });
    state.resize(sum_count);
    return state;
  }

  Val PatchRow() const { return number_ / Integer(kSide / kPatch) * Integer(kPatch); }
  Val PatchColumn() const { return number_ % Integer(kSide / kPatch) * Integer(kPatch); }

  // The sums are a vector for each row.
  Vals MultiplyPatch(Vals sums) const {
    for (int step = 0; step < slab_depth_; ++step) {
      const Val left = simd_.Load(At(operands_[0], PatchRow(), Integer(step)), {kPatch, kPatch});
      const Val right =
          simd_.Load(At(operands_[1], PatchColumn(), Integer(step)), {kPatch, kPatch});
      for (int row = 0; row < kPatch; ++row)
        sums[row] = MultiplyAdd(PickLanes(left, row, 0, kPatch), right, sums[row]);
    }
    return sums;
  }

  void StorePatch(const Vals& sums, Pointer tile) const {
    for (int row = 0; row < kPatch; ++row)
      simd_.Store(tile + ((PatchRow() + Integer(row)) * Integer(kSumsLine) + PatchColumn()),
                  sums[row], {kPatch, kPatch});
  }

  // The eight warps have 16 rows by 32 columns each. In a warp, a group of four threads has a line,
  // and the one eight further on; each of the four has a pair of steps, or of a result's columns.
  Val WarpRow() const { return number_ / Integer(kWarpSize) % Integer(4) * Integer(16); }
  Val WarpColumn() const { return number_ / Integer(int64_t{4} * kWarpSize) * Integer(32); }
  Val Group() const { return number_ % Integer(kWarpSize) / Integer(4); }
  Val Pair() const { return number_ % Integer(4) * Integer(2); }

  // The sums are four scalars for each eight columns.
  Vals MultiplyFragments(Vals sums) const {
    const auto load_pair = [&](const Operand& operand, Val first_line, int line, int step) {
      Pointer pair = At(operand, first_line + Group() + Integer(line), Pair() + Integer(step));
      pair.dtype = DType::kI32;
      return simd_.Load(pair);
    };
    for (int step = 0; step < slab_depth_; step += 16) {
      Vals left;
      for (int i = 0; i < 4; ++i)
        left.push_back(load_pair(operands_[0], WarpRow(), i % 2 * 8, step + i / 2 * 8));
      for (int64_t part = 0; part < 4; ++part) {
        const Vals right = {load_pair(operands_[1], WarpColumn(), 8 * part, step),
                            load_pair(operands_[1], WarpColumn(), 8 * part, step + 8)};
        const auto first = sums.begin() + 4 * part;
        llvm::copy(thread_.MultiplyOnTensorCores(dtype_, left, right, {first, first + 4}), first);
      }
    }
    return sums;
  }

  void StoreFragments(const Vals& sums, Pointer tile) const {
    const Pointer corner =
        tile + ((WarpRow() + Group()) * Integer(kSumsLine) + WarpColumn() + Pair());
    for (int64_t i = 0; i < std::ssize(sums); ++i)
      simd_.Store(corner + (i / 4 * 8 + i % 4 / 2 * 8 * kSumsLine + i % 2), sums[i]);
  }

  void EmitEpilogue(Pointer tile) {
    const Sweeps epilogue(kernel_);
    const Val place = number_ % Integer(kSide);
    const Val column = operands_[1].first_line + place;
    const Val rows = Lesser(Integer(kSide), Extent(loops_.rows) - operands_[0].first_line);
    const auto emit_column = [&] {
      Scope in_column = scope_.At(loops_.columns, column);
      in_column.HoistFor(epilogue.results);
      simd_.For(number_ / Integer(kSide), rows, kThreadsPerBlock / kSide, [&](Val row) {
        Scope inner = in_column.At(loops_.rows, operands_[0].first_line + row);
        const Val sum = simd_.Load(tile + (row * Integer(kSumsLine) + place));
        inner.Define(dot_, EmitElementwise(Opcode::kConvert, kernel_.nodes[dot_].dtype, {sum}));
        inner.EmitStores(epilogue.last_stores);
      });
    };
    simd_.IfElse(column < Extent(loops_.columns), emit_column, [] {});
  }

  GpuThread& thread_;
  Simd& simd_;
  const Kernel& kernel_;
  const NodeId dot_;
  const bool uses_tensor_cores_;
  const DType dtype_, sum_dtype_;
  const DotLoops loops_;
  const int slab_depth_, line_stride_, step_stride_;
  const Val number_, depth_;
  Scope scope_;
  std::array<Operand, 2> operands_{};
};

}  // namespace

void EmitTiles(GpuThread& thread, const Kernel& kernel, const TileSchedule& schedule) {
  TileEmitter(thread, kernel, schedule).Emit();
}

}  // namespace keen::compiler
