// A CPU kernel, the ways to run it, and its arguments.
#ifndef KEEN_LIB_EXEC_LAUNCH_H_
#define KEEN_LIB_EXEC_LAUNCH_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "lib/exec/kernel_abi.h"
#include "lib/exec/packed_operand.h"

namespace keen {

struct LaunchProfile {
  std::string name;
  std::string loops;
  double operations = 0;  // on floats or in place of them; a transcendental counts as one
  double bytes = 0;
};

// What stands in for a kernel's code.
class HostKernel {
 public:
  virtual ~HostKernel() = default;

  // As KEEN_CpuKernel.
  virtual void Run(void* const* table, int64_t begin, int64_t end, char* scratch) const = 0;
};

using Table = absl::InlinedVector<void*, 32>;

struct KernelCall;

// A launch that streams packed weights. Without those, it is none.
struct Stream {
  const KernelCall* call = nullptr;
  const Buffer* packed = nullptr;
};

// One way to run a kernel.
struct KernelCall {
  // Appends what follows the buffers in the kernel's table.
  void FinishTable(const Buffer* packed, Table& table) const;
  void Run(const Table& table, int64_t begin, int64_t end, char* scratch) const;
  // All tasks. `scratch` is for all threads.
  void RunAll(const Table& table, int max_threads, char* scratch) const;
  // The same for a call that streams `packed`. Each thread ends by asking for its start of `next`.
  void RunStreaming(const Table& table, const Buffer& packed, Stream next, int max_threads,
                    char* scratch) const;

  KEEN_CpuKernel function = nullptr;
  const HostKernel* host_kernel = nullptr;  // if there is no function
  std::vector<int64_t> parameters;
  std::optional<PackedOperand> packed_operand;  // It is given only if it is an input.
  int64_t streamed_bytes = 0;                   // of that, for each task, if the kernel streams it
  int64_t tasks = 1;
  int64_t grain = 1;         // tasks that a thread takes at a time
  int threads = 1;           // the most that pay for themselves
  size_t scratch_bytes = 0;  // for each thread; a multiple of Buffer::kAlignment
  // The extent that a pipeline may shorten, or -1; and how much of it a task covers, or 0 for all.
  int limit_parameter = -1;
  int64_t limit_per_task = 0;
};

// A kernel whose code may be replaced between runs, by code that gives the same bits. Any thread
// may use it.
class CpuKernel {
 public:
  explicit CpuKernel(const KernelCall* settled = nullptr) : settled_(settled) {}
  virtual ~CpuKernel() = default;

  // The call for every run from now on, or null.
  const KernelCall* settled() const { return settled_.load(std::memory_order_acquire); }
  // The call for one run. It lasts as long as the kernel does.
  virtual absl::StatusOr<const KernelCall*> Choose(int /*max_threads*/) { return settled(); }

  bool is_copy = false;  // so there is nothing to do if its result has taken over its input
  std::shared_ptr<const LaunchProfile> profile;  // null unless it was made for one

 protected:
  const KernelCall* Settle(const KernelCall& call) {
    settled_.store(&call, std::memory_order_release);
    return &call;
  }

 private:
  std::atomic<const KernelCall*> settled_;
};

struct Launch {
  struct Argument {
    friend bool operator==(const Argument&, const Argument&) = default;

    int buffer;  // counts through the inputs, the results and the temporaries
    int64_t byte_offset;
  };

  std::shared_ptr<CpuKernel> kernel;
  absl::InlinedVector<Argument, 4> arguments;
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_LAUNCH_H_
