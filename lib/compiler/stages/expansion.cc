#include "lib/compiler/stages/expansion.h"

#include "absl/strings/str_cat.h"
#include "lib/compiler/cpu/schedule.h"
#include "lib/compiler/cpu/tiered_kernel.h"
#include "lib/compiler/kernel/kernel_profile.h"
#include "lib/support/profile.h"

namespace keen::compiler {
namespace {

class HostStage : public CpuKernel, HostKernel {
 public:
  HostStage(KernelCall call, HostTask run) : call_(std::move(call)), run_(std::move(run)) {
    call_.host_kernel = this;
    Settle(call_);
  }

  void Run(void* const* table, int64_t begin, int64_t end, char* /*scratch*/) const override {
    for (int64_t task = begin; task < end; ++task) run_(table, task);
  }

 private:
  KernelCall call_;
  const HostTask run_;
};

}  // namespace

void Expansion::AddKernel(Kernel kernel, const PlannedKernel& origin, const Slicing& slicing) {
  Launch& launch = launches.emplace_back();
  for (const Kernel::Argument& argument : kernel.arguments)
    launch.arguments.push_back({argument.position, argument.byte_offset});
  PlannedKernel planned;
  planned.generic = origin.generic.parameters.empty() ? GenericKernel::Exact(kernel)
                                                      : GenericKernel::Universal(kernel);
  if (origin.profile)
    planned.profile = std::make_shared<LaunchProfile>(ProfileOf(origin.profile->name, kernel));
  planned.kernel = std::make_shared<Kernel>(std::move(kernel));
  launch.kernel = std::make_shared<TieredKernel>(planned, slicing);
}

std::shared_ptr<PlannedKernel> Rewritten(const PlannedKernel& origin, Kernel kernel) {
  auto planned = std::make_shared<PlannedKernel>();
  planned->generic = GenericKernel::Exact(kernel);
  planned->kernel = std::make_shared<Kernel>(std::move(kernel));
  planned->profile = origin.profile;
  planned->lhs = origin.lhs;
  return planned;
}

Launch HostLaunch(const char* name, std::initializer_list<Launch::Argument> arguments,
                  int64_t tasks, double nanoseconds, HostTask run) {
  auto stage = std::make_shared<HostStage>(CallFor(tasks, nanoseconds, 0), std::move(run));
  if (IsProfiling())
    stage->profile = std::make_shared<LaunchProfile>(LaunchProfile{name, absl::StrCat(tasks)});
  return {std::move(stage), arguments};
}

std::shared_ptr<const LaunchProfile> JoinProfiles(absl::Span<const Launch> launches) {
  auto joined = std::make_shared<LaunchProfile>();
  for (const Launch& launch : launches) {
    const LaunchProfile* stage = launch.kernel->profile.get();
    if (stage == nullptr) return nullptr;
    const char* separator = &launch == launches.data() ? "" : " > ";
    absl::StrAppend(&joined->name, separator, stage->name);
    absl::StrAppend(&joined->loops, separator, stage->loops);
    joined->operations += stage->operations;
    joined->bytes += stage->bytes;
  }
  return joined;
}

}  // namespace keen::compiler
