#include "lib/compiler/kernel/kernel_builder.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace keen::compiler {
namespace {

template <typename Visitor>
void ForEachIndex(Kernel& kernel, Visitor visit) {
  for (Node& node : kernel.nodes) {
    if (node.kind != Node::kPrimitive) visit(node.index, node.argument, node.dtype);
  }
  for (Store& store : kernel.stores)
    visit(store.index, store.argument, kernel.nodes[store.value].dtype);
}

void RemoveUnusedNodes(Kernel& kernel) {
  std::vector<bool> is_used(kernel.nodes.size());
  for (const Store& store : kernel.stores) {
    is_used[store.value] = true;
    for (const Index::Term& term : store.index.terms) is_used[term.node] = true;
  }
  for (size_t id = kernel.nodes.size(); id-- > 0;) {
    if (!is_used[id]) continue;
    for (NodeId dependency : kernel.nodes[id].Dependencies()) is_used[dependency] = true;
  }
  std::vector<NodeId> renamed;
  for (Node& node : std::exchange(kernel.nodes, {})) {
    const bool keep = is_used[renamed.size()];
    renamed.push_back(static_cast<NodeId>(kernel.nodes.size()));
    for (NodeId& operand : node.operands) operand = renamed[operand];
    if (keep) kernel.nodes.push_back(std::move(node));
  }
  for (Store& store : kernel.stores) store.value = renamed[store.value];
  ForEachIndex(kernel, [&](Index& index, int, DType) {
    for (Index::Term& term : index.terms) term.node = renamed[term.node];
  });
}

// Only the first `count` loops may merge.
void MergeLoops(Kernel& kernel, int count) {
  for (int inner = count - 1; inner > 0; --inner) {
    const Loop loop = kernel.loops[inner];
    bool is_one_run = loop.is_reduced == kernel.loops[inner - 1].is_reduced;
    ForEachIndex(kernel, [&](const Index& index, int, DType) {
      is_one_run = is_one_run && index.strides[inner - 1] == index.strides[inner] * loop.extent;
    });
    if (!is_one_run) continue;
    kernel.loops[inner - 1].extent *= loop.extent;
    kernel.loops.erase(kernel.loops.begin() + inner);
    ForEachIndex(kernel, [&](Index& index, int, DType) {
      index.strides.erase(index.strides.begin() + inner - 1);
    });
  }
}

void MoveOffsetsToArguments(Kernel& kernel) {
  std::vector<int64_t> least(kernel.arguments.size(), std::numeric_limits<int64_t>::max());
  ForEachIndex(kernel, [&](const Index& index, int argument, DType) {
    if (argument >= 0) least[argument] = std::min(least[argument], index.offset);
  });
  ForEachIndex(kernel, [&](Index& index, int argument, DType dtype) {
    if (argument < 0) return;
    index.offset -= least[argument];
    kernel.arguments[argument].byte_offset = least[argument] * ByteWidth(dtype);
  });
}

void FindDependences(Kernel& kernel) {
  const LoopSet parallel_loops = (LoopBit(kernel.loops.size()) - 1) & ~kernel.ReducedLoops();
  for (Node& node : kernel.nodes) {
    node.loops = kernel.LoopsOf(node.index);
    if (kernel.LoadsResult(node)) node.loops |= kernel.ReducedLoops();
    if (node.is_scan()) node.loops = parallel_loops | kernel.ReducedLoops();
    for (NodeId dependency : node.Dependencies()) {
      node.loops |= kernel.nodes[dependency].loops;
      node.sweep = std::max(node.sweep, kernel.nodes[dependency].sweep);
    }
    if (node.is_reduction() || node.Is(Opcode::kDot)) {
      node.loops = parallel_loops;
      ++node.sweep;
    }
  }
}

}  // namespace

KernelBuilder::KernelBuilder(std::vector<Axis> axes) : axes_(std::move(axes)) {
  for (const Axis& axis : axes_) {
    for (int64_t extent : axis.extents) kernel_.loops.push_back({extent, axis.is_reduced});
  }
}

Position KernelBuilder::PointIn(DimSpan axes) const {
  Position point;
  for (int64_t axis : axes) {
    size_t first_loop = 0;
    for (int64_t before = 0; before < axis; ++before) first_loop += axes_[before].extents.size();
    point.shape.push_back(ElementCount(axes_[axis].extents));
    Index& coordinate = point.coordinates.emplace_back(Zero());
    const Dims& extents = axes_[axis].extents;
    const Dims strides = RowMajorStrides(extents);
    for (size_t i = 0; i < extents.size(); ++i)
      coordinate.strides[first_loop + i] = extents[i] > 1 ? strides[i] : 0;
  }
  return point;
}

Index KernelBuilder::Flatten(const Position& position) const {
  Index flat = Zero();
  const Dims strides = RowMajorStrides(position.shape);
  for (size_t axis = 0; axis < strides.size(); ++axis)
    flat.AddScaled(position.coordinates[axis], strides[axis]);
  return flat;
}

