#include "lib/runtime/mesh/sharded_plan.h"

#include "lib/compiler/partition.h"
#include "lib/runtime/device/residence.h"
#include "lib/runtime/mesh/cluster_collective.h"
#include "lib/runtime/trace/tensor.h"
#include "lib/support/float_mode.h"
#include "lib/support/lru_cache.h"
#include "lib/support/profile.h"
#include "lib/support/statistics.h"
#include "lib/support/thread_pool.h"
#include "llvm/Support/xxhash.h"

namespace keen {
namespace {

// Which values come from a sharded input or a shard primitive.
std::vector<bool> ValuesOnMesh(const Program& program,
                               const std::vector<std::optional<Sharding>>& inputs) {
  std::vector<bool> on_mesh;
  on_mesh.reserve(program.value_count());
  for (const std::optional<Sharding>& input : inputs) on_mesh.push_back(input.has_value());
  for (const Instruction& op : program.instructions) {
    on_mesh.push_back(
        op.opcode == Opcode::kShard ||
        std::ranges::any_of(op.operands, [&](ValueId operand) { return on_mesh[operand]; }));
  }
  return on_mesh;
}

// Copies each block that is not in the memory of its device.
absl::Status Distribute(const DeviceMesh& mesh, sharding::Blocks& blocks) {
  for (size_t i = 0; i < blocks.size(); ++i) {
    Accelerator* const place = mesh.devices[i]->accelerator;
    if (mesh.devices[i]->is_remote) blocks[i] = nullptr;
    if (!blocks[i] || LocationOf(*blocks[i]) == place) continue;
    KEEN_ASSIGN_OR_RETURN(blocks[i], CopyTo(place, *blocks[i]));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<ShardedPlan>> ShardedPlan::Create(
    const DeviceMesh& mesh, const Program& program,
    const std::vector<std::optional<Sharding>>& inputs) {
  const std::vector<bool> on_mesh = ValuesOnMesh(program, inputs);
  std::vector<std::optional<Sharding>> given = inputs;
  given.resize(program.value_count());
  for (ValueId result : program.results) {
    if (!on_mesh[result]) given[result] = mesh.Replicated();
  }
  KEEN_ASSIGN_OR_RETURN(PartitionedProgram partitioned, Partition(program, mesh, given));
  auto plan = std::make_shared<ShardedPlan>(mesh, std::move(partitioned));
  for (size_t i = 0; i < program.results.size(); ++i)
    plan->is_result_sharded_[i] = on_mesh[program.results[i]];
  return plan;
}

ShardedPlan::ShardedPlan(const DeviceMesh& mesh, PartitionedProgram program)
    : mesh_(mesh),
      local_(std::move(program.local)),
      results_(std::move(program.results)),
      is_result_sharded_(results_.size(), true) {
  if (mesh.spans_tasks) {
    const std::vector<int64_t> words = Encode(local_);
    fingerprint_ = llvm::xxh3_64bits(
        {reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(int64_t)});
  }
  stages_ = sharding::SplitIntoStages(mesh, local_);
  for (sharding::Stage& stage : stages_) {
    plans_.emplace_back(std::move(stage.program));
    for (ValueId id : stage.collectives) {
      const Instruction& collective = local_.DefinitionOf(id);
      device_collectives_.try_emplace(id, mesh, collective, local_.TypeOf(collective.operands[0]));
    }
  }
}

absl::Status ShardedPlan::RunOnDevice(size_t index, int64_t device, int max_threads,
                                      Values& values) {
  if (mesh_.devices[device]->is_remote) return absl::OkStatus();
  const sharding::Stage& stage = stages_[index];
  std::vector<Buffer*> inputs;
  inputs.reserve(stage.inputs.size() + stage.slices.size());
  for (ValueId input : stage.inputs) inputs.push_back(values[input][device].get());
  std::vector<HostTensor> starts;
  for (ValueId id : stage.slices) {
    const Instruction& slice = local_.DefinitionOf(id);
    const Dims start =
        mesh_.BlockOf(device, local_.TypeOf(slice.operands[0]).shape, slice.axes).start;
    KEEN_ASSIGN_OR_RETURN(starts.emplace_back(), HostTensor::FromValues<int64_t>(
                                                     {DType::kI64, {slice.type.rank()}}, start));
    inputs.push_back(starts.back().buffer.get());
  }
  std::vector<Ref<Buffer>> outputs(stage.outputs.size());
  KEEN_RETURN_IF_ERROR(plans_[index].RunAt(
      mesh_.devices[device]->accelerator,
      {inputs, /*may_overwrite=*/[](int) { return false; }, max_threads, absl::MakeSpan(outputs)}));
  for (size_t i = 0; i < outputs.size(); ++i)
    values[stage.outputs[i]][device] = std::move(outputs[i]);
  return absl::OkStatus();
}

absl::StatusOr<sharding::Blocks> ShardedPlan::RunCollective(ValueId id,
                                                            const sharding::Blocks& operand,
                                                            int max_threads) {
  const Instruction& collective = local_.DefinitionOf(id);
  ProfileSpan span("collective", InfoOf(collective.opcode).mnemonic);
  if (span) {
    if (collective.origin.op != nullptr) span.Add("op", collective.origin.op);
    span.Add("bytes", local_.TypeOf(collective.operands[0]).byte_size());
    span.Add("devices", sharding::GroupsOf(mesh_, collective).front().size());
  }
  KEEN_ASSIGN_OR_RETURN(sharding::Blocks blocks,
                        device_collectives_.at(id).Run(operand, max_threads));
  if (blocks.empty()) return RunThroughHost(id, operand);
  return blocks;
}

absl::StatusOr<sharding::Blocks> ShardedPlan::RunThroughHost(
    ValueId id, const sharding::Blocks& operand) const {
  const Instruction& collective = local_.DefinitionOf(id);
  const TensorType& type = local_.TypeOf(collective.operands[0]);
  KEEN_ASSIGN_OR_RETURN(sharding::Blocks blocks, BlocksOnHost(operand));
  KEEN_ASSIGN_OR_RETURN(
      blocks, mesh_.spans_tasks ? RunClusterCollective(mesh_, collective, type, std::move(blocks),
                                                       absl::StrCat("value ", id, " of trace ",
                                                                    absl::Hex(fingerprint_)))
                                : sharding::RunHostCollective(mesh_, collective, type, blocks));
  KEEN_RETURN_IF_ERROR(Distribute(mesh_, blocks));
  return blocks;
}

// The pool serves one caller at a time. So the devices take a thread each, unless it does more for
// them to take all in turn.
absl::Status ShardedPlan::RunStage(size_t index, int max_threads, Values& values) {
  const sharding::Stage& stage = stages_[index];
  const int64_t devices = mesh_.device_count();
  for (ValueId output : stage.outputs) values[output].resize(devices);
  const bool in_turn = max_threads > std::ranges::count(mesh_.devices, false, &Device::is_remote);
  std::vector<absl::Status> outcomes(stage.outputs.empty() ? 0 : devices);
  ParallelFor(
      std::ssize(outcomes), 1, in_turn ? 1 : ThreadLimit(), [&](int64_t begin, int64_t end, int) {
        for (int64_t device = begin; device < end; ++device) {
          outcomes[device] = CatchExceptions(
              [&] { return RunOnDevice(index, device, in_turn ? max_threads : 1, values); });
        }
      });
  for (size_t device = 0; device < outcomes.size(); ++device)
    KEEN_RETURN_IF_ERROR(WithContext(mesh_.devices[device]->name, outcomes[device]));

  for (ValueId id : stage.collectives) {
    const ValueId operand = local_.DefinitionOf(id).operands[0];
    KEEN_ASSIGN_OR_RETURN(values[id], RunCollective(id, values[operand], max_threads));
  }
  for (ValueId value : stage.finished) values[value].clear();
  return absl::OkStatus();
}

// A client may come to write to a plain buffer, so no block may share one.
absl::StatusOr<Ref<Buffer>> ShardedPlan::Output(size_t index, sharding::Blocks blocks,
                                                bool may_be_plain) const {
  const auto& [type, sharding] = results_[index];
  const bool is_sharded = is_result_sharded_[index];
  if (!is_sharded || may_be_plain) {
    Accelerator* const place =
        !is_sharded && IsShapeLike(type) ? nullptr : mesh_.devices[mesh_.first_local]->accelerator;
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy, CopyTo(place, *blocks[mesh_.first_local]));
    if (!is_sharded) return copy;
    blocks.assign(blocks.size(), copy);
    KEEN_RETURN_IF_ERROR(Distribute(mesh_, blocks));
  }
  return Buffer::Hold(std::make_shared<Shards>(Layout{&mesh_, sharding}, type, std::move(blocks)));
}

absl::Status ShardedPlan::Run(absl::Span<Buffer* const> inputs, int max_threads,
                              absl::Span<Ref<Buffer>> outputs) {
  Values values(local_.value_count());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Shards* shards = ShardsOf(*inputs[i]);
    values[i] = shards != nullptr
                    ? shards->blocks
                    : sharding::Blocks(mesh_.device_count(), Ref<Buffer>::Share(inputs[i]));
  }
  for (size_t index = 0; index < stages_.size(); ++index)
    KEEN_RETURN_IF_ERROR(RunStage(index, max_threads, values));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const sharding::Blocks& blocks = values[local_.results[i]];
    KEEN_ASSIGN_OR_RETURN(
        outputs[i],
        Output(i, blocks, std::ranges::count(inputs, blocks[mesh_.first_local].get()) != 0));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<ShardedPlan>> FindShardedPlan(
    const PlanKey& key, absl::FunctionRef<absl::StatusOr<std::shared_ptr<ShardedPlan>>()> build) {
  static auto* plans = new LruCache<PlanKey, ShardedPlan>(kMaxCachedInstructions);
  if (std::shared_ptr<ShardedPlan> plan = plans->Find(key)) {
    Count(KEEN_COUNTER_PLAN_CACHE_HITS);
    return plan;
  }
  const ScopedFloatMode float_mode(FloatMode::kStandard);
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<ShardedPlan> plan, build());
  return plans->Insert(key, plan, kPlanWeight + plan->instruction_count());
}

}  // namespace keen
