// Divides consecutive kernels into tiles, each of which takes a little of the first kernel's work
// through all the others.
#ifndef KEEN_LIB_COMPILER_STAGES_TILING_H_
#define KEEN_LIB_COMPILER_STAGES_TILING_H_

#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "lib/compiler/cpu/target.h"
#include "lib/compiler/kernel/kernel.h"
#include "lib/compiler/kernel/ranges.h"
#include "lib/exec/pipeline.h"

namespace keen::compiler {

// The slabs of a kernel. Its points are those of the loops up to the sliced one, counted row-major.
class Slabs {
 public:
  Slabs(const Kernel& kernel, const Slicing& slicing);

  int64_t count() const { return points_ / extent_ * per_line_; }
  int64_t points() const { return points_; }
  int64_t FirstPoint(int64_t slab) const {
    return slab / per_line_ * extent_ + slab % per_line_ * slicing_.step;
  }
  int64_t SlabAt(int64_t point) const {
    return point / extent_ * per_line_ + point % extent_ / slicing_.step;
  }
  // The elements that the kernel reaches through `index` at these points.
  Interval Footprint(const Index& index, Interval points) const;

 private:
  Interval Bound(const Index& index, Interval points) const;
  void Cover(const Index& index, Interval points, Interval& known) const;

  const Kernel* kernel_;
  Slicing slicing_;
  int64_t extent_;
  int64_t per_line_;
  int64_t points_ = 1;
};

// A kernel that may be a stage. Each but the first reads the one result of that before it.
struct Link {
  const Kernel* kernel;
  int argument = -1;            // through which it does so
  int64_t byte_offset = 0;      // of that
  bool rhs_is_weights = false;  // of its dot
};

struct Tiling {
  std::vector<Slicing> slicings;
  Pipeline pipeline;  // without its buffers
};

// Nothing if the kernels cannot be tiled, or are better off without.
std::optional<Tiling> Tile(absl::Span<const Link> links, const CpuTarget& target, int threads);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_STAGES_TILING_H_
