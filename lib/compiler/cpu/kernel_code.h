// The machine code of a kernel, from the moment when it is first wanted.
#ifndef KEEN_LIB_COMPILER_CPU_KERNEL_CODE_H_
#define KEEN_LIB_COMPILER_CPU_KERNEL_CODE_H_

#include <atomic>
#include <memory>
#include <string>

#include "lib/compiler/cpu/schedule.h"
#include "lib/compiler/jit/background_compiler.h"
#include "lib/compiler/kernel_store.h"
#include "lib/exec/kernel_abi.h"

namespace keen::compiler {

// Any thread may use it.
class KernelCode : public BackgroundJob, public std::enable_shared_from_this<KernelCode> {
 public:
  // Equal codes are one object. `name` is for profiles.
  static std::shared_ptr<KernelCode> For(const GenericKernel& generic, const Schedule& schedule,
                                         const CpuTarget& target, const std::string& name);

  KernelCode(const GenericKernel& generic, Schedule schedule, const CpuTarget& target,
             std::string name);

  // Gets those that are not done from the disk cache or LLVM, on up to `threads` threads. After
  // RESOURCE_EXHAUSTED they are still not done.
  static absl::Status CompileAll(absl::Span<KernelCode* const> codes, int threads);

  // Notes that having the code would have saved this much time. Once that adds up to `price`, it is
  // compiled, in the background if `max_threads` allows another thread.
  void Want(double nanoseconds, double price, int max_threads);

  // A guess at the time that compiling takes.
  double cost() const { return cost_; }
  bool is_done() const { return state_.load(std::memory_order_acquire) == State::kDone; }
  bool is_good() const { return is_done() && status_.ok(); }
  // These are for when it is done.
  const absl::Status& status() const { return status_; }
  KEEN_CpuKernel function() const;

  // Writes the stages of code generation, as DumpKernels does.
  struct Dumped {
    GenericKernel generic;
    Schedule schedule;
  };
  Dumped Describe(std::vector<int64_t> parameters) const {
    return {{form_, std::move(parameters)}, schedule_};
  }
  static absl::Status Dump(int dump_id, absl::Span<const Dumped> kernels, const CpuTarget& target);

 private:
  enum class State : uint8_t { kMissing, kClaimed, kDone };

  void Run() override;
  absl::StatusOr<std::string> CompileObject() const;
  // The same as CompileAll, but leaves out those that another thread is compiling.
  static absl::Status CompileUnclaimed(absl::Span<KernelCode* const> codes, int threads);

  const std::shared_ptr<const GenericKernel::Form> form_;
  const Schedule schedule_;
  const CpuTarget target_;
  const std::string name_;
  const bool is_generic_;
  const double cost_;
  std::atomic<double> unpaid_ = 0;
  std::atomic<State> state_ = State::kMissing;
  absl::Status status_;
  KernelRef loaded_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_KERNEL_CODE_H_
