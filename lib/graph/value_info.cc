#include "lib/graph/value_info.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace keen::graph {

ValueInfo ValueInfo::Of(HostTensor tensor) {
  ValueInfo info{tensor.type.dtype, {true, tensor.type.shape}};
  info.value = std::move(tensor);
  return info;
}

bool IsStatic(const PartialShape& shape) {
  return shape.has_rank && std::ranges::count(shape.sizes, -1) == 0 && CheckShape(shape.sizes).ok();
}

absl::StatusOr<PartialShape> Merge(const PartialShape& a, const PartialShape& b) {
  if (!a.has_rank || !b.has_rank) return a.has_rank ? a : b;
  PartialShape merged = a;
  bool agree = a.sizes.size() == b.sizes.size();
  for (size_t axis = 0; agree && axis < a.sizes.size(); ++axis) {
    if (a.sizes[axis] < 0) merged.sizes[axis] = b.sizes[axis];
    agree = b.sizes[axis] < 0 || b.sizes[axis] == merged.sizes[axis];
  }
  if (agree) return merged;
  return InvalidArgument("shapes ", ToString(a), " and ", ToString(b), " are not compatible");
}

std::string ToString(const PartialShape& shape) {
  if (!shape.has_rank) return "[*]";
  const auto append = [](std::string* text, int64_t size) {
    absl::StrAppend(text, size < 0 ? "?" : absl::StrCat(size));
  };
  return absl::StrCat("[", absl::StrJoin(shape.sizes, ",", append), "]");
}

}  // namespace keen::graph
