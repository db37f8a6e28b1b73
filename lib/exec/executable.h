// A compiled program: a flat list of kernel launches over buffers laid out ahead.
#ifndef KEEN_LIB_EXEC_EXECUTABLE_H_
#define KEEN_LIB_EXEC_EXECUTABLE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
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

struct Launch {
  struct Argument {
    int buffer;  // counts through the inputs, the results and the temporaries
    int64_t byte_offset;
  };

  KEEN_CpuKernel function = nullptr;
  std::shared_ptr<const void> code;  // keeps `function` loaded
  absl::InlinedVector<Argument, 4> arguments;
  std::optional<PackedOperand> packed_operand;  // of an input
  std::vector<int64_t> parameters;
  int64_t tasks = 1;
  int64_t grain = 1;     // tasks that a thread takes at a time
  int threads = 1;       // the most that pay for themselves
  bool is_copy = false;  // so there is nothing to do if its result has taken over its input
  std::unique_ptr<LaunchProfile> profile;  // null unless it was compiled for one
};

struct Executable {
  struct Result {
    size_t bytes;
    int donor = -1;  // an input whose memory the result may take over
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
  size_t scratch_bytes = 0;  // for each thread; a multiple of Buffer::kAlignment
  int threads = 1;           // the most that a launch uses
  bool is_generic = false;   // Some kernel takes sizes as parameters.
  double nanoseconds = 0;    // a guess at one thread's time
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_EXECUTABLE_H_
