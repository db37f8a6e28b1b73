#include "lib/compiler/gpu/schedule.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <optional>

#include "absl/strings/str_join.h"
#include "lib/exec/gpu_executable.h"
#include "lib/support/status.h"

namespace keen::compiler {
namespace {

constexpr int64_t kMaxBlocks = std::numeric_limits<int32_t>::max();
// With fewer threads than this, a large GPU has too little to hide its latencies.
constexpr int64_t kThreadsToFill = 65536;
// Each takes up to 8 KB of a block's 48 KB of shared memory; a team's total, 2 KB.
constexpr size_t kMaxTurnedLoads = 4;
constexpr int kMaxSharedTotals = 20;

struct Access {
  const Index* index;
  int64_t element_bytes;
  int64_t byte_offset;  // of its argument
  bool is_store;
};

std::vector<Access> AccessesOf(const Kernel& kernel) {
  std::vector<Access> accesses;
  const auto add = [&](const Index& index, DType dtype, int argument, bool is_store) {
    accesses.push_back({&index, static_cast<int64_t>(ByteWidth(dtype)),
                        kernel.arguments[argument].byte_offset, is_store});
  };
  for (const Node& node : kernel.nodes) {
    if (node.kind == Node::kLoad) add(node.index, node.dtype, node.argument, false);
  }
  for (const Store& store : kernel.stores)
    add(store.index, kernel.nodes[store.value].dtype, store.argument, true);
  return accesses;
}

// The loop along which most accesses coalesce. A short row is better left to one thread.
int ChooseLaneLoop(const Kernel& kernel) {
  constexpr int64_t kMinSharedRow = 8;
  std::pair<int, int> best{-1, 0};
  for (int loop = 0; loop < kernel.loops.size(); ++loop) {
    const Loop& candidate = kernel.loops[loop];
    if (candidate.is_reduced && (kernel.IsSequential() || candidate.extent < kMinSharedRow))
      continue;
    int score = candidate.extent > 1 ? 1 : 0;
    for (const Access& access : AccessesOf(kernel)) {
      if (std::abs(access.index->strides[loop]) != 1) continue;
      // A store of a reduction's results is rare, and a transposed load can be turned.
      const bool is_frequent =
          (kernel.LoopsOf(*access.index) & kernel.ReducedLoops()) == kernel.ReducedLoops();
      score += !is_frequent ? 1 : access.is_store && kernel.ReducedLoops() == 0 ? 16 : 4;
    }
    best = std::max(best, {score, loop});
  }
  return best.second;
}

bool IsAligned(const Kernel& kernel, const Access& access, int loop, int width) {
  const Index& index = *access.index;
  if (kernel.TermsVaryWith(index, loop)) return false;
  if (index.strides[loop] != 1) return index.strides[loop] == 0;
  for (int other = 0; other < index.strides.size(); ++other) {
    if (other != loop && index.strides[other] % width != 0) return false;
  }
  return (index.offset + access.byte_offset / access.element_bytes) % width == 0 &&
         std::ranges::all_of(index.terms,
                             [&](const Index::Term& term) { return term.scale % width == 0; });
}

// Up to 16 bytes of the widest access, if every access is aligned for that.
int ChooseWidth(const Kernel& kernel, int loop, bool may_have_tail) {
  const std::vector<Access> accesses = AccessesOf(kernel);
  int64_t widest = kernel.nodes.size() <= 8 ? 1 : 2;
  for (const Access& access : accesses)
    widest = std::max(widest, access.index->strides[loop] == 1 ? access.element_bytes : 1);
  const int64_t extent = kernel.loops[loop].extent;
  int width = static_cast<int>(kGpuAlignment / widest);
  while (
      width > 1 &&
      (extent < width || (!may_have_tail && extent % width != 0) ||
       !std::ranges::all_of(
           accesses, [&](const Access& access) { return IsAligned(kernel, access, loop, width); })))
    width /= 2;
  return width;
}

int64_t PointsIn(const Kernel& kernel, LoopSet loops) {
  int64_t points = 1;
  for (size_t loop = 0; loop < kernel.loops.size(); ++loop)
    points *= (loops & LoopBit(loop)) != 0 ? kernel.loops[loop].extent : 1;
  return points;
}

// Each member takes a few vectors of a row, or one if the rows alone would leave the GPU idle.
int RowTeamSize(int64_t vectors, int64_t rows) {
  const auto at_most = [](int64_t count, int64_t limit) {
    return static_cast<int>(std::bit_ceil<uint64_t>(std::min(count, limit)));
  };
  const int size =
      std::max(at_most(CeilDiv(vectors, 4), kThreadsPerBlock), at_most(vectors, kWarpSize));
  return rows < kThreadsToFill / size ? at_most(vectors, kThreadsPerBlock) : size;
}

// Each owner should have several updates to apply, for all the indices that it has to read.
int OwnersFor(int64_t tasks, int64_t updates) {
  constexpr int64_t kMaxOwners = 256;
  return static_cast<int>(std::bit_floor<uint64_t>(
      std::clamp<int64_t>(std::min(kThreadsToFill / tasks, updates / 8), 1, kMaxOwners)));
}

GpuSchedule ScheduleTeams(const Kernel& kernel, const Kernel& generic, int lane_loop) {
  TeamSchedule tiling{.lane_loop = lane_loop};
  int longest = -1;
  for (int loop = 0; loop < kernel.loops.size(); ++loop) {
    if (!kernel.loops[loop].is_reduced) {
      if (loop != lane_loop) tiling.task_loops.push_back(loop);
    } else if (longest < 0 || kernel.loops[loop].extent > kernel.loops[longest].extent) {
      longest = loop;
    }
  }
  const Loop& lane = kernel.loops[lane_loop];
  int64_t tasks = PointsIn(kernel, ~kernel.ReducedLoops());
  const bool may_share =
      longest >= 0 && !kernel.IsSequential() &&
      std::ranges::count_if(kernel.nodes, &Node::is_reduction) <= kMaxSharedTotals;
  if (lane.is_reduced) {
    tiling.width = ChooseWidth(kernel, lane_loop, /*may_have_tail=*/false);
    tiling.shared_loop = lane_loop;
    tiling.team_size = may_share ? RowTeamSize(lane.extent / tiling.width, tasks) : 1;
    return {tiling, CeilDiv(tasks, kThreadsPerBlock / tiling.team_size)};
  }
  tiling.task_loops.push_back(lane_loop);
  if (may_share && tasks < kThreadsToFill && kernel.loops[longest].extent >= kWarpSize) {
    tiling.shared_loop = longest;
    tiling.team_size = kThreadsPerBlock / kWarpSize;
  } else if (longest < 0 || tasks >= kThreadsToFill) {
    tiling.width = ChooseWidth(kernel, lane_loop, /*may_have_tail=*/longest < 0);
    tiling.has_tail =
        tiling.width > 1 && longest < 0 &&
        (lane.extent % tiling.width != 0 || IsParameter(generic.loops[lane_loop].extent));
    tasks = tasks / lane.extent * CeilDiv(lane.extent, tiling.width);
  }
  if (kernel.IsScatter() && kernel.stores[0].index.terms.size() == 1) {
    tiling.owners = OwnersFor(tasks, PointsIn(kernel, kernel.ReducedLoops()));
    tasks *= tiling.owners;
  }
  return {tiling, CeilDiv(tasks, kThreadsPerBlock / tiling.team_size)};
}

std::optional<GpuSchedule> ScheduleTranspose(const Kernel& kernel, int lane_loop) {
  constexpr int64_t kMinExtent = 8;
  if (kernel.ReducedLoops() != 0 || kernel.loops[lane_loop].extent < kMinExtent)
    return std::nullopt;
  TransposeSchedule tiling{.lane_loop = lane_loop};
  for (NodeId id = 0; id < kernel.nodes.size() && tiling.turned_loads.size() < kMaxTurnedLoads;
       ++id) {
    const Node& node = kernel.nodes[id];
    if (node.kind != Node::kLoad || !node.index.terms.empty() ||
        std::abs(node.index.strides[lane_loop]) < kMinExtent)
      continue;
    const int other =
        static_cast<int>(std::ranges::find(node.index.strides, 1) - node.index.strides.begin());
    if (other == kernel.loops.size() || kernel.loops[other].extent < kMinExtent ||
        (!tiling.turned_loads.empty() && other != tiling.other_loop))
      continue;
    tiling.other_loop = other;
    tiling.turned_loads.push_back(id);
  }
  if (tiling.turned_loads.empty()) return std::nullopt;
  const auto squares = [&](int loop) {
    return CeilDiv(kernel.loops[loop].extent, TransposeSchedule::kSide);
  };
  return GpuSchedule{tiling, PointsIn(kernel, ~(LoopBit(lane_loop) | LoopBit(tiling.other_loop))) *
                                 squares(lane_loop) * squares(tiling.other_loop)};
}

GpuSchedule ScheduleTiles(const Kernel& kernel, const Node& dot) {
  const DotLoops loops = kernel.dot_loops();
  const auto squares = [&](int loop) {
    return CeilDiv(kernel.loops[loop].extent, TileSchedule::kSide);
  };
  return {TileSchedule{IsHalf(kernel.nodes[dot.operands[0]].dtype)},
          PointsIn(kernel, LoopBit(loops.rows) - 1) * squares(loops.rows) * squares(loops.columns)};
}

GpuSchedule ChooseTiling(const Kernel& kernel, const Kernel& generic) {
  if (const NodeId dot = kernel.FindDot(); dot >= 0)
    return ScheduleTiles(kernel, kernel.nodes[dot]);
  const int lane_loop = ChooseLaneLoop(kernel);
  if (std::optional<GpuSchedule> turned = ScheduleTranspose(kernel, lane_loop))
    return *std::move(turned);
  return ScheduleTeams(kernel, generic, lane_loop);
}

}  // namespace

std::string GpuSchedule::ToString() const {
  const char* wide = task_dtype == DType::kU64 ? ", 64-bit tasks" : "";
  if (const auto* tiles = std::get_if<TileSchedule>(&tiling))
    return absl::StrCat("tiles", tiles->uses_tensor_cores ? " on tensor cores" : "", wide);
  if (const auto* squares = std::get_if<TransposeSchedule>(&tiling)) {
    return absl::StrCat("squares of i", squares->lane_loop, " and i", squares->other_loop,
                        ", turned [", absl::StrJoin(squares->turned_loads, ","), "]", wide);
  }
  const auto& teams = std::get<TeamSchedule>(tiling);
  return absl::StrCat(
      "i", teams.lane_loop, " in vectors of ", teams.width, teams.has_tail ? " with a tail" : "",
      teams.owners > 1 ? absl::StrCat(", ", teams.owners, " owners") : "",
      teams.shared_loop >= 0
          ? absl::StrCat(", teams of ", teams.team_size, " along i", teams.shared_loop)
          : "",
      wide);
}

absl::StatusOr<GpuSchedule> ScheduleForGpu(const Kernel& kernel, const Kernel& generic) {
  GpuSchedule schedule = ChooseTiling(kernel, generic);
  if (schedule.blocks > kMaxBlocks) {
    return Error(absl::StatusCode::kResourceExhausted, "a kernel needs ", schedule.blocks,
                 " blocks; a GPU takes at most ", kMaxBlocks);
  }
  if (schedule.blocks > kMaxBlocks / kThreadsPerBlock) schedule.task_dtype = DType::kU64;
  return schedule;
}

}  // namespace keen::compiler
