// Ops that pick elements, and give as many results as they find.
#include <algorithm>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/ops/families.h"

namespace keen {
namespace {

using namespace host_ops;

void Where(HostCall& call) {
  const Tensor& input = *call.inputs[0];
  Tensor mask = input;
  if (input.type.dtype != DType::kBool) {
    HostTensor zero = Allocate(input.type.dtype, {});
    std::memset(zero.data(), 0, zero.type.byte_size());
    const Tensor operand = Tensor::FromHost(std::move(zero), call.device);
    mask = Unwrap(call.Apply("NotEqual", {&input, &operand}));
  }
  const HostTensor values = Unwrap(mask.Evaluate());
  const absl::Span<const uint8_t> flags(values.data<uint8_t>(), input.type.element_count());
  const int rank = input.type.rank();
  HostTensor result =
      Allocate(DType::kI64, {std::ssize(flags) - std::ranges::count(flags, 0), rank});
  auto* out = result.data<int64_t>();
  Dims index(rank);
  for (uint8_t flag : flags) {
    if (flag != 0) out = std::ranges::copy(index, out).out;
    for (int axis = rank - 1; axis >= 0 && ++index[axis] == input.type.shape[axis]; --axis) {
      index[axis] = 0;
    }
  }
  call.Return(std::move(result));
}

}  // namespace

void DefineSelectionOps(OpRegistry& registry) {
  registry.Define("Where")
      .Type("T", kNumberTypes | DType::kBool, DType::kBool)
      .Input("input: T")
      .Output("index: i64")
      .NoGradient()
      .RunOnHost(Checked(Where));
}

}  // namespace keen
