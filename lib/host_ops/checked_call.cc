#include "lib/host_ops/checked_call.h"

#include <algorithm>

#include "lib/runtime/context/context.h"

namespace keen::host_ops {
namespace {

constexpr double kOperationsPerThread = 1 << 16;

template <typename Call>
auto CatchFailure(std::function<void(Call&)> function) {
  return [function = std::move(function)](Call& call) {
    try {
      function(call);
      return absl::OkStatus();
    } catch (const ops::Failure& failure) {
      return failure.status;
    }
  };
}

}  // namespace

std::function<absl::Status(HostCall&)> Checked(std::function<void(HostCall&)> function) {
  return HostOnlyFunction{CatchFailure(std::move(function))};
}

std::function<absl::Status(BackwardCall&)> CheckedGradient(
    std::function<void(BackwardCall&)> function) {
  return CatchFailure(std::move(function));
}

HostTensor Input(const HostCall& call, int position, int lowest_rank, int highest_rank) {
  const Tensor& input = *call.inputs[position];
  ops::RequireRank(call.signature.op->inputs[position].name, input.type.shape, lowest_rank,
                   highest_rank);
  return Unwrap(input.Evaluate());
}

HostTensor Allocate(DType dtype, DimSpan shape) {
  return Unwrap(HostTensor::Allocate({dtype, Dims(shape.begin(), shape.end())}));
}

HostTensor Zeros(DType dtype, DimSpan shape) {
  HostTensor zeros = Allocate(dtype, shape);
  std::fill_n(zeros.data(), zeros.type.byte_size(), 0);
  return zeros;
}

HostTensor IntegerVector(DType dtype, DimSpan values) {
  return Unwrap(HostTensor::FromValues({dtype, {std::ssize(values)}}, values));
}

void RequireCountFits(int64_t count, DType dtype) {
  Require(count <= static_cast<int64_t>(HighestBits(dtype)), count,
          " elements are too many for indices of ", dtype);
}

int ThreadsFor(const HostCall& call, double operations, int64_t tasks) {
  const double useful = std::min(operations / kOperationsPerThread, static_cast<double>(tasks));
  return static_cast<int>(std::clamp<double>(useful, 1, call.context().max_threads()));
}

int64_t GrainFor(double operations) {
  return 1 + static_cast<int64_t>(kOperationsPerThread / 4 / (operations + 1));
}

Ref<Handle> GradientOps::Int(int64_t value) const {
  return HandleFromHost(Unwrap(HostTensor::FromValues<int64_t>({DType::kI32, {}}, {value})));
}

Ref<Handle> GradientOps::Ints(DimSpan values) const {
  return HandleFromHost(IntegerVector(DType::kI32, values));
}

Ref<Handle> GradientOps::Last(const Ref<Handle>& vector) const {
  return (*this)("StridedSlice", {vector, Ints({-1}), Ints({0}), Ints({1})},
                 {{"shrink_axis_mask", int64_t{1}}});
}

Ref<Handle> GradientOps::OutputGradient(size_t index) const {
  const Ref<Handle>& gradient = call_.output_gradients[index];
  return gradient ? gradient : (*this)("ZerosLike", {call_.outputs[index]});
}

}  // namespace keen::host_ops
