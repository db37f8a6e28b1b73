// The rows of a ragged tensor: row i has the values from splits[i] to before splits[i + 1].
#ifndef KEEN_LIB_HOST_OPS_ROW_SPLITS_H_
#define KEEN_LIB_HOST_OPS_ROW_SPLITS_H_

#include <algorithm>

#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {

inline Dims IntegersOf(const HostTensor& tensor) {
  Dims values(tensor.type.element_count());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = tensor.At<int64_t>(i);
  return values;
}

inline Dims RowSplits(const Tensor& input, int64_t value_count) {
  Require(input.type.rank() == 1, "row splits are ", input.type, "; expected a vector");
  Dims splits = IntegersOf(Unwrap(input.Evaluate()));
  Require(!splits.empty() && splits.front() == 0 && splits.back() <= value_count &&
              std::ranges::is_sorted(splits),
          "the ", splits.size(), " row splits do not rise from 0 to at most ", value_count);
  return splits;
}

inline void ReturnSplits(HostCall& call, const Dims& splits) {
  const DType dtype = call.signature.attr<DType>("Tsplits");
  RequireCountFits(splits.back(), dtype);
  call.Return(IntegerVector(dtype, splits));
}

inline OpDefBuilder WithSplitsType(OpDefBuilder op) {
  return op.Type("Tsplits", kIndexTypes, DType::kI64).NoGradient();
}

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_ROW_SPLITS_H_
