// Elementwise loops with transposed loads, which are read in squares and turned in registers.
#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/vector/shuffles.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

class SquareEmitter {
 public:
  SquareEmitter(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule)
      : simd_(simd),
        kernel_(kernel),
        schedule_(schedule),
        sweeps_(kernel),
        rows_(schedule.square_loop),
        columns_(schedule.lane_loop),
        side_(schedule.width) {}

  void Emit() {
    Scope outer(simd_, kernel_);
    outer.HoistFor(sweeps_.results);
    Vals sizes;
    for (const int loop : schedule_.task_loops)
      sizes.push_back(BlockCount(simd_, kernel_.loops[loop].extent, schedule_.BlockOf(loop)));
    simd_.For(simd_.first_task(), simd_.end_task(), 1, [&](Val task) {
      const Vals counters = SplitTask(task, sizes);
      Scope scope = outer;
      for (size_t i = 0; i + 2 < counters.size(); ++i)
        scope = scope.At(schedule_.task_loops[i], counters[i]);
      ForEachSquare(rows_, counters.back(), [&](Val top) {
        ForEachSquare(columns_, counters.end()[-2],
                      [&](Val left) { EmitAnySquare(scope, top, left); });
      });
    });
  }

 private:
  Val Extent(int loop) const { return simd_.Integer(kernel_.loops[loop].extent); }
  bool IsRagged(int loop) const { return is_at_edge_ && kernel_.loops[loop].extent % side_ != 0; }
  Lanes LanesFrom(int loop, Val first) const {
    return {side_, side_, IsRagged(loop) ? Extent(loop) - first : Val()};
  }

  void ForEachSquare(int loop, Val block, llvm::function_ref<void(Val)> body) {
    const Val size = simd_.Integer(schedule_.block);
    simd_.For(block * size, Lesser(block * size + size, Extent(loop)), side_, body);
  }

  // Columns past the end repeat the last.
  Vals LoadSquare(const Scope& scope, NodeId id, Val top, Val left) {
    Vals square;
    for (int i = 0; i < side_; ++i) {
      Val column = left + simd_.Integer(i);
      if (IsRagged(columns_)) column = Lesser(column, Extent(columns_) - simd_.Integer(1));
      Scope inner = scope.At(columns_, column).AtLanes(rows_, top, LanesFrom(rows_, top));
      const Node& load = kernel_.nodes[id];
      simd_.Prefetch(inner.AddressOf(load.argument, load.index) + schedule_.block, false);
      square.push_back(inner.Evaluate(id));
    }
    return Transpose(square);
  }

  // Without AVX-512 masks are slow, so whole squares have code of their own.
  void EmitAnySquare(const Scope& scope, Val top, Val left) {
    const auto emit = [&](bool is_at_edge) {
      is_at_edge_ = is_at_edge;
      EmitSquare(scope, top, left);
    };
    if (kernel_.loops[rows_].extent % side_ == 0 && kernel_.loops[columns_].extent % side_ == 0)
      return emit(false);
    const Val side = simd_.Integer(side_);
    simd_.IfElse((top + side > Extent(rows_)) | (left + side > Extent(columns_)),
                 [&] { emit(true); }, [&] { emit(false); });
  }

  void EmitSquare(const Scope& scope, Val top, Val left) {
    std::vector<std::pair<NodeId, Vals>> squares;
    for (NodeId id = 0; id < std::ssize(kernel_.nodes); ++id) {
      const Node& node = kernel_.nodes[id];
      if (node.kind == Node::kLoad && node.index.strides[rows_] == 1 &&
          node.index.strides[columns_] != 0)
        squares.emplace_back(id, LoadSquare(scope, id, top, left));
    }
    for (int i = 0; i < side_; ++i) {
      const Val row = top + simd_.Integer(i);
      const auto finish = [&] {
        Scope inner = scope.At(rows_, row).AtLanes(columns_, left, LanesFrom(columns_, left));
        for (const auto& [id, square] : squares) inner.Define(id, square[i]);
        inner.EmitStores(sweeps_.last_stores);
      };
      if (!IsRagged(rows_) || i < kernel_.loops[rows_].extent % side_) {
        finish();
      } else {
        simd_.IfElse(row < Extent(rows_), finish, [] {});
      }
    }
  }

  Simd& simd_;
  const Kernel& kernel_;
  const LoopSchedule& schedule_;
  const Sweeps sweeps_;  // no sweep, and only stores
  const int rows_;
  const int columns_;
  const int side_;
  bool is_at_edge_ = false;  // of the square that is being emitted
};

}  // namespace

void EmitSquares(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule) {
  SquareEmitter(simd, kernel, schedule).Emit();
}

}  // namespace keen::compiler
