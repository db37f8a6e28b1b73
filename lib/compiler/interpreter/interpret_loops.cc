#include <cstring>

#include "lib/compiler/interpreter/box_program.h"
#include "lib/compiler/interpreter/kernel_interpreter.h"
#include "lib/compiler/vector/sweeps.h"

namespace keen::compiler {
namespace {

// A multiple of every schedule's width.
constexpr int64_t kBoxElements = 1024;

// A task is one box of the parallel loops. The vectorised loop is the box's last axis, and the
// other loops of its kind come just before it.
class LoopInterpreter : public KernelInterpreter {
 public:
  LoopInterpreter(const Kernel& kernel, const LoopSchedule& schedule, bool has_fma,
                  const Slicing& slicing)
      : kernel_(kernel),
        has_fma_(has_fma),
        lanes_are_reduced_(kernel.loops[schedule.lane_loop].is_reduced),
        lanes_(lanes_are_reduced_ ? schedule.width : 1),
        sums_lines_apart_(schedule.sums_lines_apart) {
    ChooseBox(schedule.lane_loop, slicing);
    int64_t boxes_per_sweep = 1;
    for (const Level& level : parallel_) tasks *= CeilDiv(level.extent, level.step);
    for (const Level& level : reduced_) boxes_per_sweep *= CeilDiv(level.extent, level.step);

    const Sweeps sweeps(kernel);
    for (const Sweep& sweep : sweeps.in_order) {
      const Pass& pass = AddPass(sweep);
      nanoseconds +=
          pass.before.nanoseconds() * boxes_per_sweep * (sweep.reductions.empty() ? 1 : 1.5);
    }
    last_ = std::make_unique<BoxProgram>(kernel, shape_, given_, has_fma);
    last_->AddStores(sweeps.last_stores);
    scratch_bytes = last_->LayOut(scratch_bytes);
    nanoseconds = (nanoseconds + last_->nanoseconds()) * tasks;
  }

  void Run(void* const* table, int64_t begin, int64_t end, char* scratch) const override {
    Box box{table, scratch};
    box.start.resize(kernel_.loops.size());
    for (const Pass& pass : passes_) {
      for (const Total& total : pass.totals) box.given.push_back(scratch + total.results);
    }
    for (int64_t task = begin; task < end; ++task) {
      int64_t rest = task;
      int64_t points = 1;
      for (const Level& level : parallel_) {
        const int64_t count = CeilDiv(level.extent, level.step);
        points *= level.MoveTo(rest % count * level.step, box);
        rest /= count;
      }
      for (const Pass& pass : passes_) RunPass(pass, points, box);
      last_->Run(box);
    }
  }

 private:
  // A loop, as boxes go through it.
  struct Level {
    // Returns the box's size along it.
    int64_t MoveTo(int64_t start, Box& box) const {
      box.start[loop] = start;
      return step == 1 ? 1 : box.size[axis] = std::min(step, extent - start);
    }

    int loop;
    int64_t extent;
    int64_t step = 1;
    int axis = 0;
  };

  // A reduction or a scan. The last three are offsets in scratch memory.
  struct Total {
    const Node* node;
    size_t width;
    uint64_t identity;
    BoxProgram::ArrayId a, b;
    FoldLoop take_in = nullptr;
    FoldLoop merge = nullptr;
    ScanLoop scan = nullptr;
    size_t running = 0;
    size_t line = 0;
    size_t results = 0;
  };

  struct Pass {
    BoxProgram before;
    std::vector<Total> totals;
    std::optional<BoxProgram> after;  // stores a scan
  };

  // Every axis of the box but the first is whole, so boxes visit the reduced points in their order.
  void ChooseBox(int lane_loop, const Slicing& slicing) {
    std::vector<int> inner_first = {lane_loop};
    for (const bool is_reduced : {lanes_are_reduced_, !lanes_are_reduced_}) {
      for (int loop = static_cast<int>(kernel_.loops.size()); loop-- > 0;) {
        if (loop != lane_loop && kernel_.loops[loop].is_reduced == is_reduced)
          inner_first.push_back(loop);
      }
    }
    int64_t room = kBoxElements;
    int axis = kBoxRank;
    for (const int loop : inner_first) {
      const auto [extent, is_reduced] = kernel_.loops[loop];
      Level& level = (is_reduced ? reduced_ : parallel_).emplace_back(Level{loop, extent});
      if (axis == 0 || room < 2 || extent == 1 || loop <= slicing.loop ||
          (is_reduced && kernel_.IsScatter()))
        continue;
      level.axis = --axis;
      shape_.loops[axis] = loop;
      shape_.extents[axis] = level.step = std::min(extent, room);
      room /= extent;
    }
  }

  size_t TakeScratch(int64_t elements, size_t width) {
    return std::exchange(scratch_bytes, scratch_bytes + RoundUp(elements * width, kCacheLine));
  }

