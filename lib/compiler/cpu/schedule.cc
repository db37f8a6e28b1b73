#include "lib/compiler/cpu/schedule.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/support/thread_pool.h"
#include "llvm/ADT/STLExtras.h"

namespace keen::compiler {
namespace {

std::string Interleaving(int vectors) {
  return vectors > 1 ? absl::StrCat(", epilogue of ", vectors, " vectors") : "";
}

// The most instructions of which each needs the one before, outside the reduced loops.
int LongestChain(const Kernel& kernel) {
  std::vector<int> chains(kernel.nodes.size(), 0);
  for (const auto [node, chain] : llvm::zip(kernel.nodes, chains)) {
    if (node.kind != Node::kPrimitive || node.loops == 0 ||
        (node.loops & kernel.ReducedLoops()) != 0)
      continue;
    for (const NodeId operand : node.operands) chain = std::max(chain, chains[operand]);
    // Most of the cost of a float's remainder is in a branch that is seldom taken.
    chain += node.Is(Opcode::kRem) && IsFloat(node.dtype) ? 1 : CostOf(node.opcode);
  }
  return std::ranges::max(chains);
}

}  // namespace

std::string Schedule::ToString() const {
  if (const auto* dot = std::get_if<DotSchedule>(&tiling)) {
    return absl::StrCat(
        "tile ", dot->tile_rows, "x", dot->tile_width(),
        dot->tile_panels > 1 ? absl::StrCat(" in ", dot->tile_panels, " panels") : "", ", block ",
        SizeToString(dot->block_rows), "x", SizeToString(dot->block_depth),
        dot->packs_panel ? ", packed" : "", dot->packs_by_squares ? " by squares" : "",
        dot->splits_depth ? ", split" : "", dot->unrolls_depth ? ", unrolled" : "",
        dot->prefetches_for_epilogue ? ", prefetched" : "",
        dot->packed_operand ? ", or prepacked" : "",
        dot->prefetches_next_panel ? ", read ahead" : "",
        dot->prefetches_next_rows ? ", rows ahead" : "", dot->clamps_rows ? ", clamped" : "",
        dot->widens_panel ? ", widened" : "", dot->unrolls_epilogue ? ", in registers" : "",
        Interleaving(dot->epilogue_vectors));
  }
  const auto& loops = std::get<LoopSchedule>(tiling);
  return absl::StrCat(
      "i", loops.lane_loop, " in ", loops.width, " lanes, block ", loops.block, ", tasks [",
      absl::StrJoin(loops.task_loops, ","), "], kept [", absl::StrJoin(loops.kept_nodes, ","),
      "], unrolled ", loops.unrolled_loops, loops.sums_lines_apart ? ", lines apart" : "",
      loops.prefetches ? ", prefetched" : "", loops.square_loop >= 0 ? ", in squares" : "",
      loops.jam > 1 ? absl::StrCat(", ", loops.jam, " of i", loops.jam_loop, " jammed") : "",
      Interleaving(loops.epilogue_vectors), interleaves ? ", interleaved" : "");
}

Schedule ScheduleKernel(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                        int threads, const Slicing& slicing) {
  return kernel.FindDot() >= 0 ? ScheduleDot(kernel, generic, target, threads, slicing)
                               : ScheduleLoops(kernel, generic, target, slicing);
}

KernelCall CallFor(int64_t tasks, double nanoseconds, size_t scratch_bytes) {
  // Each thread takes its tasks in about this many helpings, so that a late one can be helped.
  constexpr int64_t kHelpingsPerThread = 8;
  const int threads =
      static_cast<int>(std::min<int64_t>(UsefulThreads(nanoseconds, ThreadLimit()), tasks));
  return {.tasks = tasks,
          .grain = std::max<int64_t>(1, tasks / (threads * kHelpingsPerThread)),
          .threads = threads,
          .scratch_bytes = scratch_bytes};
}

int BodyCost(const Kernel& kernel) {
  int cost = static_cast<int>(kernel.stores.size());
  for (const Node& node : kernel.nodes) {
    if (node.loops != 0) cost += node.kind == Node::kPrimitive ? CostOf(node.opcode) : 1;
  }
  return cost;
}

int InterleavedVectors(const Kernel& kernel, const CpuTarget& target) {
  constexpr int kMinChain = 16;
  constexpr int kMaxCost = 512;
  // The longer code has to repay its compilation.
  constexpr double kPointsPerInstruction = 256;
  if (target.vector_bytes >= 64) return 1;
  double points = 1;
  for (const Loop& loop : kernel.loops) points *= loop.is_reduced ? 1 : loop.extent;
  const bool repays =
      BodyCost(kernel) <= std::min<double>(kMaxCost, points / kPointsPerInstruction);
  return repays && LongestChain(kernel) >= kMinChain ? 4 : 1;
}

int UsefulThreads(double nanoseconds, int limit) {
  constexpr double kMinNanosecondsPerThread = 2000;
  return static_cast<int>(std::clamp<double>(nanoseconds / kMinNanosecondsPerThread, 1, limit));
}

}  // namespace keen::compiler
