// What a flush runs if its trace has sharded values: the same plans on every device of a mesh, with
// collectives between them.
#ifndef KEEN_LIB_RUNTIME_MESH_SHARDED_PLAN_H_
#define KEEN_LIB_RUNTIME_MESH_SHARDED_PLAN_H_

#include <deque>
#include <map>
#include <optional>

#include "lib/ir/partitioned_program.h"
#include "lib/runtime/mesh/device_collective.h"
#include "lib/runtime/mesh/shards.h"
#include "lib/runtime/mesh/stages.h"
#include "lib/runtime/plan/plan_cache.h"

namespace keen {

class ShardedPlan {
 public:
  // Partitions `program`. `inputs` has nothing for one that is not sharded, which every device then
  // reads. A result is sharded if it depends on something that is.
  static absl::StatusOr<std::shared_ptr<ShardedPlan>> Create(
      const DeviceMesh& mesh, const Program& program,
      const std::vector<std::optional<Sharding>>& inputs);
  // Every result of this one is sharded.
  ShardedPlan(const DeviceMesh& mesh, PartitionedProgram program);

  // Never overwrites an input, since a later device may fail. `max_threads` is for each device.
  absl::Status Run(absl::Span<Buffer* const> inputs, int max_threads,
                   absl::Span<Ref<Buffer>> outputs);

  size_t instruction_count() const { return local_.instructions.size(); }

 private:
  using Values = std::vector<sharding::Blocks>;

  absl::Status RunStage(size_t index, int max_threads, Values& values);
  absl::Status RunOnDevice(size_t index, int64_t device, int max_threads, Values& values);
  absl::StatusOr<sharding::Blocks> RunCollective(ValueId id, const sharding::Blocks& operand,
                                                 int max_threads);
  absl::StatusOr<sharding::Blocks> RunThroughHost(ValueId id,
                                                  const sharding::Blocks& operand) const;
  absl::StatusOr<Ref<Buffer>> Output(size_t index, sharding::Blocks blocks,
                                     bool may_be_plain) const;

  const DeviceMesh& mesh_;
  Program local_;
  uint64_t fingerprint_ = 0;  // of that, for tasks to compare
  std::vector<ShardedType> results_;
  std::vector<bool> is_result_sharded_;
  std::vector<sharding::Stage> stages_;
  std::deque<ProgramPlan> plans_;  // for each stage
  std::map<ValueId, DeviceCollective> device_collectives_;
};

// From the process's cache, which keeps the most recently used.
absl::StatusOr<std::shared_ptr<ShardedPlan>> FindShardedPlan(
    const PlanKey& key, absl::FunctionRef<absl::StatusOr<std::shared_ptr<ShardedPlan>>()> build);

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_MESH_SHARDED_PLAN_H_