// Takes the shortest runs of axes that have the same number of elements in both shapes, so that
// axes which a reshape leaves alone keep their coordinates.
Position KernelBuilder::Reshaped(const Position& position, DimSpan shape) {
  Position reshaped{Dims(shape.begin(), shape.end()), std::vector<Index>(shape.size(), Zero())};
  size_t from = 0;
  for (size_t to = 0; to < shape.size();) {
    const size_t first = to;
    int64_t wanted = shape[to++];
    Position run;
    while (ElementCount(run.shape) != wanted) {
      if (ElementCount(run.shape) > wanted) {
        wanted *= shape[to++];
      } else {
        run.shape.push_back(position.shape[from]);
        run.coordinates.push_back(position.coordinates[from++]);
      }
    }
    Index flat = Flatten(run);
    for (size_t axis = to - 1; axis > first; --axis) {
      if (shape[axis] > 1) std::tie(flat, reshaped.coordinates[axis]) = DivMod(flat, shape[axis]);
    }
    reshaped.coordinates[first] = std::move(flat);
  }
  return reshaped;
}

std::pair<Index, Index> KernelBuilder::DivMod(const Index& index, int64_t divisor) {
  Index quotient = Zero();
  Index remainder = Zero();
  quotient.offset = index.offset / divisor;
  remainder.offset = index.offset % divisor;
  int64_t least = remainder.offset;
  int64_t greatest = remainder.offset;
  for (size_t loop = 0; loop < index.strides.size(); ++loop) {
    const int64_t stride = index.strides[loop];
    if (stride % divisor == 0) {
      quotient.strides[loop] = stride / divisor;
    } else {
      remainder.strides[loop] = stride;
      (stride < 0 ? least : greatest) += stride * (kernel_.loops[loop].extent - 1);
    }
  }
  bool is_linear = least >= 0 && greatest < divisor;
  for (const Index::Term& term : index.terms) {
    is_linear = is_linear && term.scale % divisor == 0;
    quotient.terms.push_back({term.node, term.scale / divisor});
  }
  if (is_linear) return {quotient, remainder};

  RequestSplit(remainder, divisor);
  const NodeId value = IndexValue(index);
  return {IndexOf(WithSize(Opcode::kDiv, value, divisor)),
          IndexOf(WithSize(Opcode::kRem, value, divisor))};
}

void KernelBuilder::RequestSplit(const Index& index, int64_t divisor) {
  size_t loop = 0;
  for (size_t axis = 0; axis < axes_.size() && !finer_axes_; ++axis) {
    for (size_t part = 0; part < axes_[axis].extents.size(); ++part, ++loop) {
      const int64_t stride = std::abs(index.strides[loop]);
      const int64_t extent = axes_[axis].extents[part];
      if (!axes_[axis].may_split || stride == 0 || divisor % stride != 0) continue;
      const int64_t inner = divisor / stride;
      if (extent <= inner || extent % inner != 0) continue;
      Dims& extents = finer_axes_.emplace(axes_)[axis].extents;
      extents[part] = inner;
      extents.insert(extents.begin() + part, extent / inner);
      return;
    }
  }
}

NodeId KernelBuilder::Add(Node node) {
  const auto id =
      static_cast<NodeId>(std::ranges::find(kernel_.nodes, node) - kernel_.nodes.begin());
  if (id == std::ssize(kernel_.nodes)) kernel_.nodes.push_back(std::move(node));
  return id;
}

NodeId KernelBuilder::Compute(Opcode opcode, DType dtype, absl::InlinedVector<NodeId, 3> operands) {
  return Add({Node::kPrimitive, dtype, opcode, std::move(operands)});
}

NodeId KernelBuilder::WithSize(Opcode opcode, NodeId index, int64_t size) {
  std::vector<Node>& nodes = kernel_.nodes;
  const DType dtype = nodes[index].dtype;
  const Node constant{
      .kind = Node::kPrimitive, .dtype = dtype, .bits = static_cast<uint64_t>(size)};
  const auto known = std::ranges::find_if(nodes, [&](const Node& node) {
    return node.Is(opcode) && node.operands[0] == index && nodes[node.operands[1]] == constant;
  });
  if (known != nodes.end()) return static_cast<NodeId>(known - nodes.begin());
  nodes.push_back(constant);
  return Compute(opcode, IsComparison(opcode) ? DType::kBool : dtype,
                 {index, static_cast<NodeId>(nodes.size()) - 1});
}

Index KernelBuilder::IndexOf(NodeId value) const {
  Index index = Zero();
  index.terms.push_back({value, 1});
  return index;
}

Index KernelBuilder::Clamped(NodeId value, int64_t last) {
  if (last == 0) return Zero();
  // A vector has twice as many lanes of i32, and instructions to compare them.
  if (kernel_.nodes[value].dtype != DType::kI32 || last > std::numeric_limits<int32_t>::max())
    value = Convert(value, DType::kI64);
  value = WithSize(Opcode::kMin, WithSize(Opcode::kMax, value, 0), last);
  return IndexOf(Convert(value, DType::kI64));
}

int KernelBuilder::ArgumentFor(bool is_result, int position) {
  std::vector<Kernel::Argument>& arguments = kernel_.arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_result == is_result && arguments[i].position == position)
      return static_cast<int>(i);
  }
  arguments.push_back({is_result, position});
  return static_cast<int>(arguments.size()) - 1;
}

Kernel KernelBuilder::Finish() && {
  RemoveUnusedNodes(kernel_);
  int mergeable = 0;
  for (const Axis& axis : axes_)
    mergeable += axis.may_split ? static_cast<int>(axis.extents.size()) : 0;
  MergeLoops(kernel_, mergeable);
  MoveOffsetsToArguments(kernel_);
  FindDependences(kernel_);
  return std::move(kernel_);
}

}  // namespace keen::compiler
