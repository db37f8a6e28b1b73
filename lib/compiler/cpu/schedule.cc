#include "lib/compiler/cpu/schedule.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace keen::compiler {

std::string Schedule::ToString() const {
  if (const auto* dot = std::get_if<DotSchedule>(&tiling)) {
    return absl::StrCat(
        "tile ", dot->tile_rows, "x", dot->panel_width(), ", block ", SizeToString(dot->block_rows),
        "x", SizeToString(dot->block_depth), dot->packs_panel ? ", packed" : "",
        dot->packs_by_squares ? " by squares" : "", dot->splits_depth ? ", split" : "",
        dot->unrolls_depth ? ", unrolled" : "", dot->prefetches_for_epilogue ? ", prefetched" : "",
        dot->packed_operand ? ", or prepacked" : "");
  }
  const auto& loops = std::get<LoopSchedule>(tiling);
  return absl::StrCat("i", loops.lane_loop, " in ", loops.width, " lanes, block ", loops.block,
                      ", tasks [", absl::StrJoin(loops.task_loops, ","), "], kept [",
                      absl::StrJoin(loops.kept_nodes, ","), "], unrolled ", loops.unrolled_loops,
                      loops.sums_lines_apart ? ", lines apart" : "",
                      loops.prefetches ? ", prefetched" : "");
}

Schedule ScheduleKernel(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                        int threads) {
  return kernel.FindDot() >= 0 ? ScheduleDot(kernel, generic, target, threads)
                               : ScheduleLoops(kernel, generic, target);
}

int BodyCost(const Kernel& kernel) {
  int cost = static_cast<int>(kernel.stores.size());
  for (const Node& node : kernel.nodes) {
    if (node.loops != 0) cost += node.kind == Node::kPrimitive ? CostOf(node.opcode) : 1;
  }
  return cost;
}

int UsefulThreads(double nanoseconds, int limit) {
  constexpr double kMinNanosecondsPerThread = 2000;
  return static_cast<int>(std::clamp<double>(nanoseconds / kMinNanosecondsPerThread, 1, limit));
}

}  // namespace keen::compiler
