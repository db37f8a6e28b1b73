#include "lib/compiler/stages/tiling.h"

#include <algorithm>

#include "lib/compiler/cpu/schedule.h"

namespace keen::compiler {
namespace {

// Multiples of the rows of every usual tile of a dot. One that packs its right operand for each
// slab needs more.
constexpr int64_t kRowsWithWeights = 24;
constexpr int64_t kRowsWithPacking = 96;
constexpr int64_t kTilesPerThread = 4;
// Intermediates of this many times L2 would go out to memory.
constexpr int64_t kHuge = 16;

int64_t StoredWidth(const Kernel& kernel) {
  return static_cast<int64_t>(ByteWidth(kernel.nodes[kernel.stores[0].value].dtype));
}

int64_t StoredElements(const Kernel& kernel) {
  int64_t elements = 1;
  for (size_t loop = 0; loop < kernel.loops.size(); ++loop)
    elements *= kernel.stores[0].index.strides[loop] != 0 ? kernel.loops[loop].extent : 1;
  return elements;
}

// Whether it writes one result, in the order of its loops.
bool StoresInOrder(const Kernel& kernel) {
  const auto& [value, argument, index] = kernel.stores[0];
  return kernel.stores.size() == 1 && kernel.arguments[argument].byte_offset == 0 &&
         index == kernel.DenseIndex(~kernel.ReducedLoops() | kernel.LoopsOf(index));
}

// Whether it reads each element of its link only where it writes the same one of its result.
bool WorksInPlace(const Link& link) {
  const Kernel& kernel = *link.kernel;
  const Store& store = kernel.stores[0];
  return link.byte_offset == 0 && std::ranges::all_of(kernel.nodes, [&](const Node& node) {
           return node.argument != link.argument ||
                  (node.index == store.index && node.dtype == kernel.nodes[store.value].dtype);
         });
}

// Of a right operand that every slab reads whole.
int64_t SharedBytes(const Kernel& kernel) {
  const NodeId dot = kernel.FindDot();
  if (dot < 0) return 0;
  const Node& rhs = kernel.nodes[kernel.nodes[dot].operands[1]];
  const DotLoops loops = kernel.dot_loops();
  if ((rhs.loops & (LoopBit(loops.rows) - 1)) != 0) return 0;
  return kernel.loops[loops.columns].extent * kernel.loops[loops.runs].extent *
         kernel.loops[loops.steps].extent * static_cast<int64_t>(ByteWidth(rhs.dtype));
}

// The finest that leaves the kernel's vectors and the order of its sums as they are.
Slicing SlicingOf(const Kernel& kernel, int64_t dot_rows, const CpuTarget& target) {
  if (kernel.FindDot() >= 0) {
    const int rows = kernel.dot_loops().rows;
    return kernel.loops[rows].extent < 2 * dot_rows ? Slicing{rows - 1} : Slicing{rows, dot_rows};
  }
  if (kernel.IsSequential()) return {};
  GenericKernel exact;
  exact.form = std::make_shared<const GenericKernel::Form>(GenericKernel::Form{kernel, ""});
  const auto schedule = std::get<LoopSchedule>(ScheduleKernel(kernel, exact, target, 1).tiling);
  int end = 0;
  while (end != schedule.lane_loop && end != schedule.jam_loop && !kernel.loops[end].is_reduced)
    ++end;
  return {end - 1};
}

// Whether each slab would take one element from many cache lines. Alone, the kernel would transpose
// whole squares.
bool TransposesSlabs(const Kernel& kernel, const Slicing& slicing) {
  constexpr int64_t kMinStride = 128;
  return kernel.FindDot() < 0 && std::ranges::any_of(
                                     kernel.nodes,
                                     [&](const Node& node) {
                                       return node.kind == Node::kLoad &&
                                              node.index.strides[slicing.loop] == 1 &&
                                              node.index.strides.back() >= kMinStride;
                                     });
}

// What the producer must do so that the consumer can run these slabs.
Pipeline::Step StepFor(const Link& consumer, const Slabs& reads, const Pipeline::Step& read,
                       const Kernel& producer, const Slabs& writes) {
  const Interval points{reads.FirstPoint(read.first_slab), reads.FirstPoint(read.end_slab) - 1};
  const int64_t width = StoredWidth(producer);
  const int64_t elements = StoredElements(producer);
  Interval needed{Ranges::kUnknown.greatest, Ranges::kUnknown.least};
  for (const Node& node : consumer.kernel->nodes) {
    if (node.argument == consumer.argument)
      needed = needed.Hull(reads.Footprint(node.index, points));
  }
  const int64_t per_point = elements / writes.points();
  const auto slab_at = [&](int64_t element) {
    return writes.SlabAt(
        std::clamp<int64_t>(element + consumer.byte_offset / width, 0, elements - 1) / per_point);
  };
  const int64_t first = slab_at(needed.least);
  const int64_t end = slab_at(needed.greatest) + 1;
  return {first, end, writes.FirstPoint(first) * per_point * width,
          writes.FirstPoint(end) * per_point * width};
}

// Returns how many bytes of intermediates are computed, if each tile reuses what it shares with
// that before it.
int64_t LayOutScratch(absl::Span<const Link> links, Pipeline& pipeline) {
  int64_t computed = 0;
  for (size_t stage = 0; stage < pipeline.stages.size(); ++stage) {
    int64_t most = 0;
    Pipeline::Step before{0, 0};
    bool is_in_place = stage > 0 && WorksInPlace(links[stage]) && !pipeline.HasOverlaps();
    for (size_t i = stage; i < pipeline.steps.size(); i += pipeline.stages.size()) {
      const Pipeline::Step& step = pipeline.steps[i];
      most = std::max(most, step.end_byte - step.first_byte);
      const bool slides = step.first_byte >= before.first_byte && step.end_byte >= before.end_byte;
      computed +=
          step.end_byte - (slides ? std::max(step.first_byte, before.end_byte) : step.first_byte);
      before = step;
      is_in_place = is_in_place && step.first_byte == pipeline.steps[i - 1].first_byte;
    }
    if (is_in_place) {
      pipeline.stages[stage].scratch_offset = pipeline.stages[stage - 1].scratch_offset;
      continue;
    }
    pipeline.stages[stage].scratch_offset = pipeline.local_bytes;
    pipeline.local_bytes += RoundUp(most, Buffer::kAlignment);
  }
  return computed;
}

}  // namespace

Slabs::Slabs(const Kernel& kernel, const Slicing& slicing)
    : kernel_(&kernel),
      slicing_(slicing),
      extent_(kernel.loops[slicing.loop].extent),
      per_line_(CeilDiv(extent_, slicing.step)) {
  for (int loop = 0; loop <= slicing.loop; ++loop) points_ *= kernel.loops[loop].extent;
}

Interval Slabs::Bound(const Index& index, Interval points) const {
  std::vector<Interval> box = Ranges::WholeBox(*kernel_);
  for (int loop = slicing_.loop; loop >= 0; --loop) {
    const int64_t extent = kernel_->loops[loop].extent;
    if (points.least / extent == points.greatest / extent)
      box[loop] = {points.least % extent, points.greatest % extent};
    points = {points.least / extent, points.greatest / extent};
  }
  return Ranges(*kernel_, std::move(box)).Of(index);
}

// By branch and bound: interval arithmetic alone overshoots wherever a remainder wraps around.
void Slabs::Cover(const Index& index, Interval points, Interval& known) const {
  const Interval bound = Bound(index, points);
  if (known.Contains(bound)) return;
  if (points.least == points.greatest) {
    known = known.Hull(bound);
    return;
  }
  const int64_t middle = (points.least + points.greatest) / 2;
  Cover(index, {points.least, middle}, known);
  Cover(index, {middle + 1, points.greatest}, known);
}

Interval Slabs::Footprint(const Index& index, Interval points) const {
  Interval known = Bound(index, {points.least, points.least})
                       .Hull(Bound(index, {points.greatest, points.greatest}));
  Cover(index, points, known);
  return known;
}

std::optional<Tiling> Tile(absl::Span<const Link> links, const CpuTarget& target, int threads) {
  int64_t intermediate_bytes = 0;
  int64_t shared_bytes = 0;
  for (const Link& link : links) {
    shared_bytes += SharedBytes(*link.kernel);
    if (&link == &links.back()) break;
    if (!StoresInOrder(*link.kernel)) return std::nullopt;
    intermediate_bytes += StoredElements(*link.kernel) * StoredWidth(*link.kernel);
  }
  const bool shares_little = shared_bytes <= target.cache_bytes / 2;
  if (intermediate_bytes <= target.cache_bytes * (shares_little ? 1 : kHuge)) return std::nullopt;

  Tiling tiling;
  Pipeline& pipeline = tiling.pipeline;
  std::vector<Slabs> slabs;
  for (const Link& link : links) {
    const Slicing slicing = SlicingOf(
        *link.kernel, shares_little && link.rhs_is_weights ? kRowsWithWeights : kRowsWithPacking,
        target);
    if (slicing.loop < 0 || TransposesSlabs(*link.kernel, slicing)) return std::nullopt;
    tiling.slicings.push_back(slicing);
    pipeline.stages.push_back({slabs.emplace_back(*link.kernel, slicing).count()});
  }
  const int64_t count = slabs.back().count();
  const int64_t per_tile =
      std::max<int64_t>(1, count / std::max(kTilesPerThread * threads,
                                            CeilDiv(intermediate_bytes, target.cache_bytes / 4)));
  pipeline.steps.resize(CeilDiv(count, per_tile) * links.size());
  for (int64_t tile = 0; tile < pipeline.tiles(); ++tile) {
    Pipeline::Step* const steps = &pipeline.steps[tile * links.size()];
    steps[links.size() - 1] = {tile * per_tile, std::min(count, (tile + 1) * per_tile)};
    for (size_t i = links.size() - 1; i > 0; --i)
      steps[i - 1] = StepFor(links[i], slabs[i], steps[i], *links[i - 1].kernel, slabs[i - 1]);
  }
  pipeline.threads = threads;
  // Each thread starts afresh, and so computes one overlap again.
  const int64_t computed = LayOutScratch(links, pipeline) +
                           static_cast<int64_t>(pipeline.local_bytes) * (threads - 1) / 2;
  if (pipeline.tiles() < 2 * int64_t{threads} || computed > intermediate_bytes * 5 / 4 ||
      pipeline.local_bytes > intermediate_bytes / 2)
    return std::nullopt;
  return tiling;
}

}  // namespace keen::compiler
