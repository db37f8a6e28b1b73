#include "lib/host_ops/checked_call.h"

#include <algorithm>

#include "lib/runtime/context.h"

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
  return CatchFailure(std::move(function));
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

int ThreadsFor(const HostCall& call, double operations) {
  return static_cast<int>(
      std::clamp<double>(operations / kOperationsPerThread, 1, call.context().max_threads()));
}

Ref<Handle> GradientOps::Int(int64_t value) const {
  return HandleFromHost(Unwrap(HostTensor::FromValues<int64_t>({DType::kI32, {}}, {value})));
}

Ref<Handle> GradientOps::Ints(DimSpan values) const {
  return HandleFromHost(
      Unwrap(HostTensor::FromValues({DType::kI32, {std::ssize(values)}}, values)));
}

}  // namespace keen::host_ops
