// Random programs with random shardings against the same programs on one device.
#include "lib/compiler/partition.h"

#include <cstring>

#include "gmock/gmock.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/ir/verifier.h"
#include "lib/runtime/mesh/sharded_plan.h"
#include "unittests/compiler/both_tiers.h"
#include "unittests/compiler/random_program.h"

namespace keen {
namespace {

const DeviceMesh& MeshOf(const Dims& sizes) {
  Mesh mesh{{"x", "y", "z"}, sizes};
  mesh.names.resize(sizes.size());
  std::vector<const Device*> devices;
  devices.reserve(mesh.device_count());
  for (int i = 0; i < mesh.device_count(); ++i)
    devices.push_back(&Device::Named({"localhost", 0, 0, "CPU", i}));
  return **DeviceMesh::Of(mesh, devices);
}

Sharding RandomSharding(const Mesh& mesh, const TensorType& type, std::mt19937& random) {
  Sharding sharding = mesh.Replicated();
  for (int64_t& axis : sharding) {
    if (type.rank() > 0 && random() % 5 != 0) axis = random() % type.rank();
  }
  return sharding;
}

// The program with a shard primitive after some of its values.
Program WithRandomShards(const Program& program, const Mesh& mesh, std::mt19937& random) {
  Program sharded{.inputs = program.inputs};
  std::vector<ValueId> renamed;
  for (ValueId value = 0; value < program.value_count(); ++value) {
    ValueId id = value;
    if (!program.IsInput(value)) {
      Instruction op = program.DefinitionOf(value);
      for (ValueId& operand : op.operands) operand = renamed[operand];
      id = sharded.Append(op);
    }
    const TensorType& type = program.TypeOf(value);
    if (random() % 8 == 0)
      id = sharded.Append({{Opcode::kShard, type, RandomSharding(mesh, type, random)}, {id}});
    renamed.push_back(id);
  }
  for (ValueId result : program.results) sharded.results.push_back(renamed[result]);
  return sharded;
}

Ref<Buffer> Split(const DeviceMesh& mesh, const HostTensor& value, const Sharding& sharding) {
  const Program program{{value.type}, {{{Opcode::kShard, value.type, sharding}, {0}}}, {1}};
  Ref<Buffer> shards;
  EXPECT_EQ(ShardedPlan::Create(mesh, program, {std::nullopt})
                .value()
                ->Run({value.buffer.get()}, 1, {&shards, 1}),
            absl::OkStatus());
  return shards;
}

void Check(const DeviceMesh& mesh, std::mt19937& random) {
  const Program whole = RandomProgram(random);
  const std::vector<HostTensor> values = SmallIntegerInputs(whole, random);
  std::vector<Buffer*> plain;
  std::vector<Ref<Buffer>> owners;
  std::vector<Buffer*> inputs;
  std::vector<std::optional<Sharding>> shardings;
  for (const HostTensor& value : values) {
    plain.push_back(value.buffer.get());
    const Sharding sharding = RandomSharding(mesh, value.type, random);
    const bool is_sharded = random() % 4 != 0;
    shardings.push_back(is_sharded ? std::optional(sharding) : std::nullopt);
    inputs.push_back(
        owners.emplace_back(is_sharded ? Split(mesh, value, sharding) : value.buffer).get());
  }
  const std::vector<HostTensor> expected = *Interpret(whole, plain);
  std::vector<Ref<Buffer>> outputs(expected.size());
  const auto plan = ShardedPlan::Create(mesh, WithRandomShards(whole, mesh, random), shardings);
  ASSERT_EQ(plan.status(), absl::OkStatus());
  ASSERT_EQ((*plan)->Run(inputs, 1, absl::MakeSpan(outputs)), absl::OkStatus());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Shards* shards = ShardsOf(*outputs[i]);
    SCOPED_TRACE(testing::Message() << "result " << i);
    ExpectSameBits({expected[i].type, shards != nullptr ? *shards->Assemble() : outputs[i]},
                   expected[i]);
  }
}

void CheckSeeds(const char* tier, int first, int count) {
  ASSERT_EQ(SetOption("KEEN_JIT", tier), absl::OkStatus());
  ASSERT_EQ(SetOption("KEEN_GUARD_PAGES", "1"), absl::OkStatus());
  const std::vector<Dims> meshes = {{2}, {3}, {4}, {2, 2}, {2, 1, 3}};
  for (int seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << "; KEEN_DUMP shows the program");
    std::mt19937 random(seed);
    Check(MeshOf(meshes[seed % meshes.size()]), random);
  }
}

TEST(Partition, InterpretedEqualsUnsharded) { CheckSeeds("never", 0, 1500); }
TEST(Partition, CompiledEqualsUnsharded) { CheckSeeds("always", 2000, 50); }

TEST(Partition, ProgramDoesNotGrowWithTheMesh) {
  const TensorType rows{DType::kF32, {4096, 8}};
  const Program sum{{rows}, {{{Opcode::kReduceSum, {DType::kF32, {8}}, {0}}, {0}}}, {1}};
  for (int64_t devices : {4, 1024}) {
    const Mesh mesh{{"x"}, {devices}};
    const Program local = Partition(sum, mesh, {Sharding{0}}).value().local;
    EXPECT_EQ(local.inputs[0].shape, (Dims{4096 / devices, 8}));
    EXPECT_EQ(local.instructions.size(), 2);
  }
}

TEST(Mesh, LastBlocksAreShortOrEmpty) {
  const Mesh mesh{{"x", "y"}, {2, 2}};
  Dims sizes;
  for (int device = 0; device < 4; ++device)
    sizes.push_back(mesh.BlockOf(device, {5}, {0, 0}).shape[0]);
  EXPECT_EQ(sizes, (Dims{2, 2, 1, 0}));
  EXPECT_EQ(mesh.Groups({0, kUnsplit}), (std::vector<Dims>{{0, 2}, {1, 3}}));
}

}  // namespace
}  // namespace keen
