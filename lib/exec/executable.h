// A compiled program: a flat list of kernel launches over buffers laid out ahead.
#ifndef KEEN_LIB_EXEC_EXECUTABLE_H_
#define KEEN_LIB_EXEC_EXECUTABLE_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "lib/exec/launch.h"
#include "lib/exec/pipeline.h"
#include "lib/support/buffer.h"

namespace keen {

// An input in another form, such as a transformed filter. It is kept for as long as the input stays
// unchanged.
struct DerivedOperand {
  // From the input to a temporary, which has no place in the arena. The kernel is settled, and
  // needs no scratch memory.
  Launch launch;
  size_t bytes;
  std::vector<int64_t> form;  // equal only for launches that give the same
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

  std::vector<DerivedOperand> derived_operands;
  std::vector<Launch> launches;
  std::vector<Pipeline> pipelines;  // in the order of their launches
  std::vector<Result> results;
  std::vector<Temporary> temporaries;
  size_t arena_bytes = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_EXECUTABLE_H_
