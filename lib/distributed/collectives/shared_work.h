// The work of one collective in shared memory, which all its members' threads do together.
#ifndef KEEN_LIB_DISTRIBUTED_COLLECTIVES_SHARED_WORK_H_
#define KEEN_LIB_DISTRIBUTED_COLLECTIVES_SHARED_WORK_H_

#include <atomic>
#include <functional>
#include <vector>

#include "lib/distributed/collectives/transport.h"

namespace keen {

// Each result is a row of pieces of one size. Each byte is written once, straight from the inputs.
struct SharedWork {
  // Writes `size` bytes, at `offset` in one piece of one result, to `target`.
  using Fill =
      std::function<void(size_t result, size_t piece, size_t offset, size_t size, char* target)>;

  // One result that all members share, or one for each.
  absl::Status Allocate(const TensorType& type, size_t count);
  size_t task_count() const;
  // Runs tasks until none is left to start. Several threads may call it at once.
  void Help(int max_threads);

  std::vector<HostTensor> sources;  // what `fill` reads
  std::vector<HostTensor> results;
  size_t pieces = 1;  // of each result
  Fill fill;          // null if accelerators make the results
  std::atomic<size_t> next_task = 0;
};

// Merges the `size` bytes at `offset` in each of `values`, in order. `dtype` is a float or index
// type.
void Reduce(DType dtype, Reduction reduction, absl::Span<const char* const> values, size_t offset,
            size_t size, char* target);
// Divides the `size` bytes of elements in place.
void Divide(DType dtype, int64_t divisor, size_t size, char* elements);

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_COLLECTIVES_SHARED_WORK_H_
