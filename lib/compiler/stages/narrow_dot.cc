#include "lib/compiler/stages/narrow_dot.h"

#include <algorithm>
#include <numeric>

#include "lib/compiler/kernel/kernel_importer.h"
#include "lib/compiler/stages/quantize.h"

namespace keen::compiler {
namespace {

// With less, rounding the operands costs more than it saves.
constexpr int64_t kMinDepth = 64;
constexpr int64_t kMinColumns = 16;
// With more, a sum of products of bytes could overflow.
constexpr int64_t kMaxByteDepth = 65536;

using Table = void* const*;

// The part of its buffer that a left operand lies in, as groups that no row crosses. Counts are in
// elements, from the least that it reads.
struct Groups {
  explicit Groups(const ir::StridedView& lhs) {
    for (const ir::StridedView::Axis& axis : lhs.axes) {
      for (const auto [extent, step] : axis) {
        span += (extent - 1) * std::abs(step);
        below += (extent - 1) * std::max<int64_t>(0, -step);
      }
    }
    length = span;
    const ir::StridedView::Axis& rows = lhs.axes.end()[-2];
    if (rows.empty() || span - (rows[0].extent - 1) * rows[0].stride > rows[0].stride) return;
    count = rows[0].extent;
    stride = rows[0].stride;
    length = span - (count - 1) * stride;
  }

  int64_t span = 1;
  int64_t below = 0;  // how far that least is before the first
  int64_t count = 1;
  int64_t stride = 0;
  int64_t length;
};

class NarrowDot {
 public:
  NarrowDot(const PlannedKernel& planned, const ir::StridedView& lhs)
      : planned_(planned),
        kernel_(*planned.kernel),
        loops_(kernel_.dot_loops()),
        dot_(kernel_.nodes[kernel_.FindDot()]),
        lhs_(kernel_.nodes[dot_.operands[0]]),
        rhs_(kernel_.nodes[dot_.operands[1]]),
        groups_(lhs),
        weights_{rhs_.dtype, Extent(loops_.runs) * Extent(loops_.steps),
                 rhs_.index.strides[loops_.steps], Extent(loops_.columns),
                 rhs_.index.strides[loops_.columns]},
        expansion_{.argument_count = static_cast<int>(kernel_.arguments.size())} {}

  std::optional<Expansion> Expand(Precision precision, const CpuTarget& target) && {
    const bool is_f32 = lhs_.dtype == DType::kF32;
    const bool has_bytes =
        dot_.dtype == DType::kI32 && ByteWidth(lhs_.dtype) == 1 && rhs_.dtype == DType::kI8;
    const bool has_bf16 = lhs_.dtype == DType::kBF16 && rhs_.dtype == DType::kBF16;
    if (target.has_vnni && (has_bytes || (is_f32 && precision == Precision::kInt8)) &&
        weights_.depth <= kMaxByteDepth && FitsWords(4)) {
      MultiplyBytes();
    } else if (target.has_bf16 && (has_bf16 || (is_f32 && precision == Precision::kBf16)) &&
               FitsWords(2)) {
      MultiplyBf16();
    } else if (lhs_.dtype != dot_.dtype) {
      MultiplyWidened();
    } else {
      return std::nullopt;
    }
    return std::move(expansion_);
  }

 private:
  int64_t Extent(int loop) const { return kernel_.loops[loop].extent; }
  static Launch::Argument StartOf(const Node& load) {
    return {load.argument, load.index.offset * static_cast<int64_t>(ByteWidth(load.dtype))};
  }

  // Whether there is one right operand, and each `parts` steps of the left one make an aligned
  // word.
  bool FitsWords(int64_t parts) const {
    int64_t divisor = Extent(loops_.steps);
    for (int loop = 0; loop < loops_.steps; ++loop)
      divisor = std::gcd(divisor, lhs_.index.strides[loop]);
    for (const Index::Term& term : lhs_.index.terms) divisor = std::gcd(divisor, term.scale);
    return divisor % parts == 0 && lhs_.index.strides[loops_.steps] == 1 && groups_.below == 0 &&
           loops_.rows == 1 && Extent(0) == 1 && weights_.depth >= kMinDepth &&
           weights_.columns >= kMinColumns &&
           groups_.count * groups_.length <= 4 * Extent(loops_.rows) * weights_.depth;
  }

