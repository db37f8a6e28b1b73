#include "lib/compiler/vector/sweeps.h"

#include "lib/compiler/vector/elementwise.h"
#include "lib/compiler/vector/transcendentals.h"

namespace keen::compiler {
namespace {

// The total once it has taken in the scan's operands.
Val ScanStep(const Node& scan, Scope& scope, Val total) {
  const Val x = scope.Evaluate(scan.operands.front());
  if (scan.opcode == Opcode::kScanLogSumExp) return formulas::LogAddExp(total, x);
  return formulas::ScanStep(scan.opcode, total, x, scope.Evaluate(scan.operands.back()));
}

Val ReductionStep(const Sweep& sweep, size_t i, Scope& scope, Val total) {
  const Node& reduction = sweep.kernel->nodes[sweep.reductions[i]];
  if (const Node* product = sweep.kernel->SummedProduct(reduction)) {
    const Val first = scope.Evaluate(product->operands[0]);
    return MultiplyAdd(first, scope.Evaluate(product->operands[1]), total);
  }
  // The total goes last: the test for NaN that max and min make is then off its chain.
  return sweep.Combine(i, scope.Evaluate(reduction.operands[0]), total);
}

}  // namespace

Vals Sweep::Identities(Simd& simd, int width) const {
  Vals identities;
  for (NodeId id : reductions) {
    const Node& node = kernel->nodes[id];
    identities.push_back(
        simd.Splat(simd.Constant(node.dtype, IdentityBits(node.opcode, node.dtype)), width));
  }
  return identities;
}

Vals Sweep::Step(Scope& scope, Vals totals, bool lanes_are_reduced) const {
  for (const auto [i, id, total] : llvm::enumerate(reductions, totals)) {
    if (const Node& node = kernel->nodes[id]; node.is_scan()) {
      const Val before = std::exchange(total, ScanStep(node, scope, total));
      scope.Define(id, node.is_exclusive ? before : total);
      continue;
    }
    const Val combined = ReductionStep(*this, i, scope, total);
    total = lanes_are_reduced && scope.lanes().is_partial()
                ? Select(total.simd->Mask(scope.lanes()), combined, total)
                : combined;
  }
  scope.EmitStores(stores);
  return totals;
}

Val Sweep::Combine(size_t i, Val a, Val b) const {
  const Node& node = kernel->nodes[reductions[i]];
  return EmitElementwise(CombinerOf(node.opcode), node.dtype, {a, b});
}

Sweeps::Sweeps(const Kernel& kernel) {
  const auto sweep_at = [&](size_t number) -> Sweep& {
    in_order.resize(std::max(in_order.size(), number + 1), {&kernel});
    return in_order[number];
  };
  for (const auto [id, node] : llvm::enumerate(kernel.nodes)) {
    if (node.is_scan()) sweep_at(node.sweep).reductions.push_back(id);
    if (!node.is_reduction()) continue;
    sweep_at(node.sweep - 1).reductions.push_back(id);
    sweep_at(node.sweep - 1).needed.push_back(node.operands[0]);
  }
  for (const Store& store : kernel.stores) {
    results.push_back(store.value);
    const LoopSet loops = kernel.LoopsOf(store.index) | kernel.nodes[store.value].loops;
    if ((loops & kernel.ReducedLoops()) == 0) {
      last_stores.push_back(&store);
    } else {
      sweep_at(kernel.nodes[store.value].sweep).stores.push_back(&store);
      sweep_at(kernel.nodes[store.value].sweep).needed.push_back(store.value);
    }
  }
}

}  // namespace keen::compiler
