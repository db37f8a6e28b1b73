#include "lib/compiler/stages/mask_reach.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/compiler/kernel/kernel_importer.h"
#include "lib/compiler/stages/quantize.h"

namespace keen::compiler {
namespace {

constexpr DType kF32 = DType::kF32;
constexpr int64_t kMinKeys = 256;
// The exponential of less is 0.
constexpr double kVanishing = -110;

// The kernel's one use of its link's buffer, if that reads it in the order of `loops`.
std::optional<NodeId> ReadInOrder(const Link& link, LoopSet loops) {
  const std::vector<Node>& nodes = link.kernel->nodes;
  const auto load = std::ranges::find(nodes, link.argument, &Node::argument);
  if (link.byte_offset != 0 || std::ranges::count(nodes, link.argument, &Node::argument) != 1 ||
      load->dtype != kF32 || load->index != link.kernel->DenseIndex(loops))
    return std::nullopt;
  return load - nodes.begin();
}

// Recognises a softmax along the last loop, whose result may be multiplied by a mask again.
class Softmax {
 public:
  Softmax(const Kernel& kernel, NodeId logits) : kernel_(kernel) {
    const NodeId maximum = Find(Opcode::kReduceMax, {logits});
    exponential_ = Find(Opcode::kExp, {Find(Opcode::kSub, {logits, maximum})});
    total_ = Find(Opcode::kReduceSum, {exponential_});
  }

  bool VanishesWithExponential(NodeId id) const {
    const Node& node = kernel_.nodes[id];
    const auto vanishes = [&](int i) { return VanishesWithExponential(node.operands[i]); };
    const auto is_finite = [&](int i) { return IsFinite(kernel_.nodes[node.operands[i]]); };
    if (node.Is(Opcode::kMul))
      return (is_finite(1) && vanishes(0)) || (is_finite(0) && vanishes(1));
    if (node.Is(Opcode::kDiv)) return node.operands[1] == total_ && vanishes(0);
    if (node.Is(Opcode::kSelect)) return vanishes(1) && vanishes(2);
    return id == exponential_ || (node.Is(Opcode::kConstant) && node.bits == 0);
  }

 private:
  NodeId Find(Opcode opcode, const absl::InlinedVector<NodeId, 3>& operands) const {
    const auto found = std::ranges::find_if(kernel_.nodes, [&](const Node& node) {
      return node.Is(opcode) && node.operands == operands;
    });
    return found == kernel_.nodes.end() ? -1 : static_cast<NodeId>(found - kernel_.nodes.begin());
  }

  bool IsFinite(const Node& node) const {
    if (node.Is(Opcode::kConvert)) return kernel_.nodes[node.operands[0]].dtype == DType::kBool;
    if (node.Is(Opcode::kDiv))
      return node.operands[1] == total_ && IsFinite(kernel_.nodes[node.operands[0]]);
    return node.Is(Opcode::kConstant) && node.dtype == kF32 &&
           std::isfinite(std::bit_cast<float>(static_cast<uint32_t>(node.bits)));
  }

