#include "lib/ops/shapes/partial_shape.h"

#include "absl/strings/str_join.h"
#include "lib/ops/builder/shapes.h"
#include "lib/support/status.h"

namespace keen {
namespace {

bool AreKnown(Size a, Size b) { return a.is_known() && b.is_known(); }

}  // namespace

Size operator+(Size a, Size b) {
  int64_t sum = 0;
  return AreKnown(a, b) && !__builtin_add_overflow(*a, *b, &sum) ? Size(sum) : Size();
}

Size operator-(Size a, Size b) { return a + b * -1; }

Size operator*(Size a, Size b) {
  int64_t product = 0;
  if (a.Is(0) || b.Is(0)) return 0;
  return AreKnown(a, b) && !__builtin_mul_overflow(*a, *b, &product) ? Size(product) : Size();
}

Size operator/(Size a, Size b) { return AreKnown(a, b) && *b != 0 ? Size(*a / *b) : Size(); }

Size Least(Size a, Size b) { return AreKnown(a, b) ? Size(std::min(*a, *b)) : Size(); }

Size Greatest(Size a, Size b) { return AreKnown(a, b) ? Size(std::max(*a, *b)) : Size(); }

Size SizeAt(const PartialShape& shape, int64_t axis) {
  if (axis < 0) axis += std::ssize(shape.sizes);
  const bool is_known = axis >= 0 && axis < std::ssize(shape.sizes) && shape.sizes[axis] >= 0;
  return is_known ? Size(shape.sizes[axis]) : Size();
}

Size ElementCountOf(const PartialShape& shape) {
  Size count = shape.has_rank ? Size(1) : Size();
  for (int axis = 0; axis < shape.sizes.size(); ++axis) count = count * SizeAt(shape, axis);
  return count;
}

bool IsStatic(const PartialShape& shape) {
  return shape.has_rank && std::ranges::count(shape.sizes, -1) == 0 && CheckShape(shape.sizes).ok();
}

PartialShape OfSizes(absl::Span<const Size> sizes) {
  PartialShape shape{.has_rank = true};
  for (const Size size : sizes) shape.sizes.push_back(size.stored());
  return shape;
}

PartialShape OfRank(Size rank) {
  if (rank.stored() < 0 || *rank > kMaxRank) return {};
  return {true, Dims(*rank, -1)};
}

PartialShape Subshape(const PartialShape& shape, int64_t begin, int64_t end) {
  if (!shape.has_rank) return {};
  const int64_t rank = std::ssize(shape.sizes);
  const auto place = [&](int64_t axis) {
    return shape.sizes.begin() + std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  return {true, Dims(place(begin), std::max(place(begin), place(end)))};
}

PartialShape Concatenated(std::initializer_list<PartialShape> parts) {
  PartialShape whole{.has_rank = true};
  for (const PartialShape& part : parts) {
    if (!part.has_rank) return {};
    whole.sizes.insert(whole.sizes.end(), part.sizes.begin(), part.sizes.end());
  }
  return whole;
}

PartialShape WithSize(PartialShape shape, int64_t axis, Size size) {
  if (axis < 0) axis += std::ssize(shape.sizes);
  if (axis >= 0 && axis < std::ssize(shape.sizes)) shape.sizes[axis] = size.stored();
  return shape;
}

PartialShape WithoutAxis(PartialShape shape, int64_t axis) {
  const int rank = static_cast<int>(shape.sizes.size());
  if (shape.has_rank) shape.sizes.erase(shape.sizes.begin() + ops::NormalizeAxis(axis, rank));
  return shape;
}

PartialShape WithNewAxis(PartialShape shape, int64_t axis, Size size) {
  const int rank = static_cast<int>(shape.sizes.size()) + 1;
  if (shape.has_rank)
    shape.sizes.insert(shape.sizes.begin() + ops::NormalizeAxis(axis, rank), size.stored());
  return shape;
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

PartialShape Either(const PartialShape& a, const PartialShape& b) {
  if (!a.has_rank || !b.has_rank || a.sizes.size() != b.sizes.size()) return {};
  PartialShape common = a;
  for (size_t axis = 0; axis < a.sizes.size(); ++axis) {
    if (a.sizes[axis] != b.sizes[axis]) common.sizes[axis] = -1;
  }
  return common;
}

absl::StatusOr<PartialShape> Broadcasted(const PartialShape& a, const PartialShape& b) {
  if (!a.has_rank || !b.has_rank) return PartialShape{};
  const bool is_a_longer = a.sizes.size() >= b.sizes.size();
  PartialShape result = is_a_longer ? a : b;
  const Dims& shorter = is_a_longer ? b.sizes : a.sizes;
  auto* size = result.sizes.end() - shorter.size();
  for (const int64_t other : shorter) {
    if (*size == 1 || (*size < 0 && other != 1)) {
      *size = other;
    } else if (other >= 0 && other != 1 && other != *size) {
      return InvalidArgument("shapes ", ToString(a), " and ", ToString(b), " do not broadcast");
    }
    ++size;
  }
  return result;
}

std::string ToString(const PartialShape& shape) {
  if (!shape.has_rank) return "[*]";
  const auto append = [](std::string* text, int64_t size) {
    absl::StrAppend(text, size < 0 ? "?" : absl::StrCat(size));
  };
  return absl::StrCat("[", absl::StrJoin(shape.sizes, ",", append), "]");
}

}  // namespace keen
