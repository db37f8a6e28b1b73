// Adding up the slices of a sparse gradient that belong to the same row.
#ifndef KEEN_CPP_OPTIM_ROW_SUMS_HPP_
#define KEEN_CPP_OPTIM_ROW_SUMS_HPP_

#include "keen/cpp/nn/gradients.hpp"

namespace keen {
inline namespace v1 {
namespace optim::detail {

// No shape here depends on how many of the rows differ, so every batch runs the same kernels.
struct RowSums {
  explicit RowSums(const Gradient& gradient)
      : count(Op("Size", {gradient.rows}).Result()),
        groups(Op("Unique", {gradient.rows}).Results(2)[1]),
        sums(Op("UnsortedSegmentSum", {nn::detail::Widened(gradient.values), groups, count})
                 .Result()) {}

  // For each slice, the sum of its row.
  Tensor OfSlices() const { return Gather(sums, groups); }
  // For each slice, its row's entry of `values` if it is the row's first slice, and else zeros.
  Tensor InFirstSlices(const Tensor& values) const {
    const Tensor slices = Op("Range", {Tensor(0), count, Tensor(1)}).Result();
    const Tensor first = Op("UnsortedSegmentMin", {slices, groups, count}).Result();
    // The padding has no slice, and a negative index drops it.
    const Tensor targets = Where(first < count, first, Tensor(-1));
    return Op("UnsortedSegmentSum", {values, targets, count}).Result();
  }

  Tensor count;   // of the slices
  Tensor groups;  // for each slice, the index of its sum
  Tensor sums;    // one for each distinct row, and then zeros up to `count`
};

}  // namespace optim::detail
}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPTIM_ROW_SUMS_HPP_
