#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "lib/compiler/cpu/schedule.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

constexpr int64_t kBlockElements = 2048;
constexpr int64_t kMaxKeptBytes = int64_t{256} << 10;
constexpr int kMinCostToKeep = 6;
// Enough to hide the latency of a sum. More rows at once may fight over one set of the cache.
constexpr int64_t kCheapScanRows = 4;
// Of more than these and than a register holds, LLVM carries each around a loop as a scalar.
constexpr int64_t kMaxCarriedBools = 32;
constexpr double kNanosecondsPerInstruction = 0.2;

std::vector<const Index*> AccessesOf(const Kernel& kernel) {
  std::vector<const Index*> accesses;
  for (const Node& node : kernel.nodes) {
    if (node.kind == Node::kLoad) accesses.push_back(&node.index);
  }
  for (const Store& store : kernel.stores) accesses.push_back(&store.index);
  return accesses;
}

// Whether neighbouring lanes along `loop` need elements that are not neighbours.
bool IsScattered(const Kernel& kernel, const Index& index, int loop) {
  return std::abs(index.strides[loop]) > 1 || kernel.TermsVaryWith(index, loop);
}

// Indices have 64 bits whatever the data is, and mostly scalar, so they do not count. Nor do
// those that a scatter loads.
int LanesFor(const Kernel& kernel, const CpuTarget& target) {
  size_t widest = 1;
  for (const Node& node : kernel.nodes) {
    const bool is_index = node.dtype == DType::kI64 || node.dtype == DType::kU64;
    const bool is_data =
        !is_index || (!kernel.IsScatter() && (node.kind == Node::kLoad || node.is_reduction()));
    widest = std::max(widest, is_data && node.loops != 0 ? ByteWidth(node.dtype) : 1);
  }
  for (const Store& store : kernel.stores)
    widest = std::max(widest, ByteWidth(kernel.nodes[store.value].dtype));
  return target.vector_bytes / static_cast<int>(widest);
}

// Instructions for each point of the iteration space, if `loop` is the vectorised one.
double CostPerPoint(const Kernel& kernel, int loop, int lanes) {
  constexpr double kHorizontalCost = 12;
  const int64_t extent = kernel.loops[loop].extent;
  double per_vector = BodyCost(kernel);
  for (const Index* index : AccessesOf(kernel)) {
    if (IsScattered(kernel, *index, loop)) per_vector += 2.0 * std::min<int64_t>(lanes, extent);
  }
  double per_row = 2 + per_vector * CeilDiv(extent, lanes);
  if (kernel.loops[loop].is_reduced)
    per_row += kHorizontalCost * std::ranges::count_if(kernel.nodes, &Node::is_reduction);
  return per_row / extent;
}

// A reduction needs several independent sums to hide its latency. Down columns, more also means
// that more of each cache line and page is used at once.
int RegistersPerValue(const Kernel& kernel, int lane_loop) {
  const bool lanes_are_reduced = kernel.loops[lane_loop].is_reduced;
  const bool lanes_are_scattered = IsScattered(kernel, kernel.stores[0].index, lane_loop);
  const int reductions = static_cast<int>(std::ranges::count_if(kernel.nodes, &Node::is_reduction));
  const int cost = BodyCost(kernel);
  if (kernel.IsSequential()) return lanes_are_scattered || cost > 48 ? 1 : 8;
  if (reductions == 0) return cost <= 8 ? 2 : 1;
  if (reductions > 3 || cost > 48) return reductions > 6 || cost > 96 ? 1 : 2;
  return !lanes_are_reduced && reductions == 1 && cost <= 8 ? 8 : 4;
}

bool IsCheapScanOfRows(const Kernel& kernel, int lane_loop) {
  return std::ranges::any_of(kernel.nodes, &Node::is_scan) && BodyCost(kernel) <= 16 &&
         IsScattered(kernel, kernel.stores[0].index, lane_loop);
}

bool ReducesBools(const Kernel& kernel) {
  return std::ranges::any_of(kernel.nodes, [](const Node& node) {
    return node.is_reduction() && node.dtype == DType::kBool;
  });
}

