// Elementwise loops, reductions, scans and scatters. At each point of the parallel loops, the
// kernel sweeps over the reduced loops once for each level of reductions that depend on others. If
// the vectorised loop is a reduced one, the lanes are combined after the sweep; if not, each has
// its own result.
#include "lib/codegen/cpu/elementwise.h"
#include "lib/codegen/cpu/emit.h"
#include "lib/codegen/cpu/scope.h"
#include "lib/codegen/cpu/shuffles.h"

namespace keen::codegen {
namespace {

struct Sweep {
  std::vector<NodeId> reductions;  // and scans
  std::vector<const Store*> stores;
  std::vector<NodeId> needed;  // the operands of the former and the values of the latter
};

// The total once it has taken in the scan's operands.
Val ScanStep(const Node& scan, Scope& scope, Val total) {
  const auto apply = [&](Opcode opcode, const Vals& operands) {
    return EmitElementwise(opcode, scan.dtype, operands);
  };
  const Val x = scope.Evaluate(scan.operands[0]);
  switch (scan.opcode) {
    case Opcode::kScanSum:
      return total + x;
    case Opcode::kScanProd:
      return total * x;
    case Opcode::kScanLinear:
      return total * x + scope.Evaluate(scan.operands[1]);
    default: {
      const Val gap = Select(Equal(x, total), x.Like(0), apply(Opcode::kAbs, {x - total}));
      return Greater(x, total) + apply(Opcode::kLog1p, {apply(Opcode::kExp, {-gap})});
    }
  }
}

class LoopEmitter {
 public:
  LoopEmitter(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule)
      : simd_(simd),
        kernel_(kernel),
        schedule_(schedule),
        lane_loop_(kernel.loops[schedule.lane_loop]),
        is_in_scratch_(schedule.kept_nodes.size()) {
    const auto sweep_at = [&](size_t number) -> Sweep& {
      sweeps_.resize(std::max(sweeps_.size(), number + 1));
      return sweeps_[number];
    };
    for (const auto [id, node] : llvm::enumerate(kernel.nodes)) {
      if (node.is_scan()) sweep_at(node.sweep).reductions.push_back(id);
      if (!node.is_reduction()) continue;
      sweep_at(node.sweep - 1).reductions.push_back(id);
      sweep_at(node.sweep - 1).needed.push_back(node.operands[0]);
    }
    for (const Store& store : kernel.stores) {
      results_.push_back(store.value);
      const LoopSet loops = kernel.LoopsOf(store.index) | kernel.nodes[store.value].loops;
      if ((loops & kernel.ReducedLoops()) == 0) {
        last_stores_.push_back(&store);
      } else {
        sweep_at(kernel.nodes[store.value].sweep).stores.push_back(&store);
        sweep_at(kernel.nodes[store.value].sweep).needed.push_back(store.value);
      }
    }
    for (int loop = 0; loop < kernel.loops.size(); ++loop) {
      if (kernel.loops[loop].is_reduced && loop != schedule.lane_loop)
        scalar_reduced_loops_.push_back(loop);
    }
  }

