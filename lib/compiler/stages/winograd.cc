#include "lib/compiler/stages/winograd.h"

#include <algorithm>

#include "lib/compiler/kernel/kernel_importer.h"
#include "lib/compiler/stages/winograd_transforms.h"

namespace keen::compiler {
namespace {

constexpr int64_t kBytes = sizeof(float);

// The convolution, if the strides of the operands are those of one.
std::optional<Winograd> Match(const Kernel& kernel, const Node& dot, const ir::StridedView& lhs) {
  const DotLoops loops = kernel.dot_loops();
  const Node& rhs = kernel.nodes[dot.operands[1]];
  const ir::StridedView::Axis& pixels = lhs.axes.end()[-2];
  const ir::StridedView::Axis& taps = lhs.axes.back();
  if (dot.dtype != DType::kF32 || rhs.dtype != dot.dtype ||
      kernel.nodes[dot.operands[0]].dtype != dot.dtype || loops.rows != 1 ||
      kernel.loops[0].extent != 1 || pixels.size() < 2 || pixels.size() > 3 || taps.size() != 2)
    return std::nullopt;
  const auto [rows, row_stride] = pixels.end()[-2];
  const auto [columns, channels] = pixels.back();
  const int64_t outputs = kernel.loops[loops.columns].extent;
  if (taps[0].extent != 3 || taps[0].stride != row_stride || taps[1].extent != 3 * channels ||
      taps[1].stride != 1 || std::min(channels, outputs) < Winograd::kLanes ||
      rhs.index.strides[loops.columns] != 1 || rhs.index.strides[loops.steps] != outputs)
    return std::nullopt;
  return Winograd{.images = pixels.size() == 3 ? pixels[0].extent : 1,
                  .rows = rows,
                  .columns = columns,
                  .outputs = outputs,
                  .height = rows + 2,
                  .width = columns + 2,
                  .channels = channels,
                  .image_stride = pixels.size() == 3 ? pixels[0].stride : 0,
                  .row_stride = row_stride};
}

// Lets the convolution read what the pad reads. False if the pad does not make just its image.
bool AbsorbPadding(const ZeroPadding& pad, Winograd& w) {
  if (pad.to != Dims{w.images, w.height, w.width, w.channels} || pad.from[0] != w.images ||
      pad.from[3] != w.channels || w.row_stride != w.width * w.channels ||
      (w.images > 1 && w.image_stride != w.height * w.row_stride))
    return false;
  w.height = pad.from[1];
  w.width = pad.from[2];
  w.top = pad.offsets[1];
  w.left = pad.offsets[2];
  w.row_stride = w.width * w.channels;
  w.image_stride = w.height * w.row_stride;
  return true;
}

// A guess at one core's cycles. A side of 0 stands for the direct way.
double Cycles(const Winograd& w, bool rhs_is_weights, const CpuTarget& target) {
  constexpr double kBytesPerCycle = 6;         // from memory
  constexpr double kCyclesPerTransformed = 5;  // vector
  const double lanes = target.LanesOf(DType::kF32);
  const double weights = 1.0 * (w.side == 0 ? 9 : w.positions()) * w.channels * w.outputs;
  const double uses = w.side == 0 ? w.images * w.rows * w.columns : w.tiles();
  const double products = std::max(weights * uses / (2 * lanes), weights * kBytes / kBytesPerCycle);
  if (w.side == 0) return products;
  const double transformed =
      uses * w.positions() * (w.channels + w.outputs) + (rhs_is_weights ? 0 : 2 * weights);
  return products + transformed / lanes * kCyclesPerTransformed;
}

// The choice affects the result, so it does not depend on the threads.
void ChooseSide(bool rhs_is_weights, const CpuTarget& target, Winograd& w) {
  constexpr double kMinCycles = 1e5;
  double best = Cycles(w, rhs_is_weights, target);
  if (best < kMinCycles) return;
  Winograd other = w;
  for (const int64_t side : {2, 4}) {
    other.side = side;
    // A larger tile takes more memory and rounds more.
    if (const double cycles = Cycles(other, rhs_is_weights, target); cycles < 0.85 * best) {
      best = cycles;
      w = other;
    }
  }
}

// Returns whether threads take whole blocks. Otherwise they share each stage.
bool ChooseBlocks(const CpuTarget& target, int threads, Winograd& w) {
  const int64_t vectors = CeilDiv(w.outputs, Winograd::kLanes);
  const int64_t most = std::max<int64_t>(
      1, int64_t{target.vector_registers} / 8 * target.LanesOf(DType::kF32) / Winograd::kLanes);
  w.panel_width = CeilDiv(vectors, CeilDiv(vectors, most)) * Winograd::kLanes;

  // Each block reads the whole filter. If that stays in L2, the block should too.
  const int64_t filter_bytes = w.positions() * w.channels * w.outputs * kBytes;
  const int64_t tile_bytes = w.positions() * (w.channels + w.outputs) * kBytes;
  const int64_t tiles = filter_bytes > target.cache_bytes
                            ? 64
                            : std::max<int64_t>(12, target.cache_bytes / 4 / tile_bytes);
  const int64_t blocks = CeilDiv(w.lines(), CeilDiv(tiles, w.tiles_per_line()));
  w.block_lines = CeilDiv(w.lines(), blocks < threads ? blocks : RoundUp(blocks, threads));
  return w.blocks() >= threads && w.blocks() > 1;
}

Kernel Multiplication(const Winograd& w, int inputs, int filter, int products) {
  const int64_t outputs = w.padded_outputs();
  const int64_t panel = w.channels * w.panel_width;
  KernelBuilder builder(
      {{{w.blocks(), w.positions(), outputs / w.panel_width, w.block_tiles(), w.panel_width},
        false,
        false},
       {{1, w.channels}, true, false}});
  // The loops are blocks, positions, panels, tiles, columns, one run, and channels.
  const int64_t in = w.Plane(w.channels);
  const int64_t out = w.Plane(outputs);
  const NodeId lhs =
      builder.Load(DType::kF32, inputs, {0, {w.positions() * in, in, 0, w.channels, 0, 0, 1}});
  const NodeId rhs = builder.Load(DType::kF32, filter,
                                  {0, {0, w.channels * outputs, panel, 0, 1, 0, w.panel_width}});
  builder.AddStore({builder.Compute(Opcode::kDot, DType::kF32, {lhs, rhs}),
                    builder.ArgumentFor(/*is_result=*/true, products),
                    {0, {w.positions() * out, out, w.panel_width, outputs, 1, 0, 0}}});
  return std::move(builder).Finish();
}

Kernel Epilogue(const Kernel& kernel, int sums) {
  constexpr int kNone = KernelImporter::kNoLoop;
  const int64_t columns = kernel.loops[2].extent;
  KernelBuilder builder({{{kernel.loops[1].extent, columns}, false, false}});
  KernelImporter importer(kernel, {kNone, 0, 1, kNone, kNone}, builder);
  importer.Define(kernel.FindDot(), builder.Load(DType::kF32, sums, {0, {columns, 1}}));
  importer.ImportStores();
  return std::move(builder).Finish();
}

// A tile of the pipeline is a block.
Pipeline PipelineOf(const Winograd& w, int inputs, int products, int sums, int threads) {
  const int64_t in = w.positions() * w.Plane(w.channels) * kBytes;
  const int64_t out = w.positions() * w.Plane(w.padded_outputs()) * kBytes;
  const int64_t pixel = w.outputs * kBytes;
  Pipeline pipeline{.stages = {{w.lines(), inputs, 0},
                               {w.blocks(), products, static_cast<size_t>(in)},
                               {w.lines(), sums, static_cast<size_t>(in + out)},
                               {w.FirstPixel(w.lines())}},
                    .local_bytes = static_cast<size_t>(RoundUp(
                        in + out + w.block_lines * w.side * w.columns * pixel, Buffer::kAlignment)),
                    .threads = threads};
  for (int64_t block = 0; block < w.blocks(); ++block) {
    const int64_t first = block * w.block_lines;
    const int64_t end = std::min(first + w.block_lines, w.lines());
    pipeline.steps.insert(pipeline.steps.end(),
                          {{first, end, block * in, (block + 1) * in},
                           {block, block + 1, block * out, (block + 1) * out},
                           {first, end, w.FirstPixel(first) * pixel, w.FirstPixel(end) * pixel},
                           {w.FirstPixel(first), w.FirstPixel(end)}});
  }
  return pipeline;
}

Expansion Expand(const PlannedKernel& dot, Winograd w, Launch::Argument image,
                 Launch::Argument filter, bool is_pipelined, int threads, Expansion expansion) {
  constexpr double kNanosecondsPerElement = 0.1;
  const auto time = [&](int64_t elements) {
    return kNanosecondsPerElement * w.positions() * elements;
  };
  const auto planes = [&](int64_t row_length) {
    return w.blocks() * w.positions() * w.Plane(row_length) * kBytes;
  };
  const int transformed =
      expansion.AddTemporary(w.positions() * w.channels * w.padded_outputs() * kBytes);
  const int inputs = expansion.AddTemporary(planes(w.channels));
  const int products = expansion.AddTemporary(planes(w.padded_outputs()));
  const int sums = expansion.AddTemporary(w.FirstPixel(w.lines()) * w.outputs * kBytes);
  using Table = void* const*;
  const auto at = [](Table table, int i) { return static_cast<float*>(table[i]); };

  expansion.derivations.push_back(
      {HostLaunch("Winograd filter", {filter, {transformed, 0}}, w.channels,
                  time(w.channels * w.outputs),
                  [=](Table table, int64_t channel) {
                    w.TransformFilter(channel, at(table, 0), at(table, 1));
                  }),
       {Expansion::kWinogradFilter, w.side, w.channels, w.outputs, w.panel_width}});
  expansion.launches.push_back(HostLaunch(
      "Winograd input", {image, {inputs, 0}}, w.tiles(), time(w.tiles() * w.channels),
      [=](Table table, int64_t tile) { w.TransformInput(tile, at(table, 0), at(table, 1)); }));
  expansion.AddKernel(Multiplication(w, inputs, transformed, products), dot,
                      is_pipelined ? Slicing{0} : Slicing{});
  expansion.launches.push_back(
      HostLaunch("Winograd output", {{products, 0}, image, filter, {sums, 0}}, w.tiles(),
                 time(w.tiles() * w.outputs), [=](Table table, int64_t tile) {
                   w.TransformOutput(tile, at(table, 0), at(table, 1), at(table, 2), at(table, 3));
                 }));
  expansion.AddKernel(Epilogue(*dot.kernel, sums), dot, is_pipelined ? Slicing{0} : Slicing{});
  if (is_pipelined) expansion.pipeline = PipelineOf(w, inputs, products, sums, threads);
  return expansion;
}

}  // namespace

std::optional<Expansion> ExpandWinograd(const PlannedKernel& dot, const PlannedKernel* pad,
                                        bool rhs_is_weights, const CpuTarget& target, int threads) {
  if (!dot.lhs) return std::nullopt;
  const Kernel& kernel = *dot.kernel;
  const Node& node = kernel.nodes[kernel.FindDot()];
  std::optional<Winograd> w = Match(kernel, node, *dot.lhs);
  if (!w) return std::nullopt;
  ChooseSide(rhs_is_weights, target, *w);
  if (w->side == 0) return std::nullopt;
  const auto start_of = [&](int operand) {
    const Node& load = kernel.nodes[node.operands[operand]];
    return Launch::Argument{load.argument, load.index.offset * kBytes};
  };
  Launch::Argument image = start_of(0);
  Expansion expansion{.argument_count = static_cast<int>(kernel.arguments.size())};
  if (pad != nullptr) {
    if (!pad->padding || dot.lhs->offset != 0 ||
        std::ranges::count(kernel.nodes, image.buffer, &Node::argument) != 1 ||
        !AbsorbPadding(*pad->padding, *w))
      return std::nullopt;
    image = {expansion.argument_count, 0};
    expansion.argument_count += static_cast<int>(pad->kernel->arguments.size());
  }
  const bool is_pipelined = ChooseBlocks(target, threads, *w);
  return Expand(dot, *w, image, start_of(1), is_pipelined, threads, std::move(expansion));
}

}  // namespace keen::compiler
