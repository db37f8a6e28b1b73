// Elementwise loops, reductions, scans and scatters. If the vectorised loop is a reduced one, the
// lanes are combined after each sweep; if not, each has its own result.
#include "lib/compiler/cpu/emit.h"
#include "lib/compiler/vector/shuffles.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

class LoopEmitter {
 public:
  LoopEmitter(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule)
      : simd_(simd),
        kernel_(kernel),
        schedule_(schedule),
        lane_loop_(kernel.loops[schedule.lane_loop]),
        sweeps_(kernel),
        is_in_scratch_(schedule.kept_nodes.size()) {
    for (int loop = 0; loop < kernel.loops.size(); ++loop) {
      if (kernel.loops[loop].is_reduced && loop != schedule.lane_loop)
        scalar_reduced_loops_.push_back(loop);
    }
  }

  void Emit() {
    Scope outer(simd_, kernel_);
    outer.HoistFor(sweeps_.results);
    Vals sizes;
    for (int loop : schedule_.task_loops)
      sizes.push_back(BlockCount(simd_, kernel_.loops[loop].extent, schedule_.BlockOf(loop)));
    simd_.For(simd_.first_task(), simd_.end_task(), 1, [&](Val task) {
      Scope scope = outer;
      Val block;
      for (const auto [loop, counter] : llvm::zip(schedule_.task_loops, SplitTask(task, sizes))) {
        if (loop == schedule_.lane_loop) {
          block = counter;
        } else {
          scope = scope.At(loop, counter);
        }
      }
      scope.HoistFor(sweeps_.results);
      if (block) {
        EmitBlock(scope, block);
      } else {
        EmitPoint(scope);
      }
    });
  }

 private:
  void EmitBlock(const Scope& scope, Val block) {
    const auto emit_vectors = [&](Val begin, auto count) {
      scope.ForEachVector(schedule_.lane_loop, begin, count, schedule_.width, {},
                          [&](Scope& inner, Val, const Vals&) {
                            if (schedule_.prefetches) Prefetch(inner);
                            EmitPoint(inner);
                            return Vals();
                          });
    };
    if (lane_loop_.extent <= schedule_.block)
      return emit_vectors(simd_.Integer(0), lane_loop_.extent);
    const Val begin = block * simd_.Integer(schedule_.block);
    if (IsParameter(lane_loop_.extent))
      return emit_vectors(
          begin, Lesser(simd_.Integer(schedule_.block), simd_.Size(lane_loop_.extent) - begin));
    if (lane_loop_.extent % schedule_.block == 0) return emit_vectors(begin, schedule_.block);

    // The last block is shorter, but shares the code for its full vectors.
    const int rest = static_cast<int>(lane_loop_.extent % schedule_.width);
    const Val vectors_end = simd_.Integer(lane_loop_.extent - rest);
    const Val end = begin + simd_.Integer(schedule_.block);
    simd_.For(begin, Lesser(end, vectors_end), schedule_.width,
              [&](Val counter) { emit_vectors(counter, schedule_.width); });
    if (rest != 0) simd_.IfElse(end > vectors_end, [&] { emit_vectors(vectors_end, rest); }, [] {});
  }

  void EmitPoint(Scope& scope) {
    for (const Sweep& sweep : sweeps_.in_order) {
      const Vals totals = EmitReducedLoops(scope, sweep, scalar_reduced_loops_,
                                           sweep.Identities(simd_, schedule_.width));
      for (size_t i = 0; i < totals.size(); ++i) {
        const auto combine = [&](Val a, Val b) { return sweep.Combine(i, a, b); };
        scope.Define(sweep.reductions[i],
                     lane_loop_.is_reduced ? ReduceLanes(totals[i], combine) : totals[i]);
      }
    }
    scope.EmitStores(sweeps_.last_stores);
  }

  Vals EmitReducedLoops(Scope& scope, const Sweep& sweep, llvm::ArrayRef<int> loops,
                        const Vals& totals) {
    scope.HoistFor(sweep.needed);
    if (loops.empty())
      return lane_loop_.is_reduced ? EmitRow(scope, sweep, totals)
                                   : sweep.Step(scope, totals, false);
    if (loops.size() > 1 || !schedule_.sums_lines_apart)
      return EmitLoop(scope, sweep, loops, totals);
    Vals line = EmitLoop(scope, sweep, loops, sweep.Identities(simd_, schedule_.width));
    for (size_t i = 0; i < line.size(); ++i) line[i] = sweep.Combine(i, line[i], totals[i]);
    return line;
  }

