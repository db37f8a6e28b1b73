// A kernel at one set of sizes, on the best tier that is ready. All give the same bits:
//
//   the kernel interpreter
//   universal code, which takes every size as an argument
//   the fusion's code, which takes those that have varied
//   code for these sizes alone, if the fusion's is not that already
#ifndef KEEN_LIB_COMPILER_CPU_TIERED_KERNEL_H_
#define KEEN_LIB_COMPILER_CPU_TIERED_KERNEL_H_

#include <memory>
#include <mutex>

#include "lib/compiler/cpu/kernel_code.h"
#include "lib/compiler/interpreter/kernel_interpreter.h"
#include "lib/compiler/symbolic/symbolic_fusion.h"

namespace keen::compiler {

class TieredKernel : public CpuKernel {
 public:
  explicit TieredKernel(const PlannedKernel& planned, const Slicing& slicing = {});

  absl::StatusOr<const KernelCall*> Choose(int max_threads) override;

  const KernelCall& Interpreted();
  KernelCode& universal_code();
  KernelCode& fusion_code() const { return *of_fusion_.code; }
  KernelCode::Dumped Dumped() const { return fusion_code().Describe(of_fusion_.call.parameters); }
  // A guess at one thread's time, once it is compiled.
  double nanoseconds() const { return nanoseconds_; }

 private:
  struct Compiled {
    // The call, once the code is done and good.
    const KernelCall& Ready();

    std::shared_ptr<KernelCode> code;
    KernelCall call;
    std::once_flag has_function;
  };

  // Returns the schedule.
  Schedule Prepare(GenericKernel generic, Compiled& tier) const;
  // For as long as the fusion has no code.
  const KernelCall& StandIn(int max_threads);

  const std::shared_ptr<const Kernel> kernel_;
  const CpuTarget target_;
  const Slicing slicing_;
  const bool is_generic_;
  double nanoseconds_ = 0;
  std::variant<LoopSchedule, int64_t> order_;  // of sums; for a dot, the depth of a block

  std::once_flag has_interpreter_;
  std::unique_ptr<KernelInterpreter> interpreter_;
  KernelCall interpreted_;

  std::once_flag has_universal_;
  Compiled universal_;

  Compiled of_fusion_;

  std::atomic<double> generic_nanoseconds_ = 0;
  std::once_flag has_own_;
  Compiled own_;
};

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_CPU_TIERED_KERNEL_H_