  const Kernel& kernel_;
  NodeId exponential_;
  NodeId total_;
};

// The loops along which the dot's epilogue varies by itself. Nothing unless the epilogue is
// monotonic in the dot.
std::optional<LoopSet> LoopsOfMask(const Kernel& kernel) {
  LoopSet loops = 0;
  for (const Node& node : kernel.nodes) {
    if (node.sweep == 0 || node.Is(Opcode::kDot)) continue;
    const auto has_dot = [&](NodeId operand) { return kernel.nodes[operand].sweep > 0; };
    const bool has_it_once = std::ranges::count_if(node.operands, has_dot) == 1;
    const bool is_linear = node.Is(Opcode::kAdd) || node.Is(Opcode::kSub) ||
                           node.Is(Opcode::kMul) || node.Is(Opcode::kNeg) ||
                           (node.Is(Opcode::kDiv) && has_dot(node.operands[0]));
    if (!(is_linear && has_it_once) && !(node.Is(Opcode::kSelect) && !has_dot(node.operands[0])))
      return std::nullopt;
    for (const NodeId operand : node.operands)
      loops |= has_dot(operand) ? 0 : kernel.nodes[operand].loops;
  }
  return loops;
}

// For each row, one more than the last column that may count. `magnitudes` has the largest of the
// queries, of the keys and of the values.
Kernel Reach(const Kernel& scores, LoopSet row_loops, int magnitudes, int limits) {
  const DotLoops loops = scores.dot_loops();
  Dims rows = {1};
  std::vector<int> renamed(scores.loops.size(), KernelImporter::kNoLoop);
  for (int loop = 0; loop <= loops.rows; ++loop) {
    if ((row_loops & LoopBit(loop)) == 0) continue;
    renamed[loop] = static_cast<int>(rows.size());
    rows.push_back(scores.loops[loop].extent);
  }
  renamed[loops.columns] = static_cast<int>(rows.size());
  KernelBuilder b({{rows}, {{scores.loops[loops.columns].extent}, true}});
  const auto number = [&](double value) { return b.Constant(kF32, value); };
  const auto apply = [&](Opcode opcode, NodeId x, NodeId y) {
    return b.Compute(opcode, IsComparison(opcode) ? DType::kBool : kF32, {x, y});
  };
  const auto magnitude = [&](int64_t i) { return b.Load(kF32, magnitudes, {i, b.Zero().strides}); };
  const auto score_at = [&](double sign) {
    // Twice the exact bound covers any rounding. The last term is NaN unless the values are finite.
    const double depth = scores.loops[loops.runs].extent * scores.loops[loops.steps].extent;
    const NodeId bound = apply(Opcode::kMul, apply(Opcode::kMul, magnitude(0), magnitude(1)),
                               number(2 * depth * sign));
    KernelImporter importer(scores, renamed, b);
    importer.Define(scores.FindDot(),
                    apply(Opcode::kAdd, bound, apply(Opcode::kMul, magnitude(2), number(0))));
    return importer.Import(scores.stores[0].value);
  };
  const NodeId one_end = score_at(1);
  const NodeId other_end = score_at(-1);
  const NodeId rises = apply(Opcode::kLt, other_end, one_end);
  const NodeId most = b.Compute(Opcode::kSelect, kF32, {rises, one_end, other_end});
  const NodeId least = b.Compute(Opcode::kSelect, kF32, {rises, other_end, one_end});
  // A score that may be +inf or NaN makes all of its row count.
  const NodeId is_tame =
      apply(Opcode::kLt, apply(Opcode::kAdd, one_end, other_end), number(INFINITY));
  const NodeId floor = b.Compute(Opcode::kReduceMax, kF32,
                                 {b.Compute(Opcode::kSelect, kF32, {is_tame, least, number(NAN)})});
  const NodeId gap = apply(Opcode::kSub, most, floor);
  Index next = b.PointIn({1}).coordinates[0];
  next.offset = 1;
  const NodeId reach =
      b.Compute(Opcode::kSelect, DType::kI32,
                {apply(Opcode::kLt, gap, number(kVanishing)), b.Constant(DType::kI32, 0),
                 b.Convert(b.IndexValue(next), DType::kI32)});
  b.AddStore({b.Compute(Opcode::kReduceMax, DType::kI32, {reach}),
              b.ArgumentFor(/*is_result=*/true, limits), b.PointIn({0}).coordinates[0]});
  return std::move(b).Finish();
}

// The keys that the links attend to, or 0 if they are not attention.
int64_t KeysOf(absl::Span<const Link> links) {
  if (links.size() != 3) return 0;
  const Kernel& scores = *links[0].kernel;
  const Kernel& softmax = *links[1].kernel;
  const Kernel& mix = *links[2].kernel;
  if (scores.FindDot() < 0 || softmax.FindDot() >= 0 || mix.FindDot() < 0) return 0;
  const int64_t keys = scores.loops[scores.dot_loops().columns].extent;
  const int last = static_cast<int>(softmax.loops.size()) - 1;
  const DotLoops loops = mix.dot_loops();
  const std::optional<NodeId> logits = ReadInOrder(links[1], ~LoopSet{0});
  const bool matches =
      logits && softmax.ReducedLoops() == LoopBit(last) && softmax.loops[last].extent == keys &&
      Softmax(softmax, *logits).VanishesWithExponential(softmax.stores[0].value) &&
      mix.loops[loops.steps].extent == keys && mix.loops[loops.runs].extent == 1 &&
      ReadInOrder(links[2], ~LoopBit(loops.columns)) == mix.nodes[mix.FindDot()].operands[0];
  return matches ? keys : 0;
}

// The part of its buffer that an operand of a dot lies in.
struct Span {
  Span(const Kernel& kernel, int operand, int first_argument)
      : load(kernel.nodes[kernel.nodes[kernel.FindDot()].operands[operand]]) {
    const Interval elements = Ranges(kernel, Ranges::WholeBox(kernel)).Of(load.index);
    start = {first_argument + load.argument, elements.least * int64_t{sizeof(float)}};
    count = elements.greatest - elements.least + 1;
  }
  bool is_plain() const { return load.dtype == kF32 && load.index.terms.empty(); }

