#include "lib/compiler/resource_guard.h"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <memory>

#include "lib/support/background_thread.h"
#include "lib/support/memory_pool.h"
#include "lib/support/system_limits.h"

namespace keen::compiler {
namespace {

// The longest chain of ops that fuses takes about 200 KB.
constexpr size_t kStackBytes = size_t{512} << 10;
constexpr size_t kHeapBytes = size_t{24} << 20;
constexpr size_t kHeapBytesPerInstruction = size_t{4} << 10;
// Beside the main thread, malloc needs this to start an arena. Without one it spends a page on each
// allocation.
constexpr size_t kArenaBytes = size_t{128} << 20;

thread_local bool is_thread_ending = false;

bool CanMapAfterTrimming(size_t bytes) {
  if (CanMap(bytes)) return true;
  TrimMemoryPool();
  return CanMap(bytes);
}

bool HasStack() { return FreeStackBytes(/*on_foreign_stack=*/0) >= kStackBytes; }

absl::Status RunOnNewThread(absl::FunctionRef<absl::Status()> work) {
  const auto outcome = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> future = outcome->get_future();
  KEEN_RETURN_IF_ERROR(
      StartBackgroundThread("keen-compiler", [outcome, work] { outcome->set_value(work()); }));
  return future.get();
}

}  // namespace

EndOfThreadWatch::~EndOfThreadWatch() { is_thread_ending = true; }

absl::Status RunWithStack(absl::FunctionRef<absl::Status()> work) {
  return HasStack() ? work() : RunOnNewThread([&] { return CatchExceptions(work); });
}

absl::Status RunGuarded(size_t instructions, int threads,
                        absl::FunctionRef<absl::Status(int threads)> compile) {
  const bool runs_here = !is_thread_ending && HasStack();
  const bool is_on_main_thread = runs_here && gettid() == getpid();
  const size_t bytes =
      kHeapBytes + kHeapBytesPerInstruction * instructions + (is_on_main_thread ? 0 : kArenaBytes);
  if (!CanMapAfterTrimming(bytes)) {
    return Error(absl::StatusCode::kResourceExhausted, "compiling needs ", bytes,
                 " free bytes of address space");
  }
  threads = std::min(threads, kMaxCompilingThreads);
  if (threads > 1 && !CanMap(bytes + (threads - 1) * (kHeapBytes + kArenaBytes))) threads = 1;
  const auto work = [&] { return CatchExceptions([&] { return compile(threads); }); };
  return runs_here ? work() : RunOnNewThread(work);
}

}  // namespace keen::compiler
