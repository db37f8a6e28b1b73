// What layers share in checking and preparing their inputs.
#ifndef KEEN_CPP_NN_INPUTS_HPP_
#define KEEN_CPP_NN_INPUTS_HPP_

#include <algorithm>
#include <string>

#include "keen/cpp/ops.hpp"

namespace keen {
inline namespace v1 {
namespace nn {

namespace detail {

// Without this check, an input whose last size is 1 might broadcast.
inline void CheckInput(const char* layer, const Tensor& x, int64_t width) {
  const int rank = x.rank();
  if (IsFloat(x.dtype()) && (rank < 0 || (rank > 0 && (x.size(-1) < 0 || x.size(-1) == width))))
    return;
  throw Error(TF_INVALID_ARGUMENT,
              std::string(layer) + ": the input is " + DTypeName(x.dtype()) + ToString(x.shape()) +
                  "; expected floats whose last size is " + std::to_string(width));
}

// Sizes that are unknown while tracing fit any.
inline bool MayHaveShape(const Tensor& x, const Shape& expected) {
  const Shape shape = x.shape();
  return std::equal(shape.begin(), shape.end(), expected.begin(), expected.end(),
                    [](int64_t a, int64_t b) { return a == b || a < 0 || b < 0; });
}

using keen::detail::Widened;

}  // namespace detail

}  // namespace nn
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_NN_INPUTS_HPP_
