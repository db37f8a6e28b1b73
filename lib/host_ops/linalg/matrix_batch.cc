#include "lib/host_ops/linalg/matrix_batch.h"

namespace keen::host_ops {

HostTensor SquareMatrices(const HostCall& call) {
  HostTensor matrices = Input(call, 0, 2);
  const Dims& shape = matrices.type.shape;
  Require(shape.back() == shape[shape.size() - 2], call.signature.op->inputs[0].name, " has shape ",
          shape, "; expected square matrices");
  return matrices;
}

HostTensor RightHandSides(const HostCall& call, int64_t rows) {
  HostTensor rhs = Input(call, 1, 2);
  Require(RowCount(rhs) == rows, "rhs has shape ", rhs.type.shape, "; expected ", rows, " rows");
  return rhs;
}

void RequireSameBatch(const HostTensor& matrices, const HostTensor& rhs) {
  Require(BatchShape(matrices) == BatchShape(rhs), "the matrices ", matrices.type.shape,
          " and rhs ", rhs.type.shape, " differ in their batch dimensions");
}

int64_t SourceOf(int64_t index, DimSpan batch, const HostTensor& operand) {
  const DimSpan own = BatchShape(operand);
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t i = 1; i <= own.size(); ++i) {
    const int64_t size = own[own.size() - i];
    if (size > 1) source += index % size * stride;
    index /= batch[batch.size() - i];
    stride *= size;
  }
  return source;
}

HostTensor Converted(const HostCall& call, const HostTensor& tensor, DType dtype) {
  if (tensor.type.dtype == dtype) return tensor;
  const Tensor source = Tensor::FromHost(tensor, call.device);
  return Unwrap(Unwrap(call.Apply("Cast", {&source}, {{"DstT", dtype}})).Evaluate());
}

void ForEachInBatch(const HostCall& call, DimSpan batch, double cost,
                    absl::FunctionRef<void(int64_t index)> work) {
  const int64_t count = ElementCount(batch);
  ParallelFor(count, GrainFor(cost), ThreadsFor(call, cost * count, count),
              [&](int64_t begin, int64_t end, int) {
                for (int64_t index = begin; index < end; ++index) work(index);
              });
}

void BroadcastSolveShapes(ShapeContext& op) {
  const Size rows = op.size(0, -1).is_known() ? op.size(0, -1) : op.size(1, -2);
  const PartialShape batch =
      Unwrap(Broadcasted(Subshape(op.shape(0), 0, -2), Subshape(op.shape(1), 0, -2)));
  op.Return(Concatenated({batch, OfSizes({rows, op.size(1, -1)})}));
}

}  // namespace keen::host_ops
