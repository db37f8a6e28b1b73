// Arithmetic on shapes that are known only in part. What depends on an unknown is unknown.
#ifndef KEEN_LIB_OPS_SHAPES_PARTIAL_SHAPE_H_
#define KEEN_LIB_OPS_SHAPES_PARTIAL_SHAPE_H_

#include <algorithm>
#include <initializer_list>
#include <string>

#include "absl/status/statusor.h"
#include "lib/ops/attr_value.h"

namespace keen {

// An integer, or unknown. An overflow and a division by zero give unknown.
class Size {
 public:
  Size() = default;
  Size(int64_t value) : value_(value) {}

  bool is_known() const { return value_ != kUnknown; }
  int64_t operator*() const { return value_; }
  int64_t value_or(int64_t other) const { return is_known() ? value_ : other; }
  // As a PartialShape has it: -1 if it is unknown or negative.
  int64_t stored() const { return std::max<int64_t>(value_, -1); }
  // Whether it is known to be `number`.
  bool Is(int64_t number) const { return is_known() && value_ == number; }

  friend Size operator+(Size a, Size b);
  friend Size operator-(Size a, Size b);
  friend Size operator*(Size a, Size b);
  friend Size operator/(Size a, Size b);  // rounds towards zero

 private:
  static constexpr int64_t kUnknown = INT64_MIN;
  int64_t value_ = kUnknown;
};

Size Least(Size a, Size b);
Size Greatest(Size a, Size b);

inline Size RankOf(const PartialShape& shape) {
  return shape.has_rank ? Size(std::ssize(shape.sizes)) : Size();
}
// A negative axis counts from the end. The size is unknown if there is no such axis.
Size SizeAt(const PartialShape& shape, int64_t axis);
Size ElementCountOf(const PartialShape& shape);
// Whether the shape is that of a tensor: every size is known, and their product fits.
bool IsStatic(const PartialShape& shape);

PartialShape OfSizes(absl::Span<const Size> sizes);
// With unknown sizes. The rank is unknown too if no tensor has such a rank.
PartialShape OfRank(Size rank);
// The axes from `begin` up to `end`, as Python slices them.
PartialShape Subshape(const PartialShape& shape, int64_t begin, int64_t end = INT64_MAX);
PartialShape Concatenated(std::initializer_list<PartialShape> parts);
// Unchanged if there is no such axis.
PartialShape WithSize(PartialShape shape, int64_t axis, Size size);

// With an axis taken out, or put in so that it becomes `axis`. These throw ops::Failure if the
// rank is known and has no such axis.
PartialShape WithoutAxis(PartialShape shape, int64_t axis);
PartialShape WithNewAxis(PartialShape shape, int64_t axis, Size size);

// What the two say together. INVALID_ARGUMENT if they contradict each other.
absl::StatusOr<PartialShape> Merge(const PartialShape& a, const PartialShape& b);
// What the two have in common, for a value that may have either.
PartialShape Either(const PartialShape& a, const PartialShape& b);
// NumPy's rule. INVALID_ARGUMENT if no sizes fit it.
absl::StatusOr<PartialShape> Broadcasted(const PartialShape& a, const PartialShape& b);

// "[?,3]", or "[*]" for an unknown rank.
std::string ToString(const PartialShape& shape);

}  // namespace keen

#endif  // KEEN_LIB_OPS_SHAPES_PARTIAL_SHAPE_H_
