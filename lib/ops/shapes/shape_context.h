// What an op's shape rule sees of one node. A rule says what the patterns of the op's arguments
// cannot (shape_pattern.h), and runs after them. It may reject a node with Require or Unwrap, but
// only if every run of the node would fail. Attributes and constants may hold any values.
#ifndef KEEN_LIB_OPS_SHAPES_SHAPE_CONTEXT_H_
#define KEEN_LIB_OPS_SHAPES_SHAPE_CONTEXT_H_

#include <optional>
#include <vector>

#include "lib/ops/shapes/value_info.h"
#include "lib/ops/signature.h"

namespace keen {

// Arguments are named by their position in OpDef::inputs, and `index` picks a tensor of a list.
class ShapeContext {
 public:
  ShapeContext(const Signature& signature, absl::Span<const ValueInfo> inputs,
               absl::Span<ValueInfo> outputs)
      : signature_(signature), inputs_(inputs), outputs_(outputs) {}

  const Signature& signature() const { return signature_; }
  template <typename T>
  const T& attr(absl::string_view name) const {
    return signature_.attr<T>(name);
  }
  bool has_attr(absl::string_view name) const { return signature_.op->FindAttr(name) != kNoAttr; }

  // By flat position.
  absl::Span<const ValueInfo> inputs() const { return inputs_; }
  absl::Span<ValueInfo> outputs() const { return outputs_; }

  absl::Span<const ValueInfo> input_list(int argument) const;
  const ValueInfo& input(int argument, int index = 0) const { return input_list(argument)[index]; }
  const PartialShape& shape(int argument, int index = 0) const {
    return input(argument, index).shape;
  }
  Size size(int argument, int64_t axis) const { return SizeAt(shape(argument), axis); }
  Size rank(int argument) const { return RankOf(shape(argument)); }

  // The value of an input that has one integer.
  Size Int(int argument) const { return input(argument).Element(0); }
  // The integers of an input, if all are known.
  std::optional<Dims> Ints(int argument) const;
  // The shape of what a resource or a variant holds.
  PartialShape held_shape(int argument, int index = 0) const;

  // Gives the next output's shape, counting in tensors. It adds to what the patterns have said.
  ValueInfo& Return(const PartialShape& shape);
  // The same, for all the outputs that are left.
  void ReturnAll(const PartialShape& shape);

 private:
  const Signature& signature_;
  absl::Span<const ValueInfo> inputs_;
  absl::Span<ValueInfo> outputs_;
  size_t returned_ = 0;
};

// Applies the op's patterns and its rule. Fails, with INVALID_ARGUMENT, only if every run would.
absl::StatusOr<std::vector<ValueInfo>> InferShapes(const Signature& signature,
                                                   absl::Span<const ValueInfo> inputs);

// Gives as the next output the vector of the sizes of `shape`, with those that are known.
void ReturnSizesOf(ShapeContext& op, const PartialShape& shape);

// Rules that many ops share. Every output has the shape of the first input...
void LikeFirstInput(ShapeContext& op);
// ... or that to which all inputs broadcast ...
void BroadcastInputs(ShapeContext& op);
// ... or each is like the input at its position, with what that holds.
void LikeEachInput(ShapeContext& op);
// The first input lists the sizes of every output.
void FirstInputAsShape(ShapeContext& op);
// The first input without the axes that the second names, unless the attribute keep_dims is set.
void ReduceFirstInput(ShapeContext& op);
// The same, of any shape and with the axes in any input.
void ReturnReduced(ShapeContext& op, const PartialShape& shape, int axes_argument);
// The shapes that the attribute output_shapes lists, if it has one for each output.
void DeclaredShapes(ShapeContext& op);

}  // namespace keen

#endif  // KEEN_LIB_OPS_SHAPES_SHAPE_CONTEXT_H_
