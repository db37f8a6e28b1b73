// How a kernel's loops map to blocks and threads. A function of the kernel alone.
#ifndef KEEN_LIB_COMPILER_GPU_SCHEDULE_H_
#define KEEN_LIB_COMPILER_GPU_SCHEDULE_H_

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/compiler/kernel/kernel.h"

namespace keen::compiler {

inline constexpr int kWarpSize = 32;

// For loops, reductions, scans and scatters. A task is a point of the parallel loops, or a vector
// of them, and belongs to a team of threads.
struct TeamSchedule {
  int lane_loop = 0;      // Neighbouring threads are neighbours along it.
  int width = 1;          // A thread takes this many of its steps at once, by aligned accesses.
  bool has_tail = false;  // Its extent may be no multiple of that.
  // The threads of a team take turns along this reduced loop. If that is the lane loop they are
  // neighbours; if not, each is in another warp.
  int shared_loop = -1;
  int team_size = 1;
  // A scatter has this many tasks for each point. All read every index, and each applies the
  // updates to the rows that it owns, so that those of one element keep their order.
  int owners = 1;
  std::vector<int> task_loops;  // the parallel ones, slowest first
};

// A block takes a square of two loops, and turns some loads in shared memory.
struct TransposeSchedule {
  static constexpr int kSide = 32;

  int lane_loop = 0;
  int other_loop = 0;  // along which those loads are contiguous
  std::vector<NodeId> turned_loads;
};

// A block takes a square of a matmul's result, and goes through the depth in shared memory.
struct TileSchedule {
  static constexpr int kSide = 64;

  bool uses_tensor_cores = false;
};

struct GpuSchedule {
  // Equal for two schedules of a kernel only if they give the same code.
  std::string ToString() const;

  std::variant<TeamSchedule, TransposeSchedule, TileSchedule> tiling;
  int64_t blocks = 1;
  DType task_dtype = DType::kU32;  // or u64, if the grid's threads need it
};

// The code is to be made from `generic`, which is `kernel` with any number of parameters.
// RESOURCE_EXHAUSTED if no grid has enough blocks.
absl::StatusOr<GpuSchedule> ScheduleForGpu(const Kernel& kernel, const Kernel& generic);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_GPU_SCHEDULE_H_
