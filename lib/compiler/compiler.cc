// Compiling for the CPU.
#include "lib/compiler/compiler.h"

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/compiler/cpu/tiered_kernel.h"
#include "lib/compiler/stages/assemble.h"
#include "lib/compiler/symbolic/symbolic_program.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using compiler::KernelCode;
using compiler::TieredKernel;

// Runs of compiled code. The interpreter takes a few times as long for each.
constexpr double kRunsWorthWaiting = 600;
constexpr double kRunsOfHeavyKernel = 60;

// All but the stages that are written in C++.
std::vector<TieredKernel*> KernelsOf(const Executable& executable) {
  std::vector<TieredKernel*> kernels;
  kernels.reserve(executable.launches.size());
  for (const Launch& launch : executable.launches) {
    if (auto* kernel = dynamic_cast<TieredKernel*>(launch.kernel.get())) kernels.push_back(kernel);
  }
  return kernels;
}

KernelCode& CodeOf(TieredKernel& kernel, CodeTier tier) {
  return tier == CodeTier::kUniversal ? kernel.universal_code() : kernel.fusion_code();
}

absl::Status DumpKernels(absl::Span<TieredKernel* const> kernels, int dump_id) {
  std::vector<KernelCode::Dumped> dumped;
  for (const TieredKernel* kernel : kernels) dumped.push_back(kernel->Dumped());
  return KernelCode::Dump(dump_id, dumped, compiler::CpuTarget::InUse());
}

}  // namespace

absl::StatusOr<PlannedProgram> PlanProgram(const Program& program, PlanTarget target, int dump_id) {
  return SymbolicProgram(target).Add(program, SizesOf(program), dump_id);
}

absl::StatusOr<Executable> ToExecutable(PlannedProgram plan, int dump_id) {
  Executable executable = compiler::Assemble(std::move(plan));
  const std::vector<TieredKernel*> kernels = KernelsOf(executable);
  if (dump_id >= 0) KEEN_RETURN_IF_ERROR(DumpKernels(kernels, dump_id));
  Count(KEEN_COUNTER_KERNEL_CACHE_HITS,
        std::ranges::count_if(
            kernels, [](const TieredKernel* kernel) { return kernel->fusion_code().is_done(); }));
  return executable;
}

absl::Status CompileKernels(const Executable& executable, CodeTier tier, int threads) {
  std::vector<KernelCode*> codes;
  codes.reserve(executable.launches.size());
  for (TieredKernel* kernel : KernelsOf(executable)) codes.push_back(&CodeOf(*kernel, tier));
  return KernelCode::CompileAll(codes, threads);
}

absl::Status CompileHeavyKernels(const Executable& executable, int threads) {
  absl::flat_hash_map<const KernelCode*, double> nanoseconds;
  std::vector<KernelCode*> codes;
  for (TieredKernel* kernel : KernelsOf(executable)) {
    KernelCode& code = kernel->fusion_code();
    nanoseconds[&code] += kernel->nanoseconds();
    if (nanoseconds[&code] * kRunsOfHeavyKernel > code.cost()) codes.push_back(&code);
  }
  return KernelCode::CompileAll(codes, threads);
}

bool IsWorthWaitingFor(const Executable& executable, CodeTier tier) {
  absl::flat_hash_set<const KernelCode*> missing;
  double balance = 0;
  for (TieredKernel* kernel : KernelsOf(executable)) {
    const KernelCode& code = CodeOf(*kernel, tier);
    if (code.is_done()) continue;
    balance += kRunsWorthWaiting * kernel->nanoseconds();
    if (missing.insert(&code).second) balance -= code.cost();
  }
  return balance > 0;
}

absl::StatusOr<Executable> Compile(const Program& program, const CompileOptions& options) {
  KEEN_ASSIGN_OR_RETURN(PlannedProgram plan,
                        PlanProgram(program, PlanTarget::kCpu, options.dump_id));
  KEEN_ASSIGN_OR_RETURN(Executable executable, ToExecutable(std::move(plan), options.dump_id));
  KEEN_RETURN_IF_ERROR(CompileKernels(executable, CodeTier::kOfFusion, options.threads));
  return executable;
}

}  // namespace keen