// The costly nodes that more than one sweep needs, outermost first.
std::vector<NodeId> NodesWorthKeeping(const Kernel& kernel, int lane_loop) {
  std::vector<std::vector<NodeId>> needed_by_sweep(kernel.nodes.size() + 1);
  for (const Node& node : kernel.nodes) {
    if (node.is_reduction()) needed_by_sweep[node.sweep - 1].push_back(node.operands[0]);
  }
  for (const Store& store : kernel.stores)
    needed_by_sweep[kernel.nodes[store.value].sweep].push_back(store.value);

  std::vector<NodeId> kept;
  std::vector<int> last_sweep(kernel.nodes.size(), -1);
  for (int sweep = 0; sweep < needed_by_sweep.size(); ++sweep) {
    for (std::vector<NodeId>& stack = needed_by_sweep[sweep]; !stack.empty();) {
      const NodeId id = stack.back();
      stack.pop_back();
      const Node& node = kernel.nodes[id];
      const int previous = std::exchange(last_sweep[id], sweep);
      if (previous == sweep || (node.loops & LoopBit(lane_loop)) == 0) continue;
      const bool is_costly = node.kind == Node::kLoad ? IsScattered(kernel, node.index, lane_loop)
                                                      : CostOf(node.opcode) >= kMinCostToKeep;
      if (previous < 0 || !is_costly) {
        std::ranges::copy(node.Dependencies(), std::back_inserter(stack));
      } else if (std::ranges::find(kept, id) == kept.end()) {
        kept.push_back(id);
      }
    }
  }
  return kept;
}

void KeepCostlyNodes(const Kernel& kernel, LoopSchedule& tiling) {
  if (kernel.ReducedLoops() != LoopBit(tiling.lane_loop)) return;
  tiling.kept_nodes = NodesWorthKeeping(kernel, tiling.lane_loop);
  for (NodeId id : tiling.kept_nodes) {
    const int64_t bytes = RoundUp(kernel.loops[tiling.lane_loop].extent, tiling.width) *
                          ByteWidth(kernel.nodes[id].dtype);
    tiling.kept_stride_bytes = std::max(tiling.kept_stride_bytes, RoundUp(bytes, kCacheLine));
  }
  if (tiling.kept_stride_bytes * tiling.kept_nodes.size() > kMaxKeptBytes)
    tiling.kept_nodes.clear();
}

// Of more than L2 holds: a long stream, or rows that take several sweeps and are not so short that
// the CPU looks past their end by itself.
bool IsWorthPrefetching(const Kernel& kernel, const LoopSchedule& tiling) {
  constexpr int64_t kMinLength = 64;
  constexpr int64_t kMaxLength = 16384;
  constexpr double kMinPoints = 1 << 18;
  const int64_t length = kernel.loops[tiling.lane_loop].extent;
  double points = 1;
  for (const Loop& loop : kernel.loops) points *= loop.extent;
  if (kernel.ReducedLoops() == 0) return length >= 4 * kMinPoints;
  return kernel.ReducedLoops() == LoopBit(tiling.lane_loop) && !tiling.task_loops.empty() &&
         length >= kMinLength && length <= kMaxLength && points >= kMinPoints &&
         std::ranges::any_of(kernel.nodes, [](const Node& node) { return node.sweep >= 2; });
}

// If an access is transposed, consecutive tasks should follow its rows, while they are in cache.
void OrderTasks(const Kernel& kernel, const Slicing& slicing, LoopSchedule& tiling) {
  for (int loop = 0; loop < kernel.loops.size(); ++loop) {
    if (!kernel.loops[loop].is_reduced) tiling.task_loops.push_back(loop);
  }
  if (kernel.ReducedLoops() != 0) return;
  const auto make_fastest = [&](int loop) {
    std::erase(tiling.task_loops, loop);
    tiling.task_loops.push_back(loop);
  };
  make_fastest(tiling.lane_loop);
  for (const Index* index : AccessesOf(kernel)) {
    const auto along_rows = std::ranges::find(index->strides, 1);
    if (std::abs(index->strides[tiling.lane_loop]) < 16 || along_rows == index->strides.end() ||
        along_rows - index->strides.begin() <= slicing.loop)
      continue;
    tiling.block = std::max(tiling.width, 32);
    make_fastest(static_cast<int>(along_rows - index->strides.begin()));
    return;
  }
}

