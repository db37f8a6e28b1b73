// Bounds on a kernel's indices over a box of its loops, by interval arithmetic.
#ifndef KEEN_LIB_COMPILER_KERNEL_RANGES_H_
#define KEEN_LIB_COMPILER_KERNEL_RANGES_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lib/compiler/kernel/kernel.h"

namespace keen::compiler {

// Both ends are included.
struct Interval {
  bool Contains(const Interval& other) const {
    return least <= other.least && other.greatest <= greatest;
  }
  Interval Hull(const Interval& other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }

  int64_t least;
  int64_t greatest;
};

// The kernel has no parameters.
class Ranges {
 public:
  // Stands for a value of which nothing is known.
  static constexpr Interval kUnknown = {-(int64_t{1} << 60), int64_t{1} << 60};

  static std::vector<Interval> WholeBox(const Kernel& kernel);

  // `box` has the counters of each loop.
  Ranges(const Kernel& kernel, std::vector<Interval> box);

  Interval Of(NodeId node) const { return nodes_[node]; }
  Interval Of(const Index& index) const;

 private:
  Interval Evaluate(const Node& node) const;

  std::vector<Interval> box_;
  std::vector<Interval> nodes_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_KERNEL_RANGES_H_
