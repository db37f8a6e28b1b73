// The first values of parameters.
#ifndef KEEN_CPP_NN_INITIALIZERS_HPP_
#define KEEN_CPP_NN_INITIALIZERS_HPP_

#include <cmath>
#include <functional>
#include <utility>

#include "keen/cpp/mode.hpp"
#include "keen/cpp/ops.hpp"
#include "keen/cpp/random.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

// Gives an f32 tensor of a shape.
using Initializer = std::function<Tensor(const Shape&)>;

inline Initializer Constant(double value) {
  return [value](const Shape& shape) { return Full(shape, value); };
}

// With a mean of 0.
inline Initializer Normal(double deviation) {
  return [deviation](const Shape& shape) { return RandomNormal(shape) * deviation; };
}

// Between -bound and bound.
inline Initializer Uniform(double bound) {
  return [bound](const Shape& shape) { return RandomUniform(shape) * (2 * bound) - bound; };
}

// PyTorch's default for a layer in which each output sums `inputs` products.
inline Initializer UniformByFanIn(int64_t inputs) {
  return Uniform(inputs > 0 ? 1 / std::sqrt(static_cast<double>(inputs)) : 0);
}

// Makes a module whose parameters have no values and take no memory, for LoadState to fill.
template <typename Model, typename... Arguments>
Model SkipInit(Arguments&&... arguments) {
  const keen::detail::SkippingInitializers skipping;
  return Model(std::forward<Arguments>(arguments)...);
}

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_INITIALIZERS_HPP_