// The taps of a window are few, and with few registers a step costs less than its loop and its
// index do. Unrolled, the steps share their bounds tests.
int LoopsWorthUnrolling(const Kernel& kernel, int registers) {
  constexpr int64_t kMaxVectors = 36;
  constexpr int64_t kMaxCost = 512;
  int count = 0;
  int64_t steps = 1;
  for (size_t loop = kernel.loops.size(); loop-- > 0;) {
    if (!kernel.loops[loop].is_reduced) continue;
    steps *= std::min(kernel.loops[loop].extent, kMaxVectors + 1);
    if (steps > kMaxVectors / std::max(registers, 1) || steps * BodyCost(kernel) > kMaxCost) break;
    ++count;
  }
  return count;
}

// The loop along which a window slides by no more than its width, or -1.
int SlidingLoop(const Kernel& kernel, int lane_loop) {
  constexpr int64_t kMaxTaps = 11;
  constexpr int64_t kMinWindows = 4;
  constexpr int kMaxCost = 160;
  const int taps = lane_loop - 1;
  int sliding = taps;
  while (sliding >= 0 && kernel.loops[sliding].is_reduced) --sliding;
  if (sliding < 0 || sliding == taps || lane_loop + 1 != std::ssize(kernel.loops) ||
      kernel.loops[taps].extent > kMaxTaps || kernel.loops[sliding].extent < kMinWindows ||
      kernel.IsSequential() || BodyCost(kernel) > kMaxCost)
    return -1;
  const Sweeps sweeps(kernel);
  if (sweeps.in_order.size() != 1 || sweeps.in_order[0].reductions.size() != 1 ||
      !sweeps.in_order[0].stores.empty())
    return -1;
  const bool slides = std::ranges::any_of(kernel.nodes, [&](const Node& node) {
    if (node.kind == Node::kPrimitive) return false;
    const Dims& strides = node.index.strides;
    return strides[sliding] > 0 && strides[sliding] <= strides[taps] * kernel.loops[taps].extent;
  });
  return slides ? sliding : -1;
}

// Each window takes two registers. Of the counts that fit, this takes one that wastes least.
void JamWindows(const Kernel& kernel, int lanes, const CpuTarget& target, LoopSchedule& tiling) {
  const int64_t windows = kernel.loops[tiling.jam_loop].extent;
  tiling.jam = static_cast<int>(CeilDiv(windows, CeilDiv(windows, target.vector_registers / 4)));
  tiling.width = std::min(tiling.width, lanes);
  tiling.block = kernel.loops[tiling.lane_loop].extent;
  if (tiling.block % tiling.width == 0)
    tiling.epilogue_vectors =
        static_cast<int>(std::gcd(InterleavedVectors(kernel, target), tiling.block / tiling.width));
  std::erase(tiling.task_loops, tiling.jam_loop);
  std::erase(tiling.task_loops, tiling.lane_loop);
}

// For a large, cheap loop in which every access follows one of two loops, and the stores the first.
void TransposeInSquares(const Kernel& kernel, int lanes, LoopSchedule& tiling) {
  constexpr int kMaxCost = 12;
  constexpr int64_t kMinPoints = 65536;
  constexpr int64_t kBlock = 64;
  const int side = std::min(lanes, 16);
  const auto loop_along = [](const Index& index) {
    return static_cast<int>(std::ranges::find(index.strides, 1) - index.strides.begin());
  };
  const int count = static_cast<int>(kernel.loops.size());
  const int columns = loop_along(kernel.stores[0].index);
  int rows = count;
  int64_t points = 1;
  for (const Loop& loop : kernel.loops) points *= loop.extent;
  if (kernel.ReducedLoops() != 0 || columns == count || points < kMinPoints ||
      BodyCost(kernel) > kMaxCost || kernel.IsSequential())
    return;
  for (const Node& node : kernel.nodes) {
    if (!node.index.terms.empty()) return;
    if (node.kind == Node::kLoad && node.index.strides[columns] > 1) rows = loop_along(node.index);
  }
  if (rows == count || std::min(kernel.loops[rows].extent, kernel.loops[columns].extent) < side)
    return;
  tiling = {.lane_loop = columns, .width = side, .block = kBlock, .square_loop = rows};
  for (int loop = 0; loop < count; ++loop) {
    if (loop != rows && loop != columns) tiling.task_loops.push_back(loop);
  }
  tiling.task_loops.insert(tiling.task_loops.end(), {columns, rows});
}

}  // namespace

