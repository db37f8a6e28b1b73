// Compiling for the CPU.
#include "lib/compiler/compiler.h"

#include "absl/container/flat_hash_set.h"
#include "lib/compiler/cpu/tiered_kernel.h"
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

TieredKernel& KernelOf(const Launch& launch) { return static_cast<TieredKernel&>(*launch.kernel); }

KernelCode& CodeOf(const Launch& launch, CodeTier tier) {
  TieredKernel& kernel = KernelOf(launch);
  return tier == CodeTier::kUniversal ? kernel.universal_code() : kernel.fusion_code();
}

absl::Status DumpKernels(const PlannedProgram& plan, int dump_id) {
  const auto target = compiler::CpuTarget::For(CurrentOptions().cpu);
  std::vector<KernelCode::Dumped> kernels;
  for (const PlannedProgram::Launch& launch : plan.launches) {
    auto& [generic, schedule] = kernels.emplace_back(KernelCode::Dumped{launch.kernel->generic});
    schedule = ScheduleKernel(*launch.kernel->kernel, generic, target, ThreadLimit());
  }
  return KernelCode::Dump(dump_id, kernels, target);
}

}  // namespace

absl::StatusOr<PlannedProgram> PlanProgram(const Program& program, PlanTarget target, int dump_id) {
  return SymbolicProgram(target).Add(program, SizesOf(program), dump_id);
}

absl::StatusOr<Executable> ToExecutable(PlannedProgram plan, int dump_id) {
  if (dump_id >= 0) KEEN_RETURN_IF_ERROR(DumpKernels(plan, dump_id));
  Executable executable{.results = std::move(plan.results),
                        .temporaries = std::move(plan.temporaries),
                        .arena_bytes = plan.arena_bytes};
  executable.launches.reserve(plan.launches.size());
  int64_t compiled = 0;
  for (auto& [planned, arguments] : plan.launches) {
    std::call_once(planned->once,
                   [&] { planned->for_cpu = std::make_shared<TieredKernel>(*planned); });
    executable.launches.push_back({planned->for_cpu, std::move(arguments)});
    compiled += KernelOf(executable.launches.back()).fusion_code().is_done() ? 1 : 0;
  }
  Count(KEEN_COUNTER_KERNEL_CACHE_HITS, compiled);
  return executable;
}

absl::Status CompileKernels(const Executable& executable, CodeTier tier, int threads) {
  std::vector<KernelCode*> codes;
  codes.reserve(executable.launches.size());
  for (const Launch& launch : executable.launches) codes.push_back(&CodeOf(launch, tier));
  return KernelCode::CompileAll(codes, threads);
}

bool IsWorthWaitingFor(const Executable& executable, CodeTier tier) {
  absl::flat_hash_set<const KernelCode*> missing;
  double balance = 0;
  for (const Launch& launch : executable.launches) {
    const KernelCode& code = CodeOf(launch, tier);
    if (code.is_done()) continue;
    balance += kRunsWorthWaiting * KernelOf(launch).nanoseconds();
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
