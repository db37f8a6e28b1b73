// Reverse-mode differentiation of what a Builder has recorded.
#ifndef KEEN_LIB_OPS_BUILDER_DIFFERENTIATE_H_
#define KEEN_LIB_OPS_BUILDER_DIFFERENTIATE_H_

#include <optional>
#include <vector>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

struct Seed {
  Value result;
  Value gradient;  // of the result's type
};

// Adds the instructions that compute the gradient of each of `sources`, which has its type. There
// is none for a source that no differentiable path leads from. A complex gradient has the
// derivatives by the two parts as its parts, which is TensorFlow's convention.
std::vector<std::optional<Value>> Differentiate(absl::Span<const Seed> seeds, Values sources);

// `gradient` with the shape and the dtype of `x`, whose broadcast it may be the gradient of.
Value FitGradient(Value gradient, Value x);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_DIFFERENTIATE_H_