Schedule ScheduleLoops(const Kernel& kernel, GenericKernel& generic, const CpuTarget& target,
                       const Slicing& slicing) {
  const int lanes = LanesFor(kernel, target);
  LoopSchedule tiling{.lane_loop = slicing.loop + 1};
  for (int loop = tiling.lane_loop + 1; loop < kernel.loops.size(); ++loop) {
    if (kernel.loops[loop].is_reduced && kernel.IsSequential()) continue;
    if (CostPerPoint(kernel, loop, lanes) <= CostPerPoint(kernel, tiling.lane_loop, lanes))
      tiling.lane_loop = loop;
  }
  const Loop& lane_loop = kernel.loops[tiling.lane_loop];
  int64_t wanted = std::min(lanes * RegistersPerValue(kernel, tiling.lane_loop), 128);
  if (IsCheapScanOfRows(kernel, tiling.lane_loop)) wanted = std::min(wanted, kCheapScanRows);
  if (ReducesBools(kernel)) wanted = std::min(wanted, std::max<int64_t>(lanes, kMaxCarriedBools));
  const bool is_plain = kernel.ReducedLoops() == 0 && generic.parameters.empty();
  const int64_t interleaved = is_plain ? int64_t{lanes} * InterleavedVectors(kernel, target) : 0;
  // A remainder costs as much as a whole step.
  const bool interleaves = interleaved > wanted && (lane_loop.extent >= 16 * interleaved ||
                                                    lane_loop.extent % interleaved == 0);
  if (interleaves) wanted = interleaved;
  const auto extent = static_cast<uint64_t>(lane_loop.extent);
  // Then a short remainder would cost a whole sweep of its own.
  const bool sweeps_per_vector =
      !lane_loop.is_reduced && kernel.ReducedLoops() != 0 && !kernel.IsScatter();
  tiling.width = static_cast<int>(extent < lanes || (sweeps_per_vector && extent < wanted)
                                      ? std::bit_ceil(extent)
                                      : std::min<int64_t>(wanted, std::bit_floor(extent)));
  tiling.sums_lines_apart = sweeps_per_vector && !kernel.IsSequential() &&
                            LoopsWorthUnrolling(kernel, tiling.width / lanes) >= 2;
  // Otherwise every small size would have code of its own. Lanes that add up cannot change.
  if (IsParameter(generic.kernel().loops[tiling.lane_loop].extent) && !lane_loop.is_reduced)
    tiling.width = static_cast<int>(extent <= lanes ? std::min<int64_t>(lanes, wanted) : wanted);
  if (sweeps_per_vector)
    tiling.unrolled_loops = LoopsWorthUnrolling(generic.kernel(), tiling.width / lanes);
  tiling.block = kernel.ReducedLoops() != 0 ? tiling.width : kBlockElements;
  OrderTasks(kernel, slicing, tiling);
  KeepCostlyNodes(kernel, tiling);
  tiling.prefetches = slicing.loop < 0 && IsWorthPrefetching(kernel, tiling);
  if (const int sliding = SlidingLoop(kernel, tiling.lane_loop);
      sliding > std::max(slicing.loop, 0) && sweeps_per_vector && generic.parameters.empty()) {
    tiling.jam_loop = sliding;
    JamWindows(kernel, lanes, target, tiling);
  }
  if (slicing.loop < 0 && generic.parameters.empty()) TransposeInSquares(kernel, lanes, tiling);

  Schedule schedule{
      .interleaves = interleaves || tiling.epilogue_vectors > 1,
      .scratch_bytes = tiling.kept_stride_bytes * static_cast<int64_t>(tiling.kept_nodes.size())};
  if (tiling.jam > 1)
    schedule.scratch_bytes =
        RoundUp(int64_t{tiling.jam} * tiling.epilogue_vectors * target.vector_bytes, kCacheLine);
  for (int loop : tiling.task_loops)
    schedule.tasks *= CeilDiv(kernel.loops[loop].extent, tiling.BlockOf(loop));
  // Streaming a vector through the caches takes about as long as this many instructions.
  const double memory_cost = 4.0 * AccessesOf(kernel).size() / lanes;
  schedule.nanoseconds =
      kNanosecondsPerInstruction * (CostPerPoint(kernel, tiling.lane_loop, lanes) + memory_cost);
  for (const Loop& loop : kernel.loops) schedule.nanoseconds *= loop.extent;
  if (!generic.parameters.empty() && !tiling.kept_nodes.empty())
    tiling.kept_stride_bytes = generic.AddParameter(tiling.kept_stride_bytes);
  schedule.tiling = std::move(tiling);
  return schedule;
}

}  // namespace keen::compiler
