// Makes a Kernel's nodes, and does the arithmetic on its indices.
#ifndef KEEN_LIB_COMPILER_KERNEL_KERNEL_BUILDER_H_
#define KEEN_LIB_COMPILER_KERNEL_KERNEL_BUILDER_H_

#include <optional>
#include <utility>
#include <vector>

#include "lib/compiler/kernel/kernel.h"
#include "lib/support/scalar.h"

namespace keen::compiler {

// An element of a tensor, as coordinates in any shape that has the tensor's number of elements.
// Reshapes therefore change nothing, and coordinates are converted only when a view needs them.
struct Position {
  Dims shape;
  std::vector<Index> coordinates;
};

// An axis of the iteration space, as the loops that count through it.
struct Axis {
  Dims extents;  // outermost first
  bool is_reduced = false;
  bool may_split = true;
};

class KernelBuilder {
 public:
  explicit KernelBuilder(std::vector<Axis> axes);

  // The current point of the iteration space, in the given axes of it.
  Position PointIn(DimSpan axes) const;
  Index Zero() const { return {0, Dims(kernel_.loops.size(), 0)}; }

  Index Flatten(const Position& position) const;
  Position Reshaped(const Position& position, DimSpan shape);

  // Equal nodes are made once.
  NodeId Add(Node node);
  NodeId Compute(Opcode opcode, DType dtype, absl::InlinedVector<NodeId, 3> operands);
  NodeId Constant(DType dtype, double value) {
    return Add({.kind = Node::kPrimitive, .dtype = dtype, .bits = BitsOf(dtype, value)});
  }
  NodeId Load(DType dtype, int input, Index index) {
    return Add({.kind = Node::kLoad,
                .dtype = dtype,
                .argument = ArgumentFor(/*is_result=*/false, input),
                .index = std::move(index)});
  }
  NodeId Convert(NodeId value, DType dtype) {
    return kernel_.nodes[value].dtype == dtype ? value : Compute(Opcode::kConvert, dtype, {value});
  }
  // Applies `opcode` to an index and a size. Sizes that only happen to be equal are separate nodes,
  // so that the kernel's form does not depend on that.
  NodeId WithSize(Opcode opcode, NodeId index, int64_t size);
  NodeId IndexValue(Index index) {
    return Add({.kind = Node::kIndex, .dtype = DType::kI64, .index = std::move(index)});
  }
  // An index that is `value` brought into [0, last].
  Index Clamped(NodeId value, int64_t last);

  int ArgumentFor(bool is_result, int position);
  void AddStore(Store store) { kernel_.stores.push_back(std::move(store)); }

  // Set if some index was not linear, but would be if a loop were two. Building should then start
  // over on these axes.
  const std::optional<std::vector<Axis>>& finer_axes() const { return finer_axes_; }

  // Drops unused nodes, and merges loops that no index tells apart.
  Kernel Finish() &&;

 private:
  Index IndexOf(NodeId value) const;
  std::pair<Index, Index> DivMod(const Index& index, int64_t divisor);
  void RequestSplit(const Index& index, int64_t divisor);

  std::vector<Axis> axes_;
  std::optional<std::vector<Axis>> finer_axes_;
  Kernel kernel_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_KERNEL_BUILDER_H_
