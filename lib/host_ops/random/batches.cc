#include "lib/host_ops/random/batches.h"

#include "lib/host_ops/random/streams.h"
#include "lib/ops/builder/shapes.h"

namespace keen::random {
namespace {

absl::StatusOr<HostTensor> BroadcastParameter(const HostCall& call, const Tensor& parameter,
                                              DimSpan shape) {
  if (parameter.type.element_count() == 1 || parameter.type.shape == shape)
    return parameter.Evaluate();
  KEEN_ASSIGN_OR_RETURN(HostTensor values,
                        HostTensor::FromValues({DType::kI64, {std::ssize(shape)}}, shape));
  const Tensor sizes = Tensor::FromHost(std::move(values), call.device);
  KEEN_ASSIGN_OR_RETURN(const Tensor result, call.Apply("BroadcastTo", {&parameter, &sizes}));
  return result.Evaluate();
}

}  // namespace

absl::StatusOr<Dims> ReadShape(const HostCall& call) {
  const Tensor& input = *call.inputs[InputNamed(call, "shape")];
  if (input.type.rank() != 1 || input.type.shape[0] > kMaxRank) {
    return InvalidArgument("shape has shape ", ToString(input.type.shape),
                           "; expected a vector of at most ", kMaxRank, " sizes");
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor sizes, input.Evaluate());
  Dims shape(sizes.type.shape[0]);
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = sizes.At<int64_t>(axis);
  return shape;
}

absl::StatusOr<Batches> Batches::Read(const HostCall& call, int parameter_count) {
  const TensorRefs inputs = call.inputs.last(parameter_count);
  Dims last_axes;
  for (const Tensor* input : inputs) {
    std::optional<Dims> joint = ops::TryBroadcastShapes(last_axes, input->type.shape);
    if (!joint) {
      return InvalidArgument("the parameters have shapes ", ToString(last_axes), " and ",
                             ToString(input->type.shape), ", which do not broadcast");
    }
    last_axes = *std::move(joint);
  }
  KEEN_ASSIGN_OR_RETURN(Dims shape, ReadShape(call));
  if (call.signature.op->FindAttr("seed2") != kNoAttr) shape = ops::Join({shape, last_axes});
  if (shape.size() < last_axes.size() || DimSpan(shape).last(last_axes.size()) != last_axes) {
    return InvalidArgument("shape is ", ToString(shape), "; expected it to end with ",
                           ToString(last_axes), ", the shape of the parameters");
  }
  Batches batches;
  KEEN_ASSIGN_OR_RETURN(batches.result,
                        HostTensor::Allocate({call.signature.output_dtypes[0], std::move(shape)}));
  if (batches.result.type.element_count() == 0) return batches;
  batches.count = batches.sample_stride = ops::ProductOfSizes(last_axes);
  batches.samples = batches.result.type.element_count() / batches.count;
  for (const Tensor* input : inputs) {
    KEEN_ASSIGN_OR_RETURN(batches.parameters.emplace_back(),
                          BroadcastParameter(call, *input, last_axes));
  }
  return batches;
}

}  // namespace keen::random
