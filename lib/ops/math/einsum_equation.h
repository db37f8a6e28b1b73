// The equation of Einsum, such as "...ij,...jk->...ik".
#ifndef KEEN_LIB_OPS_MATH_EINSUM_EQUATION_H_
#define KEEN_LIB_OPS_MATH_EINSUM_EQUATION_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "lib/ops/shapes/value_info.h"

namespace keen::ops {

// An equation fitted to its operands. Every axis has a label: its letter, or a negative number
// that counts back from the end of an ellipsis.
struct EinsumEquation {
  // Rejects an equation that is malformed or does not fit. A size of -1 is unknown.
  static EinsumEquation Parse(absl::string_view text, absl::Span<const DimSpan> operands);

  std::vector<Dims> inputs;
  Dims output;
  // By label. An axis of an ellipsis may have size 1 instead.
  absl::flat_hash_map<int64_t, int64_t> sizes;
};

PartialShape EinsumShape(absl::string_view text, absl::Span<const ValueInfo> operands);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_MATH_EINSUM_EQUATION_H_
