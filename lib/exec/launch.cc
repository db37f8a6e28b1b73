#include "lib/exec/launch.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "lib/support/thread_pool.h"

namespace keen {

void KernelCall::FinishTable(const Buffer* packed, Table& table) const {
  table.push_back(packed != nullptr ? packed->data() : nullptr);
  for (const int64_t parameter : parameters) table.push_back(std::bit_cast<void*>(parameter));
}

// UndefinedBehaviorSanitizer would look for a signature in the bytes before the kernel's first
// page.
#if defined(__clang__)
[[clang::no_sanitize("function")]]
#endif
void KernelCall::Run(const Table& table, int64_t begin, int64_t end, char* scratch) const {
  if (function == nullptr) return host_kernel->Run(table.data(), begin, end, scratch);
  function(table.data(), begin, end, scratch);
}

void KernelCall::RunAll(const Table& table, int max_threads, char* scratch) const {
  if (threads == 1) return Run(table, 0, tasks, scratch);
  ParallelFor(tasks, grain, std::min(threads, max_threads),
              [&](int64_t begin, int64_t end, int thread) {
                Run(table, begin, end, scratch + scratch_bytes * thread);
              });
}

void KernelCall::RunStreaming(const Table& table, const Buffer& packed, Stream next,
                              int max_threads, char* scratch) const {
  const int sharers = std::min(threads, max_threads);
  const auto address = [](const Buffer& buffer) { return std::bit_cast<int64_t>(buffer.data()); };
  const int64_t to_next = next.packed != nullptr ? address(*next.packed) - address(packed) : 0;
  ParallelFor(tasks, grain, sharers, [&](int64_t begin, int64_t end, int thread) {
    // ParallelFor starts each thread on an equal share.
    const bool goes_on = end > tasks * thread / sharers && end < tasks * (thread + 1) / sharers;
    int64_t ahead = end * streamed_bytes;
    if (!goes_on && next.packed != nullptr)
      ahead = to_next + next.call->tasks * thread / sharers * next.call->streamed_bytes;
    char* const own = scratch + scratch_bytes * thread;
    std::memcpy(own, &ahead, sizeof ahead);
    Run(table, begin, end, own);
  });
}

}  // namespace keen
