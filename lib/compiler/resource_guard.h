// Where the compiler may run. MLIR and LLVM end the process if they lack stack or memory.
#ifndef KEEN_LIB_COMPILER_RESOURCE_GUARD_H_
#define KEEN_LIB_COMPILER_RESOURCE_GUARD_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "lib/support/status.h"

namespace keen::compiler {

// Each needs a workbench, and with it a few megabytes.
inline constexpr int kMaxCompilingThreads = 4;

// MLIR's thread_local caches are destroyed before a host's exit handlers run, and before some of
// its own thread_locals. A thread_local of this class, made after such a cache, goes just before
// it, and from then on the thread compiles nothing itself.
struct EndOfThreadWatch {
  ~EndOfThreadWatch();
};

// Calls `work`, which needs no MLIR but may recurse deeply, on a thread of its own if the caller's
// is short of stack.
absl::Status RunWithStack(absl::FunctionRef<absl::Status()> work);

// Calls `compile` with as many of `threads` as there is memory for, and on a thread of its own if
// the caller's is ending or short of stack. RESOURCE_EXHAUSTED, which may pass, if there is memory
// for none. `instructions` is the size of what it compiles.
absl::Status RunGuarded(size_t instructions, int threads,
                        absl::FunctionRef<absl::Status(int threads)> compile);

// The same for a `compile` that has a result.
template <typename Result>
absl::StatusOr<Result> CompileGuarded(
    size_t instructions, int threads,
    absl::FunctionRef<absl::StatusOr<Result>(int threads)> compile) {
  absl::StatusOr<Result> result;
  KEEN_RETURN_IF_ERROR(RunGuarded(instructions, threads, [&](int granted) {
    result = compile(granted);
    return result.status();
  }));
  return result;
}

}  // namespace keen::compiler

#endif  // KEEN_LIB_COMPILER_RESOURCE_GUARD_H_
