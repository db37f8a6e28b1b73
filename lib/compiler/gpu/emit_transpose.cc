// Elementwise loops whose loads and stores are contiguous along different loops. A block reads a
// square along one, and then works along the other.
#include "lib/compiler/gpu/emit.h"
#include "lib/compiler/vector/sweeps.h"
#include "lib/exec/gpu_executable.h"

namespace keen::compiler {

void EmitTranspose(GpuThread& thread, const Kernel& kernel, const TransposeSchedule& schedule) {
  constexpr int kSide = TransposeSchedule::kSide;
  constexpr int kLineLength = kSide + 1;  // so that a column lies in all banks
  constexpr int kLinesAtOnce = kThreadsPerBlock / kSide;
  Simd& simd = thread.simd();
  const Sweeps sweeps(kernel);

  Vals sizes;
  for (int loop = 0; loop < kernel.loops.size(); ++loop) {
    const bool is_side = loop == schedule.lane_loop || loop == schedule.other_loop;
    sizes.push_back(BlockCount(simd, kernel.loops[loop].extent, is_side ? kSide : 1));
  }
  const Vals counters = SplitTask(thread.block(), sizes);
  Scope scope(simd, kernel);
  for (int loop = 0; loop < kernel.loops.size(); ++loop) {
    if (loop != schedule.lane_loop && loop != schedule.other_loop)
      scope = scope.At(loop, counters[loop]);
  }
  scope.HoistFor(sweeps.results);

  const Val number = simd.Cast(thread.number(), DType::kI64);
  const Val first_line = number / simd.Integer(kSide);
  const Val place = number % simd.Integer(kSide);
  // Runs `body` at each point that is in range, with this thread's place along `loop`.
  const auto for_each_line = [&](int loop, int line_loop, auto body) {
    simd.For(simd.Integer(0), simd.Integer(kSide), kLinesAtOnce, [&](Val offset) {
      const Val line = first_line + offset;
      const Val along = counters[loop] * simd.Integer(kSide) + place;
      const Val across = counters[line_loop] * simd.Integer(kSide) + line;
      const Val is_inside = (along < simd.Size(kernel.loops[loop].extent)) &
                            (across < simd.Size(kernel.loops[line_loop].extent));
      simd.IfElse(
          is_inside, [&] { body(scope.At(loop, along).At(line_loop, across), line); }, [] {});
    });
  };

  std::vector<Pointer> squares;
  squares.reserve(schedule.turned_loads.size());
  for (NodeId id : schedule.turned_loads)
    squares.push_back(thread.Shared(kernel.nodes[id].dtype, int64_t{kSide} * kLineLength));
  for_each_line(schedule.other_loop, schedule.lane_loop, [&](Scope inner, Val line) {
    for (const auto [id, square] : llvm::zip(schedule.turned_loads, squares))
      simd.Store(square + (line * simd.Integer(kLineLength) + place), inner.Evaluate(id));
  });
  thread.Barrier();
  for_each_line(schedule.lane_loop, schedule.other_loop, [&](Scope inner, Val line) {
    for (const auto [id, square] : llvm::zip(schedule.turned_loads, squares))
      inner.Define(id, simd.Load(square + (place * simd.Integer(kLineLength) + line)));
    inner.EmitStores(sweeps.last_stores);
  });
}

}  // namespace keen::compiler