  void Emit() {
    Scope outer(simd_, kernel_);
    outer.HoistFor(results_);
    Vals sizes;
    for (int loop : schedule_.task_loops)
      sizes.push_back(BlockCount(simd_, kernel_.loops[loop].extent,
                                 loop == schedule_.lane_loop ? schedule_.block : 1));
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
      scope.HoistFor(results_);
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

  Vals Identities(const Sweep& sweep) const {
    Vals identities;
    for (NodeId id : sweep.reductions) {
      const Node& node = kernel_.nodes[id];
      identities.push_back(simd_.Splat(
          simd_.Constant(node.dtype, IdentityBits(node.opcode, node.dtype)), schedule_.width));
    }
    return identities;
  }

  void EmitPoint(Scope& scope) {
    for (const Sweep& sweep : sweeps_) {
      const Vals totals = EmitReducedLoops(scope, sweep, scalar_reduced_loops_, Identities(sweep));
      for (const auto [id, total] : llvm::zip(sweep.reductions, totals)) {
        const auto combine = [&, reduction = id](Val a, Val b) { return Combine(reduction, a, b); };
        scope.Define(id, lane_loop_.is_reduced ? ReduceLanes(total, combine) : total);
      }
    }
    scope.EmitStores(last_stores_);
  }

  Vals EmitReducedLoops(Scope& scope, const Sweep& sweep, llvm::ArrayRef<int> loops,
                        const Vals& totals) {
    scope.HoistFor(sweep.needed);
    if (loops.empty())
      return lane_loop_.is_reduced ? EmitRow(scope, sweep, totals) : EmitStep(scope, sweep, totals);
    if (loops.size() <= schedule_.unrolled_loops) {
      Vals carried = totals;
      for (int64_t step = 0; step < kernel_.loops[loops[0]].extent; ++step) {
        Scope inner = scope.At(loops[0], simd_.Integer(step));
        if (loops.size() == 1 || step == 0 || kernel_.IsSequential()) {
          carried = EmitReducedLoops(inner, sweep, loops.drop_front(), carried);
          continue;
        }
        // Each line of a window has totals of its own, so that none waits for another.
        const Vals line = EmitReducedLoops(inner, sweep, loops.drop_front(), Identities(sweep));
        for (const auto [id, total, part] : llvm::zip(sweep.reductions, carried, line))
          total = Combine(id, part, total);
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
          Vals updated = EmitStep(inner, sweep, carried);
          for (const auto [i, node] : llvm::enumerate(schedule_.kept_nodes)) {
            if (was_in_scratch[i] || !inner.Knows(node)) continue;
            simd_.Store(place(i), inner.Evaluate(node), whole);
            is_in_scratch_[i] = true;
          }
          return updated;
        });
  }

  Vals EmitStep(Scope& scope, const Sweep& sweep, Vals totals) {
    const Lanes lanes = scope.lanes();
    for (const auto [id, total] : llvm::zip(sweep.reductions, totals)) {
      if (const Node& node = kernel_.nodes[id]; node.is_scan()) {
        const Val before = std::exchange(total, ScanStep(node, scope, total));
        scope.Define(id, node.is_exclusive ? before : total);
        continue;
      }
      const Val combined = ReductionStep(id, scope, total);
      total = lane_loop_.is_reduced && lanes.is_partial()
                  ? Select(simd_.Mask(lanes), combined, total)
                  : combined;
    }
    scope.EmitStores(sweep.stores);
    return totals;
  }

  Val ReductionStep(NodeId reduction, Scope& scope, Val total) const {
    const NodeId operand = kernel_.nodes[reduction].operands[0];
    const Node& term = kernel_.nodes[operand];
    if (kernel_.nodes[reduction].Is(Opcode::kReduceSum) && term.Is(Opcode::kMul))
      return MultiplyAdd(scope.Evaluate(term.operands[0]), scope.Evaluate(term.operands[1]), total);
    // The total goes last: the test for NaN that max and min make is then off its chain.
    return Combine(reduction, scope.Evaluate(operand), total);
  }

  Val Combine(NodeId reduction, Val a, Val b) const {
    const Node& node = kernel_.nodes[reduction];
    return EmitElementwise(CombinerOf(node.opcode), node.dtype, {a, b});
  }

  Simd& simd_;
  const Kernel& kernel_;
  const LoopSchedule& schedule_;
  const Loop lane_loop_;
  std::vector<Sweep> sweeps_;
  std::vector<const Store*> last_stores_;  // those that the reduced loops do not move
  std::vector<NodeId> results_;
  std::vector<int> scalar_reduced_loops_;
  std::vector<bool> is_in_scratch_;  // for each kept node, as of the code emitted so far
};

}  // namespace

void EmitLoops(Simd& simd, const Kernel& kernel, const LoopSchedule& schedule) {
  LoopEmitter(simd, kernel, schedule).Emit();
}

}  // namespace keen::codegen
