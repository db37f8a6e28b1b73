// What goes between the brackets of `x[...]`.
#ifndef KEEN_CPP_OPS_SUBSCRIPT_HPP_
#define KEEN_CPP_OPS_SUBSCRIPT_HPP_

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "keen/cpp/ops/arguments.hpp"

namespace keen {
inline namespace v1 {

// Python's `start:stop:step`. Negative bounds count from the end, and `{}` leaves a bound out, so
// `Range(1, {})` is `1:` and `Range({}, {}, -1)` is `::-1`. A bound may be a scalar tensor.
struct Range {
  // The whole axis.
  Range() = default;
  Range(std::optional<DynamicInt> from, std::optional<DynamicInt> to, int64_t by = 1)
      : start(std::move(from)), stop(std::move(to)), step(by) {}

  std::optional<DynamicInt> start;
  std::optional<DynamicInt> stop;
  int64_t step = 1;
};

enum class IndexMarker : char { kAll, kNewAxis, kEllipsis };
// NumPy's `:`, which takes a whole axis.
inline constexpr IndexMarker kAll = IndexMarker::kAll;
// NumPy's `None`, which adds an axis of size 1.
inline constexpr IndexMarker kNewAxis = IndexMarker::kNewAxis;
// NumPy's `...`, which takes all the axes that the other indices leave.
inline constexpr IndexMarker kEllipsis = IndexMarker::kEllipsis;

// One index: an integer, a Range, a marker, a tensor of integers, or a mask of bools.
struct Index {
  enum class Kind : char { kPosition, kRange, kNewAxis, kEllipsis, kArray, kMask };

  template <typename Integer, typename = detail::IfInteger<Integer>>
  Index(Integer position) : kind(Kind::kPosition), range(position, {}) {}
  Index(Range slice) : kind(Kind::kRange), range(std::move(slice)) {}
  Index(IndexMarker marker)
      : kind(marker == kAll       ? Kind::kRange
             : marker == kNewAxis ? Kind::kNewAxis
                                  : Kind::kEllipsis) {}
  template <typename T, typename = detail::IfTensor<T>>
  Index(const T& tensor) : array(tensor) {
    const int rank = detail::KnownRank("Index", array);
    if (array.dtype() == TF_BOOL && rank > 0) {
      kind = Kind::kMask;
    } else if (!detail::IsInteger(array.dtype())) {
      detail::Refuse("Index", "got " + DTypeName(array.dtype()) + ToString(array.shape()) +
                                  "; expected integers, or bools with at least one axis");
    } else if (rank == 0) {
      kind = Kind::kPosition;
      range.start = array;
    }
  }

  Kind kind = Kind::kArray;
  Range range;  // a position is its start
  Tensor array;
};

// One index, or several in braces or in a vector.
class Subscript : public std::vector<Index> {
 public:
  template <typename T, typename = std::enable_if_t<std::is_convertible_v<const T&, Index>>>
  Subscript(const T& index) : vector{Index(index)} {}
  Subscript(std::initializer_list<Index> indices) : vector(indices) {}
  Subscript(std::vector<Index> indices) : vector(std::move(indices)) {}
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_SUBSCRIPT_HPP_
