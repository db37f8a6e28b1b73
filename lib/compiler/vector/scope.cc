#include "lib/compiler/vector/scope.h"

#include "lib/compiler/vector/elementwise.h"
#include "lib/compiler/vector/shuffles.h"

namespace keen::compiler {
namespace {

// Up to this stride, loading everything in between and picking lanes beats a gather.
constexpr int64_t kMaxDenseStride = 4;

void Accumulate(Val& sum, Val value, int64_t scale) {
  const Val scaled = scale == 1 ? value : value * value.simd->Size(scale);
  sum = sum ? sum + scaled : scaled;
}

}  // namespace

Scope::Scope(Simd& simd, const Kernel& kernel)
    : simd_(&simd),
      kernel_(&kernel),
      arguments_(kernel.arguments.size()),
      counters_(kernel.loops.size()),
      shifts_(kernel.loops.size(), 0),
      values_(kernel.nodes.size()) {
  const auto declare = [&](int argument, DType dtype) {
    if (argument >= 0 && !arguments_[argument].address)
      arguments_[argument] = simd.Argument(argument, dtype);
  };
  for (const Node& node : kernel.nodes) declare(node.argument, node.dtype);
  for (const Store& store : kernel.stores) declare(store.argument, kernel.nodes[store.value].dtype);
}

Scope Scope::Within(const Ranges& ranges) const {
  Scope inner = *this;
  inner.ranges_ = &ranges;
  return inner;
}

Scope Scope::At(int loop, Val counter, int64_t shift) const {
  Scope inner = *this;
  inner.counters_[loop] = counter;
  inner.shifts_[loop] = shift;
  inner.bound_loops_ |= LoopBit(loop);
  return inner;
}

Scope Scope::AtLanes(int loop, Val counter, Lanes lanes) const {
  Scope inner = At(loop, counter);
  inner.lane_loop_ = loop;
  inner.lanes_ = lanes;
  return inner;
}

Val Scope::FromRanges(NodeId id) {
  const Node& node = kernel_->nodes[id];
  if (ranges_ == nullptr || VariesByLane(id) || ranges_->Of(id).Contains(Ranges::kUnknown))
    return {};
  if (node.Is(Opcode::kLt) && ranges_->Of(id).least == 1) return simd_->Constant(DType::kBool, 1);
  if (!node.Is(Opcode::kMin) && !node.Is(Opcode::kMax)) return {};
  const Interval value = ranges_->Of(node.operands[0]);
  const Interval bound = ranges_->Of(node.operands[1]);
  const bool is_idle =
      node.Is(Opcode::kMin) ? value.greatest <= bound.least : value.least >= bound.greatest;
  return is_idle ? Evaluate(node.operands[0]) : Val{};
}

Val Scope::Evaluate(NodeId node) {
  if (Knows(node)) return values_[node];
  if (const Val known = FromRanges(node)) return values_[node] = known;
  const Node& definition = kernel_->nodes[node];
  Val value;
  if (definition.kind == Node::kLoad) {
    value = Load(definition);
  } else if (definition.kind == Node::kIndex) {
    value = SharedOffset(definition.index);
    if (VariesByLane(node)) value = value + LaneOffsets(definition.index);
  } else if (definition.kind == Node::kParameter) {
    value = simd_->Parameter(static_cast<int64_t>(definition.bits), definition.dtype);
  } else if (definition.opcode == Opcode::kConstant) {
    value = simd_->Constant(definition.dtype, definition.bits);
  } else {
    Vals operands;
    for (NodeId operand : definition.operands) operands.push_back(Evaluate(operand));
    value = EmitElementwise(definition.opcode, definition.dtype, operands);
  }
  return values_[node] = value;
}

void Scope::HoistFor(llvm::ArrayRef<NodeId> nodes) {
  const std::vector<Node>& all = kernel_->nodes;
  std::vector<bool> is_needed(all.size());
  for (NodeId node : nodes) is_needed[node] = true;
  for (NodeId node = static_cast<NodeId>(all.size()); node-- > 0;) {
    if (!is_needed[node] || Knows(node)) continue;
    for (NodeId dependency : all[node].Dependencies()) is_needed[dependency] = true;
  }
  for (NodeId node = 0; node < all.size(); ++node) {
    const bool is_ready = (all[node].loops & ~bound_loops_) == 0 && !all[node].is_reduction() &&
                          !all[node].is_scan() && !all[node].Is(Opcode::kDot) &&
                          llvm::all_of(all[node].Dependencies(),
                                       [&](NodeId dependency) { return Knows(dependency); });
    if (is_needed[node] && is_ready) Evaluate(node);
  }
}

void Scope::EmitStores(llvm::ArrayRef<const Store*> stores) {
  for (const Store* store : stores) Evaluate(store->value);
  if (stores.size() == 2 && AreInterleaved(*stores[0], *stores[1])) {
    const auto lanes_of = [&](int i) {
      return simd_->Splat(values_[stores[i]->value], lanes_.width);
    };
    return simd_->Store(AddressOf(stores[0]->argument, stores[0]->index),
                        Interleave(lanes_of(0), lanes_of(1)),
                        {2 * lanes_.width, 2 * lanes_.active});
  }
  for (const Store* store : stores) {
    const Pointer first = AddressOf(store->argument, store->index);
    const int64_t stride = HasLaneTerms(store->index) ? -1 : LaneStride(store->index);
    const Val value = values_[store->value];
    if (stride == 0) {
      // Only a loop of one step can be vectorised and yet not move a store.
      simd_->Store(first, value.lanes() == 0 ? value : simd_->FirstLane(value));
    } else if (stride > 1 && stride <= kMaxDenseStride && !simd_->target().is_gpu) {
      simd_->StoreApart(first, static_cast<int>(stride), value, lanes_);
    } else {
      simd_->Store(stride == 1 ? first : first + LaneOffsets(store->index), value, lanes_);
    }
  }
}

bool Scope::AreInterleaved(const Store& even, const Store& odd) const {
  Index next = even.index;
  ++next.offset;
  return !simd_->target().is_gpu && !lanes_.count && even.argument == odd.argument &&
         odd.index == next && next.terms.empty() && LaneStride(next) == 2;
}

bool Scope::HasLaneTerms(const Index& index) const {
  return llvm::any_of(index.terms,
                      [&](const Index::Term& term) { return VariesByLane(term.node); });
}

// The outer loops and the terms come first, so that LLVM can take their sum out of the inner loop.
Val Scope::SharedOffset(const Index& index) {
  Val sum;
  for (const Index::Term& term : index.terms) {
    if (!VariesByLane(term.node)) Accumulate(sum, Evaluate(term.node), term.scale);
  }
  int64_t offset = index.offset;  // Only a kernel without parameters has shifts.
  for (size_t loop = 0; loop < counters_.size(); ++loop) {
    if (index.strides[loop] != 0) Accumulate(sum, counters_[loop], index.strides[loop]);
    offset += shifts_[loop] * index.strides[loop];
  }
  if (!sum || offset != 0) Accumulate(sum, simd_->Size(offset), 1);
  return sum;
}

Val Scope::LaneOffsets(const Index& index) {
  Val sum = simd_->Steps(lanes_.width, LaneStride(index));
  for (const Index::Term& term : index.terms) {
    if (VariesByLane(term.node)) Accumulate(sum, Evaluate(term.node), term.scale);
  }
  return sum;
}

Pointer Scope::AddressOf(int argument, const Index& index) {
  return arguments_[argument] + SharedOffset(index);
}

Val Scope::Load(const Node& node) {
  const Pointer first = AddressOf(node.argument, node.index);
  const int64_t stride = LaneStride(node.index);
  const int width = lanes_.width;
  if (HasLaneTerms(node.index) || stride < -1 || stride > kMaxDenseStride)
    return simd_->Load(first + LaneOffsets(node.index), lanes_);
  if (stride == 0) return simd_->Load(first);
  if (stride == 1) return simd_->Load(first, lanes_);
  if (stride == -1) {
    const Val mask =
        lanes_.is_partial() ? PickLanes(simd_->Mask(lanes_), width - 1, -1, width) : Val{};
    return PickLanes(simd_->Load(first + (1 - width), mask, width), width - 1, -1, width);
  }
  const int step = static_cast<int>(stride);
  Lanes spanned{static_cast<int>(llvm::PowerOf2Ceil(step)) * width, step * (lanes_.active - 1) + 1};
  if (lanes_.count) spanned.count = lanes_.count * simd_->Integer(step) - simd_->Integer(step - 1);
  return PickLanes(simd_->Load(first, spanned), 0, step, width);
}

Vals Scope::ForEachVector(int loop, Val begin, int64_t count, int width, const Vals& initial,
                          VectorBody body) const {
  if (IsParameter(count))
    return ForEachVector(loop, begin, simd_->Size(count), width, initial, body);
  const auto run = [&](Val counter, int active, const Vals& carried) {
    Scope inner = AtLanes(loop, counter, {width, active});
    return body(inner, counter, carried);
  };
  const int rest = static_cast<int>(count % width);
  const Val end = begin + begin.LikeInteger(count - rest);
  Vals carried = initial;
  if (count >= 2 * int64_t{width}) {
    carried = simd_->For(begin, end, width, initial, [&](Val counter, const Vals& current) {
      return run(counter, width, current);
    });
  } else if (count >= width) {
    carried = run(begin, width, initial);
  }
  return rest == 0 ? carried : run(end, rest, carried);
}

Vals Scope::ForEachVector(int loop, Val begin, Val count, int width, const Vals& initial,
                          VectorBody body) const {
  const Val rest = count & simd_->Integer(width - 1);
  const Val end = begin + count - rest;
  const Vals carried =
      simd_->For(begin, end, width, initial, [&](Val counter, const Vals& current) {
        Scope inner = AtLanes(loop, counter, {width, width});
        return body(inner, counter, current);
      });
  const auto run_rest = [&] {
    Scope inner = AtLanes(loop, end, {width, width, rest});
    return body(inner, end, carried);
  };
  return simd_->If(rest > simd_->Integer(0), run_rest, carried);
}

Val BlockCount(Simd& simd, int64_t extent, int64_t block) {
  if (!IsParameter(extent) && !IsParameter(block)) return simd.Integer(CeilDiv(extent, block));
  return (simd.Size(extent) + simd.Size(block) - simd.Integer(1)) / simd.Size(block);
}

Vals SplitTask(Val task, const Vals& sizes) {
  Simd& simd = *task.simd;
  Vals counters(sizes.size());
  // Unsigned division is the cheaper.
  if (task.dtype == DType::kI64) task = simd.Cast(task, DType::kU64);
  for (size_t i = sizes.size(); i-- > 0;) {
    const Val size = simd.Cast(sizes[i], task.dtype);
    counters[i] = simd.Cast(i == 0 ? task : task % size, DType::kI64);
    if (i != 0) task = task / size;
  }
  return counters;
}

}  // namespace keen::compiler
