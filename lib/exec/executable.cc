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
void CallKernel(const KernelCall& call, void* const* arguments, int64_t begin, int64_t end,
                char* scratch) {
  if (call.function == nullptr) return call.host_kernel->Run(arguments, begin, end, scratch);
  call.function(arguments, begin, end, scratch);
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

Ref<Buffer> FindPackedOperand(const Launch& launch, const KernelCall& call,
                              absl::Span<Buffer* const> inputs) {
  if (!call.packed_operand) return nullptr;
  const auto [buffer, byte_offset] = launch.arguments[call.packed_operand->argument];
  if (buffer >= std::ssize(inputs)) return nullptr;
  return call.packed_operand->Find(*inputs[buffer], byte_offset);
}

// `donor` is null unless the result may overwrite it.
absl::StatusOr<Ref<Buffer>> MemoryFor(const Executable::Result& result, Buffer* donor) {
  if (donor == nullptr) return Buffer::Allocate(result.bytes);
  if (result.appends ? donor->capacity() >= result.bytes : donor->size() == result.bytes)
    return Ref<Buffer>::Share(donor);
  // A value that grows by little is likely to grow again. With room for that, each of its bytes is
  // copied a constant number of times.
  if (const size_t roomy = donor->size() * 3 / 2; result.appends && roomy > result.bytes) {
    if (auto buffer = Buffer::AllocateWithRoom(result.bytes, roomy); buffer.ok()) return buffer;
  }
  return Buffer::Allocate(result.bytes);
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
    const int donor = results[i].donor;
    KEEN_ASSIGN_OR_RETURN(
        outputs[i],
        MemoryFor(results[i], donor >= 0 && may_overwrite(donor) ? inputs[donor] : nullptr));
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
  absl::InlinedVector<const KernelCall*, 64> calls;
  size_t scratch_bytes = 0;
  for (const Launch& launch : launches) {
    const KernelCall*& call = calls.emplace_back(launch.kernel->settled());
    if (call == nullptr) {
      KEEN_ASSIGN_OR_RETURN(call, launch.kernel->Choose(max_threads));
    }
    scratch_bytes =
        std::max(scratch_bytes, call->scratch_bytes * std::min(call->threads, max_threads));
  }
  KEEN_ASSIGN_OR_RETURN(char* const scratch, workspace.Allocate(scratch_bytes));

  const ScopedFloatMode float_mode;
  absl::InlinedVector<void*, 64> arguments;
  for (size_t i = 0; i < launches.size(); ++i) {
    const Launch& launch = launches[i];
    const KernelCall& call = *calls[i];
    arguments.clear();
    for (const auto [buffer, byte_offset] : launch.arguments)
      arguments.push_back(addresses[buffer] + byte_offset);
    if (launch.kernel->is_copy && arguments[0] == arguments[1]) continue;
    const Ref<Buffer> packed = FindPackedOperand(launch, call, inputs);
    arguments.push_back(packed ? packed->data() : nullptr);
    for (int64_t parameter : call.parameters) arguments.push_back(std::bit_cast<void*>(parameter));
    const int threads = std::min(call.threads, max_threads);
    const auto run = [&] {
      ParallelFor(call.tasks, call.grain, threads, [&](int64_t begin, int64_t end, int thread) {
        CallKernel(call, arguments.data(), begin, end, scratch + call.scratch_bytes * thread);
      });
    };
    launch.kernel->profile ? RunProfiled(*launch.kernel->profile, threads, run) : run();
  }
  for (size_t i = 0; i < results.size(); ++i) {
    outputs[i]->ForgetCopies();
    if (results[i].appends) outputs[i]->Grow(results[i].bytes);
  }
  Count(KEEN_COUNTER_LAUNCHES, static_cast<int64_t>(launches.size()));
  return absl::OkStatus();
}

}  // namespace keen
