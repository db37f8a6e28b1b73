// What a flush runs: the programs of one form, at any sizes, in whichever tier their work has
// earned.
#ifndef KEEN_LIB_RUNTIME_PLAN_PLAN_H_
#define KEEN_LIB_RUNTIME_PLAN_PLAN_H_

#include <array>
#include <atomic>
#include <map>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "lib/compiler/symbolic/symbolic_program.h"
#include "lib/runtime/device/accelerator.h"
#include "lib/support/lru_cache.h"

namespace keen {

// A program that is written out only if its plan needs that.
class PlanSource {
 public:
  struct Work {
    size_t instructions;
    double interpreted;  // InterpretationCost
    double op_by_op;     // what running its ops apart would add, in the same unit; may be infinite
  };

  virtual ~PlanSource() = default;

  // It has a constant instruction for each of the constants in Sizes, dead or not.
  virtual Program BuildProgram() const = 0;
  virtual ProgramSizes Sizes() const = 0;
  virtual Work Weigh() const = 0;
};

// When a plan is fused, and whether its caller ever waits for LLVM.
enum class Tiering : uint8_t {
  // Once that repays the passes. A loop that has settled at one shape waits if it is heavy.
  kEager,
  // The same for one op of a trace that is not fused, which never waits.
  kOpByOp,
  // At its first run, so that its bits never change.
  kAtOnce,
  // The same, and if it is heavy it waits for code that suits these shapes, or any shapes.
  kAtOnceForTheseShapes,
  kAtOnceForAnyShapes,
};

// The arguments of Executable::Run. Inputs may be anywhere, and outputs are where it has run.
struct PlanRun {
  absl::Span<Buffer* const> inputs;
  absl::FunctionRef<bool(int)> may_overwrite;
  int max_threads;
  absl::Span<Ref<Buffer>> outputs;
};

// Any number of threads may run a plan at once. None holds a lock while it compiles.
class Plan {
 public:
  // Equal for two programs of the plan only if their sizes are.
  using SizesId = std::array<uint64_t, 2>;

  // What the plan has made for one set of sizes. Only the plan looks inside.
  class Shape {
    friend Plan;
    struct OnDevice;

    std::atomic<bool> is_fused_ = false;  // after which the next four never change
    absl::StatusOr<Executable> executable_;
    std::vector<Ref<Buffer>> constants_;
    bool is_exact_ = false;  // Its variant has no symbols.
    bool is_worth_waiting_for_ = false;
    std::atomic<bool> is_compiled_ = false;
    std::atomic<int64_t> shapes_at_last_run_ = -1;  // how many the process had made
    std::atomic<int> cold_runs_ = 0;

    // The plan's lock guards the rest.
    std::shared_ptr<const Program> interpreted_;
    int dump_id_ = -1;  // until a compilation takes it
    absl::flat_hash_map<Accelerator*, std::shared_ptr<OnDevice>> on_devices_;
  };

  Plan();

  // The plan keeps the few that were used last.
  std::shared_ptr<Shape> ShapeFor(const SizesId& id);

  // Comes before each Run on the host, and fuses the shape if it is time. False if the caller had
  // better run the ops one by one this time.
  bool Prepare(Shape& shape, const PlanSource& source, Tiering tiering) {
    return shape.is_fused_.load(std::memory_order_acquire) || PrepareCold(shape, source, tiering);
  }
  // The inputs are on the host.
  absl::Status Run(Shape& shape, const PlanSource& source, Tiering tiering, const PlanRun& run);
  // Prepares and runs on an accelerator, or on the host if that is null.
  absl::Status RunAt(Accelerator* accelerator, Shape& shape, const PlanSource& source,
                     Tiering tiering, const PlanRun& run);

 private:
  SymbolicProgram& FusedFor(PlanTarget target);
  // Sets `dump_id` for the stages that follow.
  absl::StatusOr<PlannedProgram> Fuse(PlanTarget target, Shape& shape, const PlanSource& source,
                                      const ProgramSizes& sizes, int& dump_id);
  bool PrepareCold(Shape& shape, const PlanSource& source, Tiering tiering);
  void Install(Shape& shape, absl::StatusOr<PlannedProgram> planned, int dump_id);
  static absl::Status WaitIfDue(Shape& shape, Tiering tiering, int max_threads);
  absl::Status RunInterpreted(Shape& shape, const PlanSource& source, const PlanRun& run);
  absl::Status RunOnHost(Shape& shape, const PlanSource& source, Tiering tiering,
                         const PlanRun& run);
  absl::StatusOr<std::shared_ptr<Shape::OnDevice>> CompiledFor(Accelerator& accelerator,
                                                               Shape& shape,
                                                               const PlanSource& source,
                                                               int max_threads);

  LruCache<SizesId, Shape> shapes_;
  std::atomic<double> unfused_cost_ = 0;  // since the passes last ran
  Mutex mutex_;
  std::map<PlanTarget, SymbolicProgram> fused_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLAN_PLAN_H_
