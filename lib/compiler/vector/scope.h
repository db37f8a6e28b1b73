// A place in a kernel's code: the counters of the loops around it, and the nodes known there.
#ifndef KEEN_LIB_COMPILER_VECTOR_SCOPE_H_
#define KEEN_LIB_COMPILER_VECTOR_SCOPE_H_

#include <vector>

#include "lib/compiler/kernel/kernel.h"
#include "lib/compiler/kernel/ranges.h"
#include "lib/compiler/vector/simd.h"

namespace keen::compiler {

// Copy it on entering a loop or a branch, so that what is computed inside stays inside.
class Scope {
 public:
  Scope(Simd& simd, const Kernel& kernel);

  // A copy in which `loop` stands at `counter` plus `shift`. Indices add up their shifts first, so
  // that LLVM sees where two are equal.
  Scope At(int loop, Val counter, int64_t shift = 0) const;
  // A copy that leaves out the clamps and bounds tests which `ranges` shows to be idle. That must
  // outlive it.
  Scope Within(const Ranges& ranges) const;
  // A copy in which `loop` is vectorised, and its first lane stands at `counter`.
  Scope AtLanes(int loop, Val counter, Lanes lanes) const;

  Lanes lanes() const { return lanes_; }
  bool Knows(NodeId node) const { return static_cast<bool>(values_[node]); }
  void Define(NodeId node, Val value) { values_[node] = value; }

  // Every loop that the node varies with must have a counter, and every reduction it needs a value.
  Val Evaluate(NodeId node);
  // Evaluates whatever `nodes` need that can be known here. LLVM could not move loads out of
  // loops itself, since a result may share its memory with an input.
  void HoistFor(llvm::ArrayRef<NodeId> nodes);
  // All are evaluated before the first is stored, for the same reason.
  void EmitStores(llvm::ArrayRef<const Store*> stores);

  // Of the first lane's element, leaving out terms that differ between lanes.
  Val SharedOffset(const Index& index);
  Pointer AddressOf(int argument, const Index& index);

  // Runs `body` on vectors that cover `count` steps of `loop` from `begin`: full ones in a loop,
  // then the rest under a mask.
  using VectorBody = llvm::function_ref<Vals(Scope& inner, Val counter, const Vals& carried)>;
  Vals ForEachVector(int loop, Val begin, int64_t count, int width, const Vals& initial,
                     VectorBody body) const;
  // The same for a count that is known only when the kernel runs.
  Vals ForEachVector(int loop, Val begin, Val count, int width, const Vals& initial,
                     VectorBody body) const;

 private:
  bool VariesByLane(NodeId node) const {
    return lane_loop_ >= 0 && (kernel_->nodes[node].loops & LoopBit(lane_loop_)) != 0;
  }
  int64_t LaneStride(const Index& index) const {
    return lane_loop_ >= 0 ? index.strides[lane_loop_] : 0;
  }
  // Whether the two together write consecutive elements.
  bool AreInterleaved(const Store& even, const Store& odd) const;
  bool HasLaneTerms(const Index& index) const;

  Val LaneOffsets(const Index& index);
  Val Load(const Node& node);
  // Null unless the ranges tell the value.
  Val FromRanges(NodeId id);

  Simd* simd_;
  const Kernel* kernel_;
  std::vector<Pointer> arguments_;
  Vals counters_;
  Dims shifts_;
  const Ranges* ranges_ = nullptr;
  LoopSet bound_loops_ = 0;
  int lane_loop_ = -1;
  Lanes lanes_{0, 0};
  Vals values_;
};

// How many blocks cover an extent. Both may be parameters.
Val BlockCount(Simd& simd, int64_t extent, int64_t block);

// Splits a task's number into a counter for each of `sizes`, the last counting fastest.
Vals SplitTask(Val task, const Vals& sizes);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_VECTOR_SCOPE_H_
