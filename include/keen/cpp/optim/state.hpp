// Making the state of training, and checking that a saved one fits.
#ifndef KEEN_CPP_OPTIM_STATE_HPP_
#define KEEN_CPP_OPTIM_STATE_HPP_

#include <string>

#include "keen/cpp/sharding.hpp"
#include "keen/cpp/variable.hpp"

namespace keen {
inline namespace v1 {
namespace optim::detail {

// Zeros of at least 32 bits, with the parameter's shape, device and sharding.
inline Variable NewSlot(const Variable& parameter) {
  const Tensor value = parameter;
  Variable slot(ZerosLike(Cast(value, value.dtype() == TF_DOUBLE ? TF_DOUBLE : TF_FLOAT))
                    .CopyTo(parameter.resource().device()));
  if (const Shards shards(value); shards.size() > 0)
    shards.mesh().ShardVariable(slot, shards.splits());
  return slot;
}

// Such as "f32[2,3]".
inline std::string TypeText(TF_DataType dtype, const Shape& shape) {
  return DTypeName(dtype) + ToString(shape);
}

// Throws the first difference, after the words of `problem`.
inline void CheckSameTypes(const std::string& problem, const NamedTensors& tensors,
                           const NamedTensors& expected) {
  const auto fail = [&](const std::string& name, const std::string& difference) {
    throw Error(TF_INVALID_ARGUMENT, problem + ": \"" + name + "\" is " + difference);
  };
  for (const auto& [name, tensor] : expected) {
    const auto found = tensors.find(name);
    if (found == tensors.end() || found->second.is_null()) fail(name, "missing");
    const Tensor& given = found->second;
    if (given.dtype() == tensor.dtype() && given.shape() == tensor.shape()) continue;
    fail(name, TypeText(given.dtype(), given.shape()) + "; expected " +
                   TypeText(tensor.dtype(), tensor.shape()));
  }
  for (const auto& [name, tensor] : tensors) {
    if (expected.count(name) == 0) fail(name, "not expected");
  }
}

}  // namespace optim::detail
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_STATE_HPP_