  // A temporary with the left operand's span in another dtype.
  int ConvertLhs(DType dtype, bool flips_sign = false) {
    const int converted =
        expansion_.AddTemporary(groups_.span * static_cast<int64_t>(ByteWidth(dtype)));
    KernelBuilder builder({{{groups_.span}}});
    NodeId value = builder.Convert(
        builder.Load(lhs_.dtype, lhs_.argument, {lhs_.index.offset - groups_.below, {1}}), dtype);
    if (flips_sign)
      value = builder.Compute(Opcode::kXor, dtype, {value, builder.Constant(dtype, 128)});
    builder.AddStore({value, builder.ArgumentFor(/*is_result=*/true, converted), {0, {1}}});
    expansion_.AddKernel(std::move(builder).Finish(), planned_);
    return converted;
  }

  // Returns the bytes, and the RowFactors of each group. Threads share a long group, and so must
  // know its range first.
  std::pair<int, int> QuantizeLhs() {
    constexpr int64_t kChunk = 16384;
    constexpr double kNanosecondsPerElement = 0.05;
    const Groups groups = groups_;
    const int64_t chunks = CeilDiv(groups.length, kChunk);
    const int64_t tasks = groups.count * chunks;
    const double nanoseconds = kNanosecondsPerElement * groups.count * groups.length;
    const int bytes = expansion_.AddTemporary(groups.span);
    const int factors = expansion_.AddTemporary(groups.count * int64_t{sizeof(RowFactors)});
    const int ranges = expansion_.AddTemporary(tasks * int64_t{sizeof(ValueRange)});
    const auto part = [=](int64_t task) {
      const int64_t first = task % chunks * kChunk;
      return std::pair(task / chunks * groups.stride + first,
                       std::min(kChunk, groups.length - first));
    };
    const auto measure = [=](Table table, int64_t task) {
      const auto [first, count] = part(task);
      static_cast<ValueRange*>(table[1])[task] =
          ValueRange::Of(static_cast<float*>(table[0]) + first, count);
    };
    if (chunks > 1)
      expansion_.launches.push_back(
          HostLaunch("range", {StartOf(lhs_), {ranges, 0}}, tasks, nanoseconds, measure));
    expansion_.launches.push_back(
        HostLaunch("quantize", {StartOf(lhs_), {ranges, 0}, {bytes, 0}, {factors, 0}}, tasks,
                   2 * nanoseconds, [=](Table table, int64_t task) {
                     if (chunks == 1) measure(table, task);
                     const int64_t group = task / chunks;
                     ValueRange range;
                     for (int64_t i = 0; i < chunks; ++i)
                       range.Add(static_cast<ValueRange*>(table[1])[group * chunks + i]);
                     const RowFactors shared = range.Factors();
                     if (task == group * chunks) static_cast<RowFactors*>(table[3])[group] = shared;
                     const auto [first, count] = part(task);
                     Quantize(static_cast<float*>(table[0]) + first, count, shared,
                              static_cast<uint8_t*>(table[2]) + first);
                   }));
    return {bytes, factors};
  }

  template <typename Result>
  int Derive(Expansion::Form form, int64_t bytes,
             void (WeightMatrix::*method)(int64_t, const void*, Result*) const) {
    constexpr double kNanosecondsPerElement = 0.5;
    const WeightMatrix w = weights_;
    const int derived = expansion_.AddTemporary(bytes);
    expansion_.derivations.push_back({HostLaunch("weights", {StartOf(rhs_), {derived, 0}},
                                                 CeilDiv(w.columns, WeightMatrix::kStrip),
                                                 kNanosecondsPerElement * w.depth * w.columns,
                                                 [=](Table table, int64_t strip) {
                                                   (w.*method)(strip, table[0],
                                                               static_cast<Result*>(table[1]));
                                                 }),
                                      {form, bytes, static_cast<int64_t>(w.dtype), w.depth,
                                       w.depth_stride, w.columns, w.column_stride}});
    return derived;
  }

  // Adds the kernel with `parts` steps as one, and with `dot(builder, importer)` in place of its
  // dot.
  template <typename Dot>
  void AddDot(int64_t parts, Dot dot) {
    std::vector<Axis> axes;
    std::vector<int> same;
    for (const auto [extent, is_reduced] : kernel_.loops) {
      same.push_back(static_cast<int>(axes.size()));
      axes.push_back({{same.back() == loops_.steps ? extent / parts : extent}, is_reduced, false});
    }
    KernelBuilder builder(std::move(axes));
    KernelImporter importer(kernel_, std::move(same), builder);
    importer.Define(kernel_.FindDot(), dot(builder, importer));
    importer.ImportStores();
    expansion_.AddKernel(std::move(builder).Finish(), planned_);
  }

