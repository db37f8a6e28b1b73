#include "lib/compiler/interpreter/box_program.h"

#include <algorithm>

#include "dialects/keen/transforms/arena.h"
#include "lib/support/buffer.h"

namespace keen::compiler {
namespace {

BoxDims Restricted(BoxDims size, unsigned axes) {
  for (int axis = 0; axis < kBoxRank; ++axis) size[axis] = (axes >> axis & 1) != 0 ? size[axis] : 1;
  return size;
}

int64_t CountOf(const BoxDims& size) { return size[0] * size[1] * size[2] * size[3]; }

}  // namespace

BoxProgram::BoxProgram(const Kernel& kernel, const BoxShape& shape, absl::Span<const NodeId> given,
                       bool has_fma)
    : kernel_(&kernel),
      shape_(shape),
      has_fma_(has_fma),
      array_of_node_(kernel.nodes.size(), kNone) {
  for (int i = 0; i < std::ssize(given); ++i) {
    const Node& node = kernel.nodes[given[i]];
    array_of_node_[given[i]] = Add({.kind = Step::kGiven,
                                    .axes = AxesOf(node.loops),
                                    .width = ByteWidth(node.dtype),
                                    .argument = i});
  }
}

BoxProgram::AxisSet BoxProgram::AxesOf(LoopSet loops) const {
  AxisSet axes = 0;
  for (int axis = 0; axis < kBoxRank; ++axis) {
    const int loop = shape_.loops[axis];
    if (loop != BoxShape::kNoLoop && (loops & LoopBit(loop)) != 0) axes |= 1 << axis;
  }
  return axes;
}

BoxProgram::ArrayId BoxProgram::Add(Step step) {
  steps_.push_back(std::move(step));
  return static_cast<ArrayId>(steps_.size()) - 1;
}

BoxProgram::ArrayId BoxProgram::AddIndex(Step::Kind kind, const Index& index, AxisSet axes) {
  Step step{.kind = kind, .axes = axes, .width = sizeof(int64_t), .index = &index, .cost = 4};
  for (const Index::Term& term : index.terms) step.operands.push_back(Evaluate(term.node));
  return Add(std::move(step));
}

BoxProgram::ArrayId BoxProgram::AddTerms(const Index& index) {
  if (index.terms.empty()) return kNone;
  LoopSet loops = 0;
  for (const Index::Term& term : index.terms) loops |= kernel_->nodes[term.node].loops;
  return AddIndex(Step::kTerms, index, AxesOf(loops));
}

BoxProgram::ArrayId BoxProgram::Evaluate(NodeId id) {
  if (array_of_node_[id] != kNone) return array_of_node_[id];
  // In their order, and not by recursion, since the caller's stack may be short.
  std::vector<bool> is_needed(id + 1);
  is_needed[id] = true;
  for (NodeId node = id; node >= 0; --node) {
    if (array_of_node_[node] != kNone) is_needed[node] = false;
    if (!is_needed[node]) continue;
    for (const NodeId dependency : kernel_->nodes[node].Dependencies())
      is_needed[dependency] = true;
  }
  for (NodeId node = 0; node <= id; ++node) {
    if (is_needed[node]) array_of_node_[node] = AddNode(kernel_->nodes[node]);
  }
  return array_of_node_[id];
}

BoxProgram::ArrayId BoxProgram::AddNode(const Node& node) {
  Step step{.kind = Step::kMap, .axes = AxesOf(node.loops), .width = ByteWidth(node.dtype)};
  if (node.kind == Node::kIndex) return AddIndex(Step::kIndex, node.index, step.axes);
  if (node.kind == Node::kLoad) {
    const ArrayId loaded = Add(
        {Step::kLoad, step.axes, step.width, {AddTerms(node.index)}, &node.index, node.argument});
    if (node.dtype != DType::kBool) return loaded;
    // Any byte but 0 is true, and becomes 1.
    step.operands = {loaded};
    step.loop = FindMapLoop(Opcode::kConvert, node.dtype, node.dtype, has_fma_);
  } else if (node.Is(Opcode::kConstant)) {
    step.kind = Step::kConstant;
    step.bits = node.bits;
  } else {
    for (const NodeId operand : node.operands)
      step.operands.push_back(Evaluate(operand, step.axes));
    step.loop =
        FindMapLoop(node.opcode, kernel_->nodes[node.operands.back()].dtype, node.dtype, has_fma_);
    step.cost = CostOf(node.opcode);
  }
  return Add(std::move(step));
}

BoxProgram::ArrayId BoxProgram::Evaluate(NodeId node, AxisSet axes) {
  const ArrayId own = Evaluate(node);
  if (steps_[own].axes == axes) return own;
  const auto [entry, is_new] = broadcasts_.try_emplace({node, axes});
  if (is_new) entry->second = Add({Step::kBroadcast, axes, steps_[own].width, {own}});
  return entry->second;
}

BoxProgram::ArrayId BoxProgram::Output(NodeId node) {
  const ArrayId array = Evaluate(node, AxesOf(~LoopSet{0}));
  steps_[array].is_output = true;
  return array;
}

BoxProgram::ArrayId BoxProgram::OutputOffsets(const Index& index) {
  const ArrayId array = AddIndex(Step::kIndex, index, kAllAxes);
  steps_[array].is_output = true;
  return array;
}

void BoxProgram::AddStores(absl::Span<const Store* const> stores) {
  for (const Store* store : stores) {
    const ArrayId value = Evaluate(store->value);
    steps_[value].must_copy = stores.size() > 1;
  }
  for (const Store* store : stores) {
    const ArrayId value = Evaluate(store->value);
    const ArrayId terms = AddTerms(store->index);
    const AxisSet axes = AxesOf(kernel_->LoopsOf(store->index)) | steps_[value].axes;
    Add({Step::kStore, axes, steps_[value].width, {terms, value}, &store->index, store->argument});
  }
}

size_t BoxProgram::LayOut(size_t offset) {
  const int count = static_cast<int>(steps_.size());
  arrays_offset_ = offset;
  offset += RoundUp(count * sizeof(char*), Buffer::kAlignment);
  std::vector<int> last_use(count);
  for (int id = 0; id < count; ++id) {
    for (const ArrayId operand : steps_[id].operands) {
      if (operand != kNone) last_use[operand] = id;
    }
  }
  ir::ArenaPlanner arena;
  for (int id = 0; id < count; ++id) {
    Step& step = steps_[id];
    if (step.kind == Step::kConstant || step.kind == Step::kGiven || step.kind == Step::kStore)
      continue;
    step.offset = offset + arena.Place(CountOf(Restricted(shape_.extents, step.axes)) * step.width,
                                       id, step.is_output ? count : last_use[id]);
  }
  return offset + arena.bytes();
}

double BoxProgram::nanoseconds() const {
  constexpr double kPerStep = 12;
  constexpr double kPerElement = 0.1;
  double total = 0;
  for (const Step& step : steps_)
    total += kPerStep + kPerElement * step.cost * CountOf(Restricted(shape_.extents, step.axes));
  return total;
}

[[gnu::always_inline]] inline const char* BoxProgram::RunStep(const Step& step,
                                                              const Box& box) const {
  const char* const* const arrays = ArraysIn(box);
  char* const own = box.scratch + step.offset;
  const BoxDims size = Restricted(box.size, step.axes);
  const auto strides_of = [&](ArrayId array) {
    return DenseStrides(Restricted(box.size, steps_[array].axes));
  };
  const auto offsets_in = [&](ArrayId array) {
    if (array == kNone) return Offsets();
    return Offsets{reinterpret_cast<const int64_t*>(arrays[array]), strides_of(array)};
  };
  switch (step.kind) {
    case Step::kConstant:
      return reinterpret_cast<const char*>(&step.bits);
    case Step::kGiven:
      return box.given[step.argument];
    case Step::kMap:
      step.loop(CountOf(size), arrays[step.operands.front()],
                arrays[step.operands[step.operands.size() / 2]], arrays[step.operands.back()], own);
      return own;
    case Step::kBroadcast:
      CopyBox(size, step.width, {arrays[step.operands[0]], strides_of(step.operands[0])},
              {own, DenseStrides(size)});
      return own;
    default:
      break;
  }

  int64_t first = 0;
  BoxDims strides{};
  if (step.kind != Step::kTerms) {
    const Index& index = *step.index;
    first = index.offset;
    for (size_t loop = 0; loop < box.start.size(); ++loop)
      first += index.strides[loop] * box.start[loop];
    for (int axis = 0; axis < kBoxRank; ++axis)
      strides[axis] = size[axis] > 1 ? index.strides[shape_.loops[axis]] : 0;
  }
  if (step.kind == Step::kIndex || step.kind == Step::kTerms) {
    auto* const numbers = reinterpret_cast<int64_t*>(own);
    NumberBox(size, first, strides, numbers);
    for (size_t i = 0; i < step.operands.size(); ++i)
      AddToBox(size, offsets_in(step.operands[i]), step.index->terms[i].scale, numbers);
    return own;
  }
  char* const place =
      static_cast<char*>(box.table[step.argument]) + first * static_cast<int64_t>(step.width);
  const Offsets terms = offsets_in(step.operands[0]);
  if (step.kind == Step::kStore) {
    CopyBox(size, step.width, {arrays[step.operands[1]], strides_of(step.operands[1])},
            {place, strides, terms});
    return nullptr;
  }
  const BoxDims dense = DenseStrides(size);
  if (terms.data == nullptr && strides == dense && !step.must_copy) return place;
  CopyBox(size, step.width, {place, strides, terms}, {own, dense});
  return own;
}

void BoxProgram::Run(const Box& box) const {
  const char** array = ArraysIn(box);
  for (const Step& step : steps_) *array++ = RunStep(step, box);
}

}  // namespace keen::compiler
