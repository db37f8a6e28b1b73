// A compiled program: a flat list of kernel launches over buffers laid out ahead.
#ifndef KEEN_LIB_EXEC_EXECUTABLE_H_
#define KEEN_LIB_EXEC_EXECUTABLE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/exec/kernel_abi.h"
#include "lib/exec/packed_operand.h"
#include "lib/support/buffer.h"

namespace keen {

struct LaunchProfile {
  std::string name;
  std::string loops;
  double operations = 0;  // on floats; a transcendental counts as one
  double bytes = 0;
};

// What stands in for a kernel's code.
class HostKernel {
 public:
  virtual ~HostKernel() = default;

  // As KEEN_CpuKernel.
  virtual void Run(void* const* table, int64_t begin, int64_t end, char* scratch) const = 0;
};

// One way to run a kernel.
struct KernelCall {
  KEEN_CpuKernel function = nullptr;
  const HostKernel* host_kernel = nullptr;  // if there is no function
  std::vector<int64_t> parameters;
  std::optional<PackedOperand> packed_operand;  // It is given only if it is an input.
  int64_t tasks = 1;
  int64_t grain = 1;         // tasks that a thread takes at a time
  int threads = 1;           // the most that pay for themselves
  size_t scratch_bytes = 0;  // for each thread; a multiple of Buffer::kAlignment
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
    int buffer;  // counts through the inputs, the results and the temporaries
    int64_t byte_offset;
  };

  std::shared_ptr<CpuKernel> kernel;
  absl::InlinedVector<Argument, 4> arguments;
};

struct Executable {
  struct Result {
    size_t bytes;
    int donor = -1;        // an input whose memory the result may take over
    bool appends = false;  // The result starts with the donor's bytes, and is longer.
  };
  struct Temporary {
    size_t arena_offset;
    size_t bytes;
  };

  // `may_overwrite` says whether nothing needs an input afterwards. All memory is allocated before
  // the first launch, so after a failure the inputs are as they were.
  absl::Status Run(absl::Span<Buffer* const> inputs, absl::FunctionRef<bool(int)> may_overwrite,
                   int max_threads, absl::Span<Ref<Buffer>> outputs) const;

  std::vector<Launch> launches;
  std::vector<Result> results;
  std::vector<Temporary> temporaries;
  size_t arena_bytes = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_EXECUTABLE_H_
