#include "lib/runtime/plan/plan.h"

#include <sys/single_threaded.h>

#include <algorithm>

#include "lib/compiler/compiler.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/plan/repeatable.h"
#include "lib/support/float_mode.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"

namespace keen {
namespace {

constexpr size_t kMaxShapes = 32;
// The cost of the passes, in InterpretationCost's nanoseconds.
constexpr double kPassCostPerPlan = 3e5;
constexpr double kPassCostPerInstruction = 6e3;
// However small, a trace that has come this often is a loop, and loops should settle early.
constexpr int kMaxColdRuns = 50;
constexpr size_t kMaxKernelsToSpareAThread = 8;
// After this many runs of generic code on an accelerator, a shape gets code of its own.
constexpr int64_t kMaxGenericDeviceRuns = 2000;

constinit std::atomic<int64_t> shape_count = 0;

// Other code can stand in for what does not compile, but that would hide the fault from a test.
bool IsFatal(const absl::Status& compilation) {
  return !compilation.ok() && !absl::IsResourceExhausted(compilation) &&
         (CurrentOptions().verify || CurrentOptions().jit == JitMode::kAlways);
}

Program LiveProgram(const PlanSource& source) {
  Program program = source.BuildProgram();
  program.RemoveDeadInstructions();
  return program;
}

// As DumpProgram.
int Dump(const PlanSource& source) {
  return CurrentOptions().dump_dir.empty() ? -1 : DumpProgram(LiveProgram(source));
}

// Calls `use` with the constants after the inputs.
template <typename User>
absl::Status WithConstants(const PlanRun& run, absl::Span<const Ref<Buffer>> constants, User use) {
  if (constants.empty()) return use(run);
  absl::InlinedVector<Buffer*, 64> inputs(run.inputs.begin(), run.inputs.end());
  for (const Ref<Buffer>& constant : constants) inputs.push_back(constant.get());
  return use(PlanRun{inputs,
                     [&](int i) { return i < std::ssize(run.inputs) && run.may_overwrite(i); },
                     run.max_threads, run.outputs});
}

absl::Status RunOnDevice(Accelerator& accelerator, DeviceExecutable& executable,
                         const PlanRun& run) {
  absl::InlinedVector<Ref<Buffer>, 4> mirrors;
  absl::InlinedVector<Buffer*, 64> nearest(run.inputs.begin(), run.inputs.end());
  bool reads_client_memory = false;
  for (Buffer*& input : nearest) {
    reads_client_memory |= input->client_can_write() && LocationOf(*input) != nullptr;
    if (Ref<Buffer> mirror = MirrorOn(accelerator, *input))
      input = mirrors.emplace_back(std::move(mirror)).get();
  }
  // A run on a client's memory is waited for. If that fails, the inputs must be as they were.
  const auto may_donate = [&](int i) {
    return !reads_client_memory && nearest[i] == run.inputs[i] && run.may_overwrite(i);
  };
  return RetryWithoutMirrors([&] { return executable.Run(nearest, may_donate, run.outputs); });
}

}  // namespace

struct Plan::Shape::OnDevice {
  PlannedProgram planned;
  std::unique_ptr<DeviceExecutable> executable;
  std::atomic<int64_t> runs = 0;
};

Plan::Plan() : shapes_(kMaxShapes) { Count(KEEN_COUNTER_PLANS); }

std::shared_ptr<Plan::Shape> Plan::ShapeFor(const SizesId& id) {
  if (std::shared_ptr<Shape> shape = shapes_.Find(id)) return shape;
  return shapes_.Insert(id, std::make_shared<Shape>(), 1);
}

SymbolicProgram& Plan::FusedFor(PlanTarget target) {
  const std::scoped_lock lock(mutex_);
  return fused_.try_emplace(target, target).first->second;
}

absl::StatusOr<PlannedProgram> Plan::Fuse(PlanTarget target, Shape& shape, const PlanSource& source,
                                          const ProgramSizes& sizes, int& dump_id) {
  SymbolicProgram& fused = FusedFor(target);
  ProfileSpan span("plan", "plan");
  const Program program = source.BuildProgram();
  if (span) {
    const std::string guard = fused.DescribeFailure(sizes);
    span.Add("reason", guard.empty() ? "these ops, or the values kept of them, are new"
                                     : "these ops have run before, but on other shapes");
    if (!guard.empty()) span.Add("guard", guard);
    span.Add("primitives", program.instructions.size());
  }
  // Each compilation has its own files, so that none replaces code that has run.
  std::unique_lock<std::mutex> lock(mutex_);
  dump_id = std::exchange(shape.dump_id_, -1);
  lock.unlock();
  if (dump_id < 0) dump_id = Dump(source);
  absl::StatusOr<PlannedProgram> planned = fused.Add(program, sizes, dump_id);
  if (!planned.ok()) Count(KEEN_COUNTER_FAILED_COMPILATIONS);
  return planned;
}

// The first outcome stands, unless it is for want of memory, which a later run may find.
void Plan::Install(Shape& shape, absl::StatusOr<PlannedProgram> planned, int dump_id) {
  const bool is_exact = planned.ok() && !planned->has_symbols;
  std::vector<Ref<Buffer>> constants;
  if (planned.ok()) constants = std::move(planned->constants);
  absl::StatusOr<Executable> executable =
      planned.ok() ? ToExecutable(*std::move(planned), dump_id) : planned.status();
  if (absl::IsResourceExhausted(executable.status())) return;
  const std::scoped_lock lock(mutex_);
  if (shape.is_fused_) return;
  shape.is_worth_waiting_for_ =
      is_exact && executable.ok() && IsWorthWaitingFor(*executable, CodeTier::kOfFusion);
  shape.is_exact_ = is_exact;
  shape.executable_ = std::move(executable);
  shape.constants_ = std::move(constants);
  shape.interpreted_ = nullptr;
  shape.is_fused_.store(true, std::memory_order_release);
}

// Goes unfused until that has cost as much as the passes, which is never worse than twice the
// better choice. Counting work and not time makes every run of a program choose alike.
bool Plan::PrepareCold(Shape& shape, const PlanSource& source, Tiering tiering) {
  const JitMode mode = CurrentOptions().jit;
  if (mode == JitMode::kNever) return true;
  if (tiering != Tiering::kOpByOp && shape.shapes_at_last_run_ < 0) ++shape_count;
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const ProgramSizes sizes = source.Sizes();
  if (std::optional<PlannedProgram> planned = FusedFor(PlanTarget::kCpu).Find(sizes)) {
    Install(shape, *std::move(planned), /*dump_id=*/-1);
    return true;
  }
  if (mode == JitMode::kAuto && repeatable_scopes == 0 &&
      (tiering == Tiering::kEager || tiering == Tiering::kOpByOp)) {
    const PlanSource::Work work = source.Weigh();
    const double price = kPassCostPerPlan + kPassCostPerInstruction * work.instructions;
    const bool is_light = work.interpreted < price;
    const double cost = unfused_cost_ += is_light ? work.interpreted : work.op_by_op;
    if (cost < price && shape.cold_runs_++ < (is_light ? kMaxColdRuns : 1)) {
      shape.shapes_at_last_run_ = shape_count.load();
      return is_light;
    }
  }
  unfused_cost_ = 0;
  int dump_id = -1;
  absl::StatusOr<PlannedProgram> planned = Fuse(PlanTarget::kCpu, shape, source, sizes, dump_id);
  Install(shape, std::move(planned), dump_id);
  return true;
}

// A shape has settled if it comes again before the process has met a new one. Interpreting its
// kernels while a core compiles them would then only put off the time when it runs at full speed.
absl::Status Plan::WaitIfDue(Shape& shape, Tiering tiering, int max_threads) {
  if (CurrentOptions().jit != JitMode::kAlways) {
    if (tiering == Tiering::kAtOnceForAnyShapes &&
        IsWorthWaitingFor(*shape.executable_, CodeTier::kUniversal)) {
      const absl::Status status =
          CompileKernels(*shape.executable_, CodeTier::kUniversal, max_threads);
      return IsFatal(status) ? status : absl::OkStatus();
    }
    // A process's first thread makes every later op pay for atomic instructions, which a loop of
    // tiny ops would never win back.
    const bool spares_first_thread =
        __libc_single_threaded != 0 && tiering == Tiering::kEager && shape.is_exact_ &&
        shape.executable_->launches.size() <= kMaxKernelsToSpareAThread;
    if (!shape.is_worth_waiting_for_ && !spares_first_thread) return absl::OkStatus();
    const int64_t shapes = shape_count;
    const bool has_settled = shape.shapes_at_last_run_.exchange(shapes) == shapes;
    if (tiering != Tiering::kAtOnceForTheseShapes && (tiering != Tiering::kEager || !has_settled))
      return absl::OkStatus();
  }
  const bool is_first_answer =
      tiering == Tiering::kAtOnceForTheseShapes && CurrentOptions().jit != JitMode::kAlways;
  absl::Status status = is_first_answer
                            ? CompileHeavyKernels(*shape.executable_, max_threads)
                            : CompileKernels(*shape.executable_, CodeTier::kOfFusion, max_threads);
  if (IsFatal(status)) return status;
  shape.is_compiled_ = !absl::IsResourceExhausted(status);
  return absl::OkStatus();
}

absl::Status Plan::RunInterpreted(Shape& shape, const PlanSource& source, const PlanRun& run) {
  std::unique_lock<std::mutex> lock(mutex_);
  if (!shape.interpreted_) {
    const ScopedFloatMode float_mode(FloatMode::kStandard);
    shape.interpreted_ = std::make_shared<Program>(LiveProgram(source));
    shape.dump_id_ = DumpProgram(*shape.interpreted_);
  }
  const std::shared_ptr<const Program> program = shape.interpreted_;
  lock.unlock();
  const ProfileSpan span("interpret", "interpret");
  KEEN_ASSIGN_OR_RETURN(std::vector<HostTensor> results, Interpret(*program, run.inputs));
  for (size_t i = 0; i < results.size(); ++i) run.outputs[i] = std::move(results[i].buffer);
  Count(KEEN_COUNTER_INTERPRETED_FLUSHES);
  return absl::OkStatus();
}

absl::Status Plan::Run(Shape& shape, const PlanSource& source, Tiering tiering,
                       const PlanRun& run) {
  if (!shape.is_fused_.load(std::memory_order_acquire) || CurrentOptions().jit == JitMode::kNever)
    return RunInterpreted(shape, source, run);
  if (!shape.executable_.ok()) [[unlikely]] {
    const absl::Status& failure = shape.executable_.status();
    return IsFatal(failure) ? failure : RunInterpreted(shape, source, run);
  }
  if (!shape.is_compiled_.load(std::memory_order_relaxed))
    KEEN_RETURN_IF_ERROR(WaitIfDue(shape, tiering, run.max_threads));
  return WithConstants(run, shape.constants_, [&](const PlanRun& whole) {
    return shape.executable_->Run(whole.inputs, whole.may_overwrite, whole.max_threads,
                                  whole.outputs);
  });
}

// A failure is not remembered: it may have been for want of the accelerator's memory.
absl::StatusOr<std::shared_ptr<Plan::Shape::OnDevice>> Plan::CompiledFor(Accelerator& accelerator,
                                                                         Shape& shape,
                                                                         const PlanSource& source,
                                                                         int max_threads) {
  std::unique_lock<std::mutex> lock(mutex_);
  std::shared_ptr<Shape::OnDevice> known = shape.on_devices_[&accelerator];
  lock.unlock();
  if (known && (++known->runs != kMaxGenericDeviceRuns || !known->executable->is_generic()))
    return known;

  const ScopedFloatMode float_mode(FloatMode::kStandard);
  const auto made = std::make_shared<Shape::OnDevice>();
  CompileOptions options{.threads = max_threads, .may_be_generic = !known};
  if (known) {
    made->planned = known->planned;
    options.dump_id = Dump(source);
  } else {
    const PlanTarget target = accelerator.plan_target();
    const ProgramSizes sizes = source.Sizes();
    std::optional<PlannedProgram> found = FusedFor(target).Find(sizes);
    KEEN_ASSIGN_OR_RETURN(made->planned, found
                                             ? *std::move(found)
                                             : Fuse(target, shape, source, sizes, options.dump_id));
  }
  auto executable = accelerator.Compile(made->planned, options);
  if (!executable.ok()) {
    Count(KEEN_COUNTER_FAILED_COMPILATIONS);
    if (known && !IsFatal(executable.status())) return known;
    return executable.status();
  }
  made->executable = *std::move(executable);
  lock.lock();
  std::shared_ptr<Shape::OnDevice>& current = shape.on_devices_[&accelerator];
  return current = current == known ? made : current;
}

absl::Status Plan::RunOnHost(Shape& shape, const PlanSource& source, Tiering tiering,
                             const PlanRun& run) {
  absl::InlinedVector<Ref<Buffer>, 4> copies;
  absl::InlinedVector<Buffer*, 16> readable(run.inputs.begin(), run.inputs.end());
  for (Buffer*& input : readable) {
    if (LocationOf(*input) == nullptr) continue;
    KEEN_ASSIGN_OR_RETURN(copies.emplace_back(), ReadableOnHost(*input));
    input = copies.back().get();
  }
  // These callers cannot run the ops apart, so they use up the run that is allowed for that.
  while (!Prepare(shape, source, tiering)) continue;
  return Run(shape, source, tiering,
             {readable, [&](int i) { return readable[i] != run.inputs[i] || run.may_overwrite(i); },
              run.max_threads, run.outputs});
}

absl::Status Plan::RunAt(Accelerator* accelerator, Shape& shape, const PlanSource& source,
                         Tiering tiering, const PlanRun& run) {
  if (accelerator == nullptr) return RunOnHost(shape, source, tiering, run);
  if (CurrentOptions().jit == JitMode::kNever) {
    KEEN_RETURN_IF_ERROR(
        RunOnHost(shape, source, tiering,
                  {run.inputs, [](int) { return false; }, run.max_threads, run.outputs}));
    for (Ref<Buffer>& output : run.outputs) {
      KEEN_ASSIGN_OR_RETURN(output, CopyTo(accelerator, *output));
    }
    return absl::OkStatus();
  }
  KEEN_ASSIGN_OR_RETURN(const auto code, CompiledFor(*accelerator, shape, source, run.max_threads));
  return WithConstants(run, code->planned.constants, [&](const PlanRun& whole) {
    return RunOnDevice(*accelerator, *code->executable, whole);
  });
}

}  // namespace keen
