#include "lib/exec/executable.h"

#include <algorithm>
#include <bit>

#include "lib/support/float_mode.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

// UndefinedBehaviorSanitizer would look for a signature in the bytes before the kernel's first
// page.
#if defined(__clang__)
[[clang::no_sanitize("function")]]
#endif
void CallKernel(KEEN_CpuKernel kernel, void* const* arguments, int64_t begin, int64_t end,
                void* scratch) {
  kernel(arguments, begin, end, scratch);
}

// Memory that lives for one run.
class Workspace {
 public:
  absl::StatusOr<char*> Allocate(size_t bytes) {
    if (bytes == 0) return nullptr;
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, Buffer::Allocate(bytes));
    return static_cast<char*>(buffers_.emplace_back(std::move(buffer))->data());
  }

 private:
  absl::InlinedVector<Ref<Buffer>, 2> buffers_;
};

Ref<Buffer> FindPackedOperand(const Launch& launch, absl::Span<Buffer* const> inputs) {
  if (!launch.packed_operand) return nullptr;
  const auto [buffer, byte_offset] = launch.arguments[launch.packed_operand->argument];
  return launch.packed_operand->Find(*inputs[buffer], byte_offset);
}

void RunProfiled(const LaunchProfile& profile, int threads, absl::FunctionRef<void()> run) {
  ProfileSpan span("kernel", profile.name);
  run();
  if (!span) return;
  const double nanoseconds = span.Stop();
  span.Add("GFLOP/s", profile.operations / nanoseconds);
  span.Add("GB/s", profile.bytes / nanoseconds);
  span.Add("loops", profile.loops);
  span.Add("threads", threads);
}

}  // namespace

absl::Status Executable::Run(absl::Span<Buffer* const> inputs,
                             absl::FunctionRef<bool(int)> may_overwrite, int max_threads,
                             absl::Span<Ref<Buffer>> outputs) const {
  absl::InlinedVector<char*, 64> addresses;
  for (Buffer* input : inputs) addresses.push_back(static_cast<char*>(input->data()));
  for (size_t i = 0; i < results.size(); ++i) {
    const auto [bytes, donor] = results[i];
    if (donor >= 0 && inputs[donor]->size() == bytes && may_overwrite(donor)) {
      outputs[i] = Ref<Buffer>::Share(inputs[donor]);
    } else {
      KEEN_ASSIGN_OR_RETURN(outputs[i], Buffer::Allocate(bytes));
    }
    addresses.push_back(static_cast<char*>(outputs[i]->data()));
  }

  Workspace workspace;
  const bool guard_each = CurrentOptions().guard_pages;
  KEEN_ASSIGN_OR_RETURN(char* const arena, workspace.Allocate(guard_each ? 0 : arena_bytes));
  for (const Temporary& temporary : temporaries) {
    if (guard_each) {
      KEEN_ASSIGN_OR_RETURN(addresses.emplace_back(), workspace.Allocate(temporary.bytes));
    } else {
      addresses.push_back(arena + temporary.arena_offset);
    }
  }
  max_threads = std::min(max_threads, threads);
  KEEN_ASSIGN_OR_RETURN(char* const scratch, workspace.Allocate(scratch_bytes * max_threads));

  const ScopedFloatMode float_mode;
  absl::InlinedVector<void*, 64> arguments;
  for (const Launch& launch : launches) {
    arguments.clear();
    for (const auto [buffer, byte_offset] : launch.arguments)
      arguments.push_back(addresses[buffer] + byte_offset);
    if (launch.is_copy && arguments[0] == arguments[1]) continue;
    const Ref<Buffer> packed = FindPackedOperand(launch, inputs);
    arguments.push_back(packed ? packed->data() : nullptr);
    for (int64_t parameter : launch.parameters)
      arguments.push_back(std::bit_cast<void*>(parameter));
    const int threads = std::min(launch.threads, max_threads);
    const auto run = [&] {
      ParallelFor(launch.tasks, launch.grain, threads, [&](int64_t begin, int64_t end, int thread) {
        CallKernel(launch.function, arguments.data(), begin, end, scratch + scratch_bytes * thread);
      });
    };
    launch.profile ? RunProfiled(*launch.profile, threads, run) : run();
  }
  for (const Ref<Buffer>& output : outputs) output->ForgetCopies();
  Count(KEEN_COUNTER_LAUNCHES, static_cast<int64_t>(launches.size()));
  return absl::OkStatus();
}

}  // namespace keen