  // The first of `loops`, with the others inside.
  Vals EmitLoop(const Scope& scope, const Sweep& sweep, llvm::ArrayRef<int> loops,
                const Vals& totals) {
    if (loops.size() <= schedule_.unrolled_loops) {
      Vals carried = totals;
      for (int64_t step = 0; step < kernel_.loops[loops[0]].extent; ++step) {
        Scope inner = scope.At(loops[0], simd_.Integer(step));
        carried = EmitReducedLoops(inner, sweep, loops.drop_front(), carried);
      }
      return carried;
    }
    const Val extent = simd_.Size(kernel_.loops[loops[0]].extent);
    return simd_.For(simd_.Integer(0), extent, 1, totals, [&](Val counter, const Vals& carried) {
      Scope inner = scope.At(loops[0], counter);
      return EmitReducedLoops(inner, sweep, loops.drop_front(), carried);
    });
  }

  Vals EmitRow(const Scope& scope, const Sweep& sweep, const Vals& totals) {
    const std::vector<bool> was_in_scratch = is_in_scratch_;
    const Lanes whole{schedule_.width, schedule_.width};
    return scope.ForEachVector(
        schedule_.lane_loop, simd_.Integer(0), lane_loop_.extent, schedule_.width, totals,
        [&](Scope& inner, Val counter, const Vals& carried) {
          const auto place = [&](size_t i) {
            return simd_.Scratch(simd_.Size(schedule_.kept_stride_bytes) * simd_.Integer(i),
                                 kernel_.nodes[schedule_.kept_nodes[i]].dtype) +
                   counter;
          };
          for (const auto [i, node] : llvm::enumerate(schedule_.kept_nodes)) {
            if (was_in_scratch[i]) inner.Define(node, simd_.Load(place(i), whole));
          }
          if (schedule_.prefetches && &sweep == &sweeps_.in_order[1]) Prefetch(inner);
          Vals updated = sweep.Step(inner, carried, true);
          for (const auto [i, node] : llvm::enumerate(schedule_.kept_nodes)) {
            if (was_in_scratch[i] || !inner.Knows(node)) continue;
            simd_.Store(place(i), inner.Evaluate(node), whole);
            is_in_scratch_[i] = true;
          }
          return updated;
        });
  }

  // A plain loop asks for what it comes to soon. The second sweep over a row finds that in the
  // cache and leaves the memory idle, so it asks for the next row, and for what a later sweep
  // writes.
  void Prefetch(Scope& scope) {
    constexpr int64_t kBytesAhead = 2048;
    const int row_loop = schedule_.task_loops.back();
    const auto prefetch = [&](int argument, const Index& index, bool for_writing) {
      if (!index.terms.empty() || index.strides[schedule_.lane_loop] != 1 ||
          index.strides[row_loop] == 0)
        return;
      Pointer first = scope.AddressOf(argument, index);
      if (!lane_loop_.is_reduced) {
        first = first + kBytesAhead / ByteWidth(first.dtype);
      } else if (!for_writing) {
        first = first + simd_.Size(index.strides[row_loop]);
      }
      for (int64_t lane = 0; lane < scope.lanes().active;
           lane += kCacheLine / ByteWidth(first.dtype))
        simd_.Prefetch(first + lane, for_writing);
    };
    for (const Node& node : kernel_.nodes) {
      if (node.kind == Node::kLoad) prefetch(node.argument, node.index, false);
    }
    for (const Store& store : kernel_.stores) prefetch(store.argument, store.index, true);
  }

  Simd& simd_;
  const Kernel& kernel_;
  const LoopSchedule& schedule_;
  const Loop lane_loop_;
  const Sweeps sweeps_;
  std::vector<int> scalar_reduced_loops_;
  std::vector<bool> is_in_scratch_;  // for each kept node, as of the code emitted so far
};

}  // namespace

void EmitLoops(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule) {
  LoopEmitter(simd, kernel, schedule).Emit();
}

}  // namespace keen::compiler
