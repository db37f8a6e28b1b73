#include "lib/ops/shapes/shape_context.h"

#include "lib/ops/builder/require.h"
#include "lib/ops/builder/shapes.h"
#include "lib/ops/shapes/shape_pattern.h"

namespace keen {

absl::Span<const ValueInfo> ShapeContext::input_list(int argument) const {
  const int start = signature_.input_starts[argument];
  return inputs_.subspan(start, signature_.input_starts[argument + 1] - start);
}

std::optional<Dims> ShapeContext::Ints(int argument) const {
  const ValueInfo& info = input(argument);
  if (!info.value || !info.is_constant() || !kIntegerTypes.Contains(info.dtype)) return {};
  Dims values(info.value->type.element_count());
  for (int64_t i = 0; i < values.size(); ++i) values[i] = info.value->At<int64_t>(i);
  return values;
}

PartialShape ShapeContext::held_shape(int argument, int index) const {
  const std::vector<HeldType>& contents = input(argument).contents;
  return index < contents.size() ? contents[index].shape : PartialShape{};
}

ValueInfo& ShapeContext::Return(const PartialShape& shape) {
  ops::Require(returned_ < outputs_.size(), "has ", outputs_.size(), " outputs; expected more");
  ValueInfo& output = outputs_[returned_++];
  output.shape = ops::Unwrap(Merge(output.shape, shape));
  return output;
}

void ShapeContext::ReturnAll(const PartialShape& shape) {
  while (returned_ < outputs_.size()) Return(shape);
}

absl::StatusOr<std::vector<ValueInfo>> InferShapes(const Signature& signature,
                                                   absl::Span<const ValueInfo> inputs) {
  std::vector<ValueInfo> outputs;
  outputs.reserve(signature.output_dtypes.size());
  for (const DType dtype : signature.output_dtypes) outputs.push_back({dtype});
  try {
    ShapeContext context(signature, inputs, absl::MakeSpan(outputs));
    ApplyShapePatterns(context);
    if (signature.op->infer_shapes) signature.op->infer_shapes(context);
  } catch (const ops::Failure& failure) {
    if (absl::IsInvalidArgument(failure.status)) {
      return WithContext(signature.op->name, failure.status);
    }
  }
  for (ValueInfo& output : outputs) {
    if (output.shape.sizes.size() > kMaxRank) output.shape = {};
  }
  return outputs;
}

void ReturnSizesOf(ShapeContext& op, const PartialShape& shape) {
  ValueInfo& output = op.Return(OfSizes({RankOf(shape)}));
  if (!shape.has_rank) return;
  std::vector<Size> sizes(shape.sizes.size());
  for (int axis = 0; axis < sizes.size(); ++axis) sizes[axis] = SizeAt(shape, axis);
  output = ValueInfo::Of(output.dtype, output.shape.sizes, sizes);
}

void LikeFirstInput(ShapeContext& op) { op.ReturnAll(op.inputs()[0].shape); }

void BroadcastInputs(ShapeContext& op) {
  PartialShape shape = OfRank(0);
  for (const ValueInfo& input : op.inputs()) shape = ops::Unwrap(Broadcasted(shape, input.shape));
  op.ReturnAll(shape);
}

void LikeEachInput(ShapeContext& op) {
  for (const ValueInfo& input : op.inputs().subspan(0, op.outputs().size())) {
    op.Return(input.shape).contents = input.contents;
  }
}

void FirstInputAsShape(ShapeContext& op) { op.ReturnAll(op.input(0).AsShape()); }

void ReduceFirstInput(ShapeContext& op) { ReturnReduced(op, op.shape(0), 1); }

void ReturnReduced(ShapeContext& op, const PartialShape& shape, int axes_argument) {
  if (!shape.has_rank) return;
  const int rank = static_cast<int>(shape.sizes.size());
  const bool keeps = op.has_attr("keep_dims") && op.attr<bool>("keep_dims");
  const auto reduced = [&](DimSpan axes) {
    std::vector<bool> is_reduced(rank);
    for (const int64_t axis : axes) is_reduced[ops::NormalizeAxis(axis, rank)] = true;
    PartialShape result = OfRank(0);
    for (int axis = 0; axis < rank; ++axis) {
      if (keeps || !is_reduced[axis])
        result.sizes.push_back(is_reduced[axis] ? 1 : shape.sizes[axis]);
    }
    return result;
  };
  const Size count = ElementCountOf(op.shape(axes_argument));
  if (const std::optional<Dims> axes = op.Ints(axes_argument)) {
    op.Return(reduced(*axes));
  } else if (rank == 0 || count.Is(0)) {
    op.Return(shape);
  } else if (keeps) {
    op.Return(Either(shape, {true, Dims(rank, 1)}));
  } else if (count.Is(1)) {
    op.Return(Either(reduced({0}), reduced({-1})));
  }
}

void DeclaredShapes(ShapeContext& op) {
  const auto& shapes = op.attr<std::vector<PartialShape>>("output_shapes");
  if (shapes.size() != op.outputs().size()) return;
  for (const PartialShape& shape : shapes) op.Return(shape);
}

}  // namespace keen
