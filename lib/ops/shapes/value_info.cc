#include "lib/ops/shapes/value_info.h"

#include <algorithm>

#include "lib/ops/builder/require.h"

namespace keen {

ValueInfo ValueInfo::Of(HostTensor tensor) {
  ValueInfo info{tensor.type.dtype, {true, tensor.type.shape}};
  info.value = std::move(tensor);
  return info;
}

ValueInfo ValueInfo::Of(DType dtype, DimSpan shape, absl::Span<const Size> elements) {
  ValueInfo info{dtype, {true, {shape.begin(), shape.end()}}};
  Dims numbers;
  std::vector<bool> unknown;
  for (const Size element : elements) {
    numbers.push_back(element.value_or(0));
    unknown.push_back(!element.is_known() || (dtype == DType::kI32 && *element > INT32_MAX));
  }
  const auto unknown_count = std::ranges::count(unknown, true);
  if (unknown_count > 0 && unknown_count == unknown.size()) return info;
  info.value = ops::Unwrap(HostTensor::FromValues<int64_t>({dtype, info.shape.sizes}, numbers));
  if (unknown_count > 0) info.unknown_elements = std::move(unknown);
  return info;
}

Size ValueInfo::Element(int64_t index) const {
  if (!value || !kIntegerTypes.Contains(dtype)) return {};
  if (index < 0 || index >= value->type.element_count() || !IsElementKnown(index)) return {};
  return value->At<int64_t>(index);
}

PartialShape ValueInfo::AsShape() const {
  if (shape.sizes.size() != 1) return {};
  PartialShape result = OfRank(SizeAt(shape, 0));
  for (int axis = 0; axis < result.sizes.size(); ++axis) {
    result.sizes[axis] = Element(axis).stored();
  }
  return result;
}

}  // namespace keen