  NodeId DotOfWords(int64_t parts, int lhs, int rhs, KernelBuilder& builder,
                    KernelImporter& importer) const {
    Index index = importer.Import(lhs_.index);
    index.offset = 0;
    for (int loop = 0; loop < loops_.steps; ++loop) index.strides[loop] /= parts;
    for (Index::Term& term : index.terms) term.scale /= parts;
    const int64_t run =
        Extent(loops_.runs) > 1 ? Extent(loops_.steps) / parts * weights_.columns : 0;
    const NodeId left = builder.Load(DType::kU32, lhs, std::move(index));
    return builder.Compute(
        Opcode::kDot, parts == 4 ? DType::kI32 : DType::kF32,
        {left, builder.Load(DType::kU32, rhs, {0, {0, 0, 1, run, weights_.columns}})});
  }

  void MultiplyWidened() {
    const int lhs = ConvertLhs(dot_.dtype);
    AddDot(1, [&](KernelBuilder& builder, KernelImporter& importer) {
      Index index = importer.Import(lhs_.index);
      index.offset = groups_.below;
      const NodeId left = builder.Load(dot_.dtype, lhs, std::move(index));
      return builder.Compute(Opcode::kDot, dot_.dtype, {left, importer.Import(dot_.operands[1])});
    });
  }

  void MultiplyBf16() {
    const int lhs = ConvertLhs(DType::kBF16);
    const int rhs = Derive(Expansion::kWords, weights_.depth * weights_.columns * 2,
                           &WeightMatrix::ToBf16Words);
    AddDot(2, [&](KernelBuilder& builder, KernelImporter& importer) {
      return DotOfWords(2, lhs, rhs, builder, importer);
    });
  }

  // The instruction takes unsigned bytes on the left, so the sums have the zero of those in them
  // once for each byte on the right.
  void MultiplyBytes() {
    const bool is_exact = dot_.dtype == DType::kI32;
    const bool is_signed = lhs_.dtype == DType::kI8;
    const auto [lhs, row_factors] =
        is_exact ? std::pair(ConvertLhs(DType::kU8, is_signed), -1) : QuantizeLhs();
    const int rhs =
        Derive(Expansion::kWords, weights_.depth * weights_.columns, &WeightMatrix::ToByteWords);
    const int column_factors =
        Derive(Expansion::kColumnFactors, weights_.columns * 8, &WeightMatrix::ToColumnFactors);
    AddDot(4, [&](KernelBuilder& builder, KernelImporter& importer) {
      const auto times = [&](DType dtype, NodeId a, NodeId b) {
        return builder.Compute(Opcode::kMul, dtype, {a, b});
      };
      // An argument has one dtype.
      const auto load = [&](DType dtype, int buffer, Index index) {
        const NodeId word = builder.Load(DType::kI32, buffer, std::move(index));
        return dtype == DType::kI32 ? word : builder.Compute(Opcode::kBitcast, dtype, {word});
      };
      const auto of_column = [&](DType dtype, int64_t row) {
        return load(dtype, column_factors, {row * weights_.columns, {0, 0, 1, 0, 0}});
      };
      const auto of_row = [&](DType dtype, int64_t field) {
        const Position group = builder.Reshaped(
            builder.PointIn({1}), {groups_.count, Extent(loops_.rows) / groups_.count});
        Index index{field, Dims(kernel_.loops.size(), 0)};
        if (groups_.count > 1) index.AddScaled(group.coordinates[0], 2);
        return load(dtype, row_factors, std::move(index));
      };
      const NodeId biased = DotOfWords(4, lhs, rhs, builder, importer);
      const NodeId zero =
          is_exact ? builder.Constant(DType::kI32, is_signed ? 128 : 0) : of_row(DType::kI32, 1);
      const NodeId sums = builder.Compute(
          Opcode::kSub, DType::kI32, {biased, times(DType::kI32, zero, of_column(DType::kI32, 1))});
      if (is_exact) return sums;
      const NodeId scaled =
          times(DType::kF32, builder.Convert(sums, DType::kF32), of_column(DType::kF32, 0));
      return times(DType::kF32, scaled, of_row(DType::kF32, 0));
    });
  }

  const PlannedKernel& planned_;
  const Kernel& kernel_;
  const DotLoops loops_;
  const Node& dot_;
  const Node& lhs_;
  const Node& rhs_;
  const Groups groups_;
  const WeightMatrix weights_;
  Expansion expansion_;
};

}  // namespace

bool HasNarrowLhs(const Kernel& kernel) {
  const NodeId dot = kernel.FindDot();
  return dot >= 0 && kernel.nodes[kernel.nodes[dot].operands[0]].dtype != kernel.nodes[dot].dtype;
}

std::optional<Expansion> ExpandNarrowDot(const PlannedKernel& planned, Precision precision,
                                         const CpuTarget& target) {
  if (!planned.lhs) return std::nullopt;
  return NarrowDot(planned, *planned.lhs).Expand(precision, target);
}

}  // namespace keen::compiler