  const Node& load;
  Launch::Argument start;
  int64_t count;
};

}  // namespace

std::optional<Expansion> LimitToMask(absl::Span<const Link> links, const PlannedKernel& scores,
                                     Tiling& tiling) {
  if (KeysOf(links) < kMinKeys) return std::nullopt;
  const Kernel& kernel = *scores.kernel;
  const Kernel& mix = *links[2].kernel;
  const DotLoops loops = kernel.dot_loops();
  const std::optional<LoopSet> mask_loops = LoopsOfMask(kernel);
  const int own_arguments = static_cast<int>(kernel.arguments.size());
  Pipeline& pipeline = tiling.pipeline;
  if (!mask_loops || (*mask_loops & LoopBit(loops.columns)) == 0 ||
      tiling.slicings[0].loop != loops.rows || pipeline.HasOverlaps())
    return std::nullopt;
  const std::array spans = {Span(kernel, 0, 0), Span(kernel, 1, 0), Span(mix, 1, own_arguments)};
  if (!std::ranges::all_of(spans, &Span::is_plain)) return std::nullopt;

  const LoopSet row_loops = *mask_loops & (LoopBit(loops.columns) - 1);
  const Index limit = kernel.DenseIndex(row_loops);
  const Slabs slabs(kernel, tiling.slicings[0]);
  for (size_t i = 0; i < pipeline.steps.size(); i += links.size()) {
    const Pipeline::Step& step = pipeline.steps[i];
    const Interval rows = slabs.Footprint(
        limit, {slabs.FirstPoint(step.first_slab), slabs.FirstPoint(step.end_slab) - 1});
    pipeline.limit_ranges.push_back({rows.least, rows.greatest + 1});
  }
  tiling.slicings[0].limited_loop = loops.columns;
  tiling.slicings[1].limited_loop = static_cast<int>(links[1].kernel->loops.size()) - 1;
  tiling.slicings[2].limited_loop = mix.dot_loops().steps;

  Expansion expansion{.argument_count = own_arguments + static_cast<int>(mix.arguments.size())};
  const int magnitudes = expansion.AddTemporary(3 * sizeof(float));
  const int limits =
      expansion.AddTemporary(pipeline.limit_ranges.back().end * int64_t{sizeof(int32_t)});
  const std::array counts = {spans[0].count, spans[1].count, spans[2].count};
  constexpr double kNanosecondsPerElement = 0.05;
  expansion.launches.push_back(HostLaunch(
      "range", {spans[0].start, spans[1].start, spans[2].start, {magnitudes, 0}}, 3,
      kNanosecondsPerElement * std::reduce(counts.begin(), counts.end()),
      [counts](void* const* table, int64_t i) {
        const ValueRange range = ValueRange::Of(static_cast<float*>(table[i]), counts[i]);
        static_cast<float*>(table[3])[i] =
            std::isnan(range.least) ? range.least : std::max(range.greatest, -range.least);
      }));
  expansion.AddKernel(Reach(kernel, row_loops, magnitudes, limits), scores);
  return expansion;
}

}  // namespace keen::compiler
