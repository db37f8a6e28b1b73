// What a flush runs: a program, in whichever tier its work has earned.
#ifndef KEEN_LIB_RUNTIME_PLAN_PLAN_H_
#define KEEN_LIB_RUNTIME_PLAN_PLAN_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "lib/exec/executable.h"
#include "lib/ir/program.h"
#include "lib/runtime/device/accelerator.h"
#include "lib/support/mutex.h"

namespace keen {

struct PlanFamily;

class Plan {
 public:
  explicit Plan(Program program);

  // As Executable::Run. Any number of threads may run a plan at once.
  absl::Status Run(absl::Span<Buffer* const> inputs, absl::FunctionRef<bool(int)> may_overwrite,
                   int max_threads, absl::Span<Ref<Buffer>> outputs);

  // The same on an accelerator, or on the host if that is null, with inputs from anywhere. The
  // outputs are where it has run.
  absl::Status RunAt(Accelerator* accelerator, absl::Span<Buffer* const> inputs,
                     absl::FunctionRef<bool(int)> may_overwrite, int max_threads,
                     absl::Span<Ref<Buffer>> outputs);

  size_t instruction_count() const { return program_.instructions.size(); }

 private:
  struct DeviceCode {
    std::shared_ptr<DeviceExecutable> executable;
    int64_t runs = 0;
  };

  absl::Status RunOnHost(absl::Span<Buffer* const> inputs,
                         absl::FunctionRef<bool(int)> may_overwrite, int max_threads,
                         absl::Span<Ref<Buffer>> outputs);
  absl::StatusOr<std::shared_ptr<DeviceExecutable>> CompiledFor(Accelerator& accelerator,
                                                                int max_threads);
  // `compile` gives an absl::StatusOr.
  template <typename Compiler>
  auto CompileWith(Compiler compile, bool may_be_generic, int max_threads);
  // The first outcome stands. Null for want of memory, which a later call may find.
  const absl::StatusOr<Executable>* Compiled(int max_threads);
  // Whether there is an outcome.
  bool CompileOnce(int max_threads);
  absl::StatusOr<Executable> Compile(bool may_be_generic, int max_threads);

  const Program program_;
  std::atomic<int> dump_id_;  // until a compilation takes it
  const std::shared_ptr<PlanFamily> family_;
  const double interpretation_cost_;
  std::atomic<int> runs_before_compiling_;
  Mutex mutex_;  // guards `device_code_`, and `executable_` until there is an outcome
  std::atomic<bool> has_outcome_ = false;
  absl::StatusOr<Executable> executable_;
  // If that one is generic and has run for long, another takes its place.
  std::atomic<int64_t> generic_runs_left_ = 0;
  std::once_flag specialize_once_;
  absl::StatusOr<Executable> specialized_;

  absl::flat_hash_map<Accelerator*, DeviceCode> device_code_;
};

// A cache of plans holds this many instructions, where each plan counts for some more.
inline constexpr size_t kMaxCachedInstructions = size_t{1} << 18;
inline constexpr size_t kPlanWeight = 32;

using PlanKey = std::vector<uint64_t>;

// The plan for `key` from the process's cache, which keeps the most recently used.
std::shared_ptr<Plan> FindPlan(const PlanKey& key, absl::FunctionRef<Program()> build);

// FindPlan for one thread at a time, with no lock or hash if the plan is the same as last time.
class LatestPlan {
 public:
  // Valid until the next call.
  Plan& Find(const PlanKey& key, absl::FunctionRef<Program()> build);

 private:
  PlanKey key_;
  std::shared_ptr<Plan> plan_;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_PLAN_PLAN_H_
