// The partitioning passes as the runtime sees them. Any thread may call this.
#ifndef KEEN_LIB_COMPILER_PARTITION_H_
#define KEEN_LIB_COMPILER_PARTITION_H_

#include <optional>

#include "absl/status/statusor.h"
#include "lib/ir/partitioned_program.h"

namespace keen {

// Runs keen-spmd. `given` has the shardings that are fixed, by value, and may end early.
// RESOURCE_EXHAUSTED if the process lacks the memory for the compiler at this moment.
absl::StatusOr<PartitionedProgram> Partition(const Program& program, const Mesh& mesh,
                                             absl::Span<const std::optional<Sharding>> given);

}  // namespace keen

#endif  // KEEN_LIB_COMPILER_PARTITION_H_
