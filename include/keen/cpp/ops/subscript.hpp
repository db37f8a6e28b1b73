// What goes between the brackets of `x[...]`.
#ifndef KEEN_CPP_OPS_SUBSCRIPT_HPP_
#define KEEN_CPP_OPS_SUBSCRIPT_HPP_

#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "keen/cpp/ops/arguments.hpp"
#include "keen/indexing.h"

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

// An index that has no values: kAll, kNewAxis or kEllipsis.
struct IndexMarker {
  KEEN_IndexKind kind;
};
// NumPy's `:`, which takes a whole axis.
inline constexpr IndexMarker kAll{KEEN_INDEX_RANGE};
// NumPy's `None`, which adds an axis of size 1.
inline constexpr IndexMarker kNewAxis{KEEN_INDEX_NEW_AXIS};
// NumPy's `...`, which takes all the axes that the other indices leave.
inline constexpr IndexMarker kEllipsis{KEEN_INDEX_ELLIPSIS};

// One index: an integer, a Range, a marker, a tensor of integers, or a mask of bools.
class Index {
 public:
  template <typename Integer, typename = detail::IfInteger<Integer>>
  Index(Integer position) : range_(position, {}) {}
  Index(Range range) : kind_(KEEN_INDEX_RANGE), range_(std::move(range)) {}
  Index(IndexMarker marker) : kind_(marker.kind) {}
  template <typename T, typename = detail::IfTensor<T>>
  Index(const T& tensor) : tensor_(tensor) {
    tensor_.CheckedHandle("Index");
  }

  // As the C API takes it, with borrowed handles.
  KEEN_Index ToC() const {
    if (!tensor_.is_null()) return {kind_, {true, 0, tensor_.handle()}, {}, 1};
    const auto bound = [](const std::optional<DynamicInt>& value) {
      return value ? KEEN_IndexValue{true, value->number(), value->scalar().handle()}
                   : KEEN_IndexValue{};
    };
    return {kind_, bound(range_.start), bound(range_.stop), range_.step};
  }

 private:
  KEEN_IndexKind kind_ = KEEN_INDEX_AT;
  Range range_;  // a position is its start
  Tensor tensor_;
};

// One index, or several in braces or in a vector.
class Subscript {
 public:
  template <typename T, typename = std::enable_if_t<std::is_convertible_v<const T&, Index>>>
  Subscript(const T& index) : indices_{Index(index)} {}
  Subscript(std::initializer_list<Index> indices) : indices_(indices) {}
  Subscript(std::vector<Index> indices) : indices_(std::move(indices)) {}

  int size() const { return static_cast<int>(indices_.size()); }
  // As the C API takes it, with borrowed handles.
  std::vector<KEEN_Index> ToC() const {
    std::vector<KEEN_Index> indices(indices_.size());
    for (size_t i = 0; i < indices.size(); ++i) indices[i] = indices_[i].ToC();
    return indices;
  }

 private:
  std::vector<Index> indices_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_SUBSCRIPT_HPP_
