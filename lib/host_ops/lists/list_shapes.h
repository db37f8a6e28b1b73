// The shape rules of tensor lists. What a list holds is the type of its elements.
#ifndef KEEN_LIB_HOST_OPS_LISTS_LIST_SHAPES_H_
#define KEEN_LIB_HOST_OPS_LISTS_LIST_SHAPES_H_

#include <algorithm>

#include "lib/ops/shapes/shape_context.h"

namespace keen {

// What the list in input 0, and the input or the attribute element_shape, say of the elements.
inline PartialShape ElementShapeOf(const ShapeContext& op) {
  const std::vector<ArgDef>& inputs = op.signature().op->inputs;
  const auto argument = std::ranges::find(inputs, "element_shape", &ArgDef::name);
  PartialShape stated;
  if (argument != inputs.end())
    stated = op.input(static_cast<int>(argument - inputs.begin())).AsShape();
  if (op.has_attr("element_shape")) stated = op.attr<PartialShape>("element_shape");
  return inputs[0].dtype == DType::kVariant ? Merge(op.held_shape(0), stated).value_or(stated)
                                            : stated;
}

// Of an op whose first output is a list that it makes...
inline void NewListShape(ShapeContext& op) {
  op.Return(OfRank(0)).contents = {{op.attr<DType>("element_dtype"), ElementShapeOf(op)}};
}

// ... or that it changes. A second output is an element.
inline void ChangedListShape(ShapeContext& op) {
  op.Return(OfRank(0)).contents = op.input(0).contents;
  op.ReturnAll(ElementShapeOf(op));
}

inline void ReturnStacked(ShapeContext& op, Size count) {
  op.Return(WithNewAxis(ElementShapeOf(op), 0, count));
}

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_LISTS_LIST_SHAPES_H_
