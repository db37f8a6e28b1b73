// Arithmetic on shapes and axes. Whatever is out of range or overflows is rejected.
#ifndef KEEN_LIB_OPS_BUILDER_SHAPES_H_
#define KEEN_LIB_OPS_BUILDER_SHAPES_H_

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "lib/support/tensor_type.h"

namespace keen::ops {

// `name` is what the message calls the tensor.
void RequireRank(absl::string_view name, DimSpan shape, int lowest, int highest);
void RequireShape(absl::string_view name, DimSpan shape, DimSpan expected);

// An axis in [0, rank), from one that may count from the end.
int NormalizeAxis(int64_t axis, int rank);

// NumPy's rule. The first gives nothing where the second rejects.
std::optional<Dims> TryBroadcastShapes(DimSpan a, DimSpan b);
Dims BroadcastShapes(DimSpan a, DimSpan b);

// The lists, one after another.
Dims Join(std::initializer_list<DimSpan> lists);

int64_t AddSizes(int64_t a, int64_t b);
int64_t MultiplySizes(int64_t a, int64_t b);
// For a part of a shape, which may overflow where the whole, being empty, does not.
int64_t ProductOfSizes(DimSpan sizes);

// The narrower of i32 and i64 that holds every index into `size` elements.
DType IndexTypeFor(int64_t size);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_SHAPES_H_
