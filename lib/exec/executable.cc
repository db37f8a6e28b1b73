#include "lib/exec/executable.h"

#include <algorithm>

#include "lib/exec/input_forms.h"
#include "lib/support/float_mode.h"
#include "lib/support/options.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"

namespace keen {
namespace {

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

// `donor` is null unless the result may overwrite it.
absl::StatusOr<Ref<Buffer>> MemoryFor(const Executable::Result& result, Buffer* donor) {
  // Even the pages that have been written are lost if a mapped file is truncated.
  if (donor == nullptr || donor->is_borrowed()) return Buffer::Allocate(result.bytes);
  if (result.appends ? donor->capacity() >= result.bytes : donor->size() == result.bytes)
    return Ref<Buffer>::Share(donor);
  // A value that grows by little is likely to grow again. With room for that, each of its bytes is
  // copied a constant number of times.
  if (const size_t roomy = donor->size() * 3 / 2; result.appends && roomy > result.bytes) {
    if (auto buffer = Buffer::AllocateWithRoom(result.bytes, roomy); buffer.ok()) return buffer;
  }
  return Buffer::Allocate(result.bytes);
}

template <typename Work>
void RunProfiled(const LaunchProfile* profile, int threads, Work run) {
  if (profile == nullptr) return run();
  ProfileSpan span("kernel", profile->name);
  run();
  if (!span) return;
  const double nanoseconds = span.Stop();
  span.Add("GFLOP/s", profile->operations / nanoseconds);
  span.Add("GB/s", profile->bytes / nanoseconds);
  span.Add("loops", profile->loops);
  span.Add("threads", threads);
}

size_t ScratchBytes(const Executable& executable, absl::Span<const KernelCall* const> calls,
                    int max_threads) {
  size_t bytes = 0;
  for (const KernelCall* call : calls)
    bytes = std::max(bytes, call->scratch_bytes * std::min(call->threads, max_threads));
  for (const Pipeline& pipeline : executable.pipelines) {
    bytes = std::max(
        bytes, pipeline.ScratchBytes(calls.subspan(pipeline.first_launch, pipeline.stages.size())) *
                   std::min(pipeline.threads, max_threads));
  }
  return bytes;
}

// The first from launch `i` on, if it is so near that what is prefetched for it stays in the cache.
Stream NextStream(const Pipeline::Bindings& all, size_t i) {
  constexpr size_t kMaxLaunchesBetween = 16;
  for (const size_t end = std::min(i + kMaxLaunchesBetween, all.packed.size()); i < end; ++i) {
    if (all.calls[i]->streamed_bytes > 0) return {all.calls[i], all.packed[i].get()};
  }
  return {};
}

void RunLaunches(const Executable& executable, const Pipeline::Bindings& all, int max_threads,
                 char* scratch) {
  Table table;
  auto pipeline = executable.pipelines.begin();
  for (size_t i = 0; i < all.launches.size(); ++i) {
    if (pipeline != executable.pipelines.end() && pipeline->first_launch == i) {
      const size_t count = pipeline->stages.size();
      RunProfiled(pipeline->profile.get(), std::min(pipeline->threads, max_threads), [&] {
        pipeline->Run(
            {all.launches.subspan(i, count), all.calls.subspan(i, count),
             all.packed.empty() ? all.packed : all.packed.subspan(i, count), all.addresses},
            max_threads, scratch);
      });
      i += count - 1;
      ++pipeline;
      continue;
    }
    const Launch& launch = all.launches[i];
    const KernelCall& call = *all.calls[i];
    table.clear();
    for (const auto [buffer, byte_offset] : launch.arguments)
      table.push_back(all.addresses[buffer] + byte_offset);
    if (launch.kernel->is_copy && table[0] == table[1]) continue;
    const Buffer* const packed = all.packed.empty() ? nullptr : all.packed[i].get();
    call.FinishTable(packed, table);
    RunProfiled(launch.kernel->profile.get(), std::min(call.threads, max_threads), [&] {
      if (packed == nullptr || call.streamed_bytes == 0)
        return call.RunAll(table, max_threads, scratch);
      call.RunStreaming(table, *packed, NextStream(all, i + 1), max_threads, scratch);
    });
  }
}

}  // namespace

absl::Status Executable::Run(absl::Span<Buffer* const> inputs,
                             absl::FunctionRef<bool(int)> may_overwrite, int max_threads,
                             absl::Span<Ref<Buffer>> outputs) const {
  // An input that is read only in another form keeps an address that nothing goes to.
  static char nowhere;
  absl::InlinedVector<char*, 64> addresses(inputs.size(), &nowhere);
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
    if (temporary.bytes == 0) {
      addresses.push_back(&nowhere);
    } else if (guard_each) {
      KEEN_ASSIGN_OR_RETURN(addresses.emplace_back(), workspace.Allocate(temporary.bytes));
    } else {
      addresses.push_back(arena + temporary.arena_offset);
    }
  }
  absl::InlinedVector<const KernelCall*, 64> calls;
  for (const Launch& launch : launches) {
    const KernelCall*& call = calls.emplace_back(launch.kernel->settled());
    if (call == nullptr) {
      KEEN_ASSIGN_OR_RETURN(call, launch.kernel->Choose(max_threads));
    }
  }
  KEEN_ASSIGN_OR_RETURN(char* const scratch,
                        workspace.Allocate(ScratchBytes(*this, calls, max_threads)));

  const ScopedFloatMode float_mode;
  InputForms forms(*this, inputs, absl::MakeSpan(addresses));
  KEEN_RETURN_IF_ERROR(forms.Resolve(calls, max_threads));
  RunLaunches(*this, {launches, calls, forms.packed(), addresses}, max_threads, scratch);
  for (size_t i = 0; i < results.size(); ++i) {
    outputs[i]->ForgetCopies();
    if (results[i].appends) outputs[i]->Grow(results[i].bytes);
    if (results[i].donor < 0 || outputs[i].get() != inputs[results[i].donor])
      outputs[i]->AllowRelease();
  }
  Count(KEEN_COUNTER_LAUNCHES, static_cast<int64_t>(launches.size()));
  return absl::OkStatus();
}

}  // namespace keen
