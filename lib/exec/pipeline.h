// Consecutive launches that run tile by tile, so that what one hands to the next stays in the cache
// and is never stored whole.
#ifndef KEEN_LIB_EXEC_PIPELINE_H_
#define KEEN_LIB_EXEC_PIPELINE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "lib/exec/launch.h"

namespace keen {

// The tasks of each launch fall into equal groups, called slabs. A tile runs some slabs of each.
struct Pipeline {
  struct Stage {
    int64_t slabs;
    // The result of every stage but the last. A thread keeps its part in scratch memory.
    int local_buffer = -1;
    size_t scratch_offset = 0;
  };

  // What a stage does for one tile.
  struct Step {
    int64_t first_slab;
    int64_t end_slab;
    int64_t first_byte = 0;  // that those slabs write of the local buffer
    int64_t end_byte = 0;
  };

  // Elements of `limit_buffer`, which has i32s. The greatest is how far the tile's stages need to
  // go along their limited extents.
  struct LimitRange {
    int64_t begin;
    int64_t end;
  };

  // What the launches of one run are given. `packed` may be empty.
  struct Bindings {
    absl::Span<const Launch> launches;
    absl::Span<const KernelCall* const> calls;
    absl::Span<const Ref<Buffer>> packed;
    absl::Span<char* const> addresses;  // by buffer
  };

  // Whether two tiles need the same slab of a stage.
  bool HasOverlaps() const;
  int64_t tiles() const { return std::ssize(steps) / std::ssize(stages); }
  // For each thread.
  size_t ScratchBytes(absl::Span<const KernelCall* const> calls) const;
  void Run(const Bindings& bindings, int max_threads, char* scratch) const;

  size_t first_launch = 0;
  std::vector<Stage> stages;
  std::vector<Step> steps;  // tile by tile
  size_t local_bytes = 0;   // a multiple of Buffer::kAlignment
  int threads = 1;
  int limit_buffer = -1;
  std::vector<LimitRange> limit_ranges;  // for each tile, or none
  std::shared_ptr<const LaunchProfile> profile;
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_PIPELINE_H_