  const Pass& AddPass(const Sweep& sweep) {
    Pass& pass = passes_.emplace_back(Pass{{kernel_, shape_, given_, has_fma_}});
    int64_t points = 1;
    for (const Level& level : parallel_) points *= level.step;
    for (const NodeId id : sweep.reductions) {
      const Node& node = kernel_.nodes[id];
      const Node* product = kernel_.SummedProduct(node);
      const auto& operands = (product != nullptr ? *product : node).operands;
      Total total{&node, ByteWidth(node.dtype), IdentityBits(node.opcode, node.dtype),
                  pass.before.Output(operands.front()), pass.before.Output(operands.back())};
      total.running = total.results = TakeScratch(points * lanes_, total.width);
      given_.push_back(id);
      if (node.is_scan()) {
        total.scan = FindScanLoop(node.opcode, node.dtype, has_fma_);
        total.results = TakeScratch(kBoxElements, total.width);
        pass.after.emplace(kernel_, shape_, given_, has_fma_);
      } else {
        total.merge = FindFoldLoop(node.opcode, node.dtype);
        total.take_in =
            product != nullptr ? FindSumOfProductsLoop(node.dtype, has_fma_) : total.merge;
        total.line = sums_lines_apart_ ? TakeScratch(points, total.width) : total.running;
      }
      pass.totals.push_back(total);
    }
    (pass.after ? *pass.after : pass.before).AddStores(sweep.stores);
    scratch_bytes = pass.before.LayOut(scratch_bytes);
    if (pass.after) scratch_bytes = pass.after->LayOut(scratch_bytes);
    return pass;
  }

  static void Reset(const Total& total, char* totals, int64_t count) {
    CopyBox({1, 1, 1, count}, total.width, {reinterpret_cast<const char*>(&total.identity), {}},
            {totals, {0, 0, 0, 1}});
  }

  // `points` is how many of the parallel loops the box has.
  void RunPass(const Pass& pass, int64_t points, Box& box) const {
    for (const Total& total : pass.totals) {
      Reset(total, box.scratch + total.running, points * lanes_);
      if (sums_lines_apart_) Reset(total, box.scratch + total.line, points);
    }
    for (const Level& level : reduced_) box.start[level.loop] = 0;
    for (bool goes_on = true; goes_on;) {
      int64_t steps = 1;
      for (const Level& level : reduced_) steps *= level.MoveTo(box.start[level.loop], box);
      pass.before.Run(box);
      for (const Total& total : pass.totals) TakeIn(pass, total, points, steps, box);
      if (pass.after) pass.after->Run(box);
      goes_on = std::ranges::any_of(reduced_, [&](const Level& level) {
        int64_t& start = box.start[level.loop];
        start = start + level.step < level.extent ? start + level.step : 0;
        return start != 0;
      });
    }
    for (const Total& total : pass.totals) {
      if (lanes_ > 1) MergeLanes(total, points, box.scratch + total.running);
    }
  }

  void TakeIn(const Pass& pass, const Total& total, int64_t points, int64_t steps, Box& box) const {
    const char* a = pass.before.Read(box, total.a);
    const char* b = pass.before.Read(box, total.b);
    char* running = box.scratch + total.running;
    const auto fold = [&](int64_t rows, int64_t count, char* totals) {
      total.take_in(rows, count, a, b, totals);
      a += rows * count * total.width;
      b += rows * count * total.width;
    };
    if (total.scan != nullptr) {
      return total.scan(steps, points, a, b, running, box.scratch + total.results,
                        total.node->is_exclusive);
    }
    if (!lanes_are_reduced_ && !sums_lines_apart_) return fold(steps, points, running);

    const Level& inner = reduced_.front();
    const int64_t length = inner.MoveTo(box.start[inner.loop], box);
    if (lanes_are_reduced_) {
      for (int64_t point = 0; point < points; ++point, running += lanes_ * total.width) {
        for (int64_t done = 0; done < steps; done += length) {
          fold(length / lanes_, lanes_, running);
          if (length % lanes_ != 0) fold(1, length % lanes_, running);
        }
      }
      return;
    }
    char* const line = box.scratch + total.line;
    for (int64_t done = 0; done < steps; done += length) {
      fold(length, points, line);
      if (box.start[inner.loop] + length < inner.extent) continue;
      total.merge(1, points, line, nullptr, running);
      Reset(total, line, points);
    }
  }

  // As ReduceLanes does. Leaves one total for each point.
  void MergeLanes(const Total& total, int64_t points, char* totals) const {
    for (int64_t point = 0; point < points; ++point) {
      char* lanes = totals + point * lanes_ * total.width;
      for (int64_t half = lanes_ / 2; half > 0; lanes += half * total.width, half /= 2)
        total.merge(1, half, lanes, nullptr, lanes + half * total.width);
      std::memcpy(totals + point * total.width, lanes, total.width);
    }
  }

  const Kernel& kernel_;
  const bool has_fma_;
  const bool lanes_are_reduced_;
  const int64_t lanes_;  // partial totals for each point
  const bool sums_lines_apart_;
  BoxShape shape_;
  std::vector<Level> parallel_;  // innermost first
  std::vector<Level> reduced_;   // likewise
  std::vector<NodeId> given_;
  std::vector<Pass> passes_;
  std::unique_ptr<BoxProgram> last_;
};

}  // namespace

std::unique_ptr<KernelInterpreter> InterpretLoops(const Kernel& kernel,
                                                  const LoopSchedule& schedule,
                                                  const CpuTarget& target, const Slicing& slicing) {
  return std::make_unique<LoopInterpreter>(kernel, schedule, target.is_v3_or_later, slicing);
}

}  // namespace keen::compiler
