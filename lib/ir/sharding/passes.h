// From a program on whole tensors to the one program that every device of a mesh runs. No step
// takes time in proportion to the number of devices. dialects/keen/sharding has each as a pass.
#ifndef KEEN_LIB_IR_SHARDING_PASSES_H_
#define KEEN_LIB_IR_SHARDING_PASSES_H_

#include <optional>
#include <string>
#include <vector>

#include "lib/ir/mesh.h"
#include "lib/ir/program.h"

namespace keen::sharding {

// A sharding for every value. `given` has an entry for each; those that are set stay, as do those
// of shard primitives. Inputs that have none are replicated.
std::vector<Sharding> Propagate(const Mesh& mesh, const Program& program,
                                const std::vector<std::optional<Sharding>>& given);

struct Remark {
  ValueId value;
  std::string text;
};

// Inputs and results are blocks, with the shardings of their values. `remarks` is told wherever a
// primitive has no rule for the way an operand is split, and so gathers it.
Program Partition(const Mesh& mesh, const Program& program, const std::vector<Sharding>& shardings,
                  std::vector<Remark>& remarks);

// All-reduces of more than this gain nothing from company, and would pay for a copy.
inline constexpr int64_t kMaxCombinedBytes = int64_t{1} << 20;

// For a partitioned program: sums partial results as late as it can, turns an all-reduce and a
// slice into a reduce-scatter, and combines small all-reduces that do not depend on each other.
Program OptimizeCollectives(const Program& program, int64_t max_combined_bytes = kMaxCombinedBytes);

// For each value, the most exchanges between devices on any path that leads to it.
std::vector<int> CommunicationDepths(const Program& program);

}  // namespace keen::sharding

#endif  // KEEN_LIB_IR_SHARDING_PASSES_H_
