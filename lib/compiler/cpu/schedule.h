// How a kernel's loops map to threads, vectors and registers. A function of the kernel and the
// target, and never of values or timings. For a generic kernel, sizes here may be parameters too.
//
// The order in which a sum adds follows from the kernel at its real sizes alone. So generic code,
// exact code and the kernel interpreter give the same bits.
#ifndef KEEN_LIB_COMPILER_CPU_SCHEDULE_H_
#define KEEN_LIB_COMPILER_CPU_SCHEDULE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lib/compiler/cpu/target.h"
#include "lib/compiler/kernel/shape_history.h"
#include "lib/exec/launch.h"
#include "lib/exec/packed_operand.h"

namespace keen::compiler {

// For loops, reductions, scans and scatters.
struct LoopSchedule {
  int64_t BlockOf(int loop) const { return loop == lane_loop || loop == square_loop ? block : 1; }

  int lane_loop = 0;  // the loop that is vectorised
  int width = 1;      // its lanes, which may span several registers
  // If that loop is parallel, a task covers this much of it.
  int64_t block = 1;
  // The parallel loops as they make up a task's number, slowest first.
  std::vector<int> task_loops;
  // How many of the innermost reduced loops are unrolled, if the vectorised loop is parallel.
  int unrolled_loops = 0;
  // Whether each pass of the innermost one has totals of its own, so that none waits for another.
  bool sums_lines_apart = false;
  // Costly nodes that one sweep over a row leaves in scratch memory for a later one.
  std::vector<NodeId> kept_nodes;
  int64_t kept_stride_bytes = 0;
  bool prefetches = false;
  // For sliding windows: a task covers all of this loop and of the vectorised one. It sums `jam`
  // neighbouring windows at once, which then share their loads. -1 for none.
  int jam_loop = -1;
  int jam = 1;
  int epilogue_vectors = 1;  // how many vectors of those totals the epilogue takes at once
  // For transposed loads, the loop that they follow. It is blocked like the vectorised one, and the
  // two are the last of `task_loops`. -1 for none.
  int square_loop = -1;
};

// A task multiplies a block of rows by a panel of columns. It goes through the depth in blocks,
// and through the rows in tiles whose sums stay in registers.
struct DotSchedule {
  int64_t tile_width() const { return int64_t{tile_vectors} * lanes; }
  int64_t panel_width() const { return tile_width() / tile_panels; }
  // Whether the caller says, at the start of scratch memory, what to prefetch last.
  bool streams() const { return tile_panels > 1 && prefetches_next_panel; }
  int64_t sums_offset_bytes() const { return streams() ? kCacheLine : 0; }

  int lanes = 1;
  int tile_rows = 1;
  int tile_vectors = 1;
  // How many prepacked panels a tile spans. A core reads memory faster in several places at once.
  int tile_panels = 1;
  int64_t block_rows = 1;  // a multiple of tile_rows
  int64_t block_depth = 1;
  bool splits_depth = false;
  bool unrolls_depth = false;
  bool prefetches_for_epilogue = false;
  // Whether each of a tile's sums has the epilogue's code to itself, and never leaves its register.
  bool unrolls_epilogue = false;
  int epilogue_vectors = 1;  // how many it takes at once otherwise, at most
  // For a right operand that comes from beyond L2, and lies in panels.
  bool prefetches_next_panel = false;
  // For a left operand that is transposed, or in short runs. No hardware prefetcher follows those.
  bool prefetches_next_rows = false;
  // Whether a last tile repeats its last row. Otherwise it moves up to fit.
  bool clamps_rows = false;
  // Whether a narrow right operand is converted as it is packed. Otherwise each tile converts it.
  bool widens_panel = false;
  // Whether the panel is first copied to scratch memory, at this offset, with its rows adjacent.
  bool packs_panel = false;
  bool packs_by_squares = false;  // which transposes it
  int64_t panel_offset_bytes = 0;
  // Set if the caller may give the whole right operand in panels already.
  std::optional<PackedOperand> packed_operand;
};

struct Schedule {
  // Equal for two schedules of a kernel only if they give the same code.
  std::string ToString() const;

  std::variant<LoopSchedule, DotSchedule> tiling;
  // Whether the code has interleaved vectors, whose instructions must stay in their order.
  bool interleaves = false;
  int64_t tasks = 1;
  int64_t scratch_bytes = 0;
  double nanoseconds = 0;  // a guess at one thread's time for all tasks
};

// `threads` affects how work is divided, never a result. The code is to be made from `generic`,
// which is `kernel` with any number of parameters, and to which those of the schedule are added.
// With a slicing, the tasks go through its slabs in order, and each slab has equally many.
Schedule ScheduleKernel(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                        int threads, const Slicing& slicing = {});
Schedule ScheduleLoops(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                       const Slicing& slicing);
Schedule ScheduleDot(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                     int threads, const Slicing& slicing);

// The machine instructions that one vector of the kernel's body takes, roughly.
int BodyCost(const Kernel& kernel);
// How many vectors an elementwise body should take at once. Each step of a function such as exp
// waits for the one before, and the CPU cannot look far enough ahead to overlap separate vectors.
// The gain has been measured only below AVX-512.
int InterleavedVectors(const Kernel& kernel, const CpuTarget& target);

// How many threads, up to `limit`, work of this length keeps busy for longer than waking them
// takes.
int UsefulThreads(double nanoseconds, int limit);
// A call without its code, for tasks that take one thread this long.
KernelCall CallFor(int64_t tasks, double nanoseconds, size_t scratch_bytes);

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_SCHEDULE_H_
