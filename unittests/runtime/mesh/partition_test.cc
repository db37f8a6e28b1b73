// Random programs with random shardings against the same programs on one device.
#include "lib/compiler/partition.h"

#include <cstring>

#include "dialects/keen/ir/program_conversion.h"
#include "dialects/keen/ir/sharding.h"
#include "dialects/keen/sharding/passes.h"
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
  return Buffer::Hold(std::make_shared<Shards>(Layout{&mesh, sharding}, value.type,
                                               sharding::Split(mesh, value, sharding).value()));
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

// As hand-written IR has them: on arguments, ops and results. Each pass runs alone.
void CheckAnnotations(const DeviceMesh& mesh, std::mt19937& random) {
  const Program whole = RandomProgram(random);
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  const auto module = ir::ToModule(whole, context);
  mlir::func::FuncOp function = ir::FirstFunctionOf(*module);
  function->setAttr(ir::kMeshAttr, ir::ToAttr(mesh, &context));
  ir::ShardingWriter writer(mesh, &context);
  const auto any_for = [&](ValueId value) {
    const TensorType& type = whole.TypeOf(value);
    return writer.With(nullptr, RandomSharding(mesh, type, random), type.rank());
  };
  ValueId value = 0;
  for (; whole.IsInput(value); ++value) function.setArgAttrs(value, any_for(value));
  for (mlir::Operation& op : function.front().without_terminator()) {
    if (random() % 8 == 0) op.setDiscardableAttrs(any_for(value));
    ++value;
  }
  std::vector<std::optional<Sharding>> wanted;
  for (const auto [index, result] : llvm::enumerate(whole.results)) {
    function.setResultAttrs(index, any_for(result));
    wanted.push_back(ir::ShardingIn(mesh, function.getResultAttrDict(index)));
  }
  const auto run = [&](std::unique_ptr<mlir::Pass> pass) {
    mlir::PassManager passes(&context, mlir::func::FuncOp::getOperationName());
    passes.addPass(std::move(pass));
    return mlir::succeeded(passes.run(function));
  };
  const mlir::ScopedDiagnosticHandler without_remarks(&context, [](mlir::Diagnostic& diagnostic) {
    return mlir::success(diagnostic.getSeverity() == mlir::DiagnosticSeverity::Remark);
  });
  ASSERT_TRUE(run(ir::createPropagateShardingsPass()) && run(ir::createPartitionPass()) &&
              run(ir::createOptimizeCollectivesPass()));
  const PartitionedProgram partitioned = ir::ToPartitionedProgram(function).value();

  const std::vector<HostTensor> values = SmallIntegerInputs(whole, random);
  std::vector<Buffer*> plain;
  std::vector<Ref<Buffer>> owners;
  std::vector<Buffer*> inputs;
  for (const auto [input, type] : llvm::zip(values, partitioned.inputs)) {
    ASSERT_EQ(type.whole, input.type);
    plain.push_back(input.buffer.get());
    inputs.push_back(owners.emplace_back(Split(mesh, input, type.sharding)).get());
  }
  std::vector<Ref<Buffer>> outputs(whole.results.size());
  ASSERT_EQ(ShardedPlan(mesh, partitioned).Run(inputs, 1, absl::MakeSpan(outputs)),
            absl::OkStatus());
  const std::vector<HostTensor> expected = *Interpret(whole, plain);
  for (const auto [output, want, sharding] : llvm::zip(outputs, expected, wanted)) {
    const Shards& shards = *ShardsOf(*output);
    EXPECT_EQ(shards.layout.sharding, sharding);
    ExpectSameBits({shards.type, *shards.Assemble()}, want);
  }
}

void CheckSeeds(const char* tier, int first, int count,
                void (*check)(const DeviceMesh&, std::mt19937&) = Check) {
  ASSERT_EQ(SetOption("KEEN_JIT", tier), absl::OkStatus());
  ASSERT_EQ(SetOption("KEEN_GUARD_PAGES", "1"), absl::OkStatus());
  const std::vector<Dims> meshes = {{2}, {3}, {4}, {2, 2}, {2, 1, 3}};
  for (int seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << "; KEEN_DUMP shows the program");
    std::mt19937 random(seed);
    check(MeshOf(meshes[seed % meshes.size()]), random);
  }
}

TEST(Partition, InterpretedEqualsUnsharded) { CheckSeeds("never", 0, 1500); }
TEST(Partition, CompiledEqualsUnsharded) { CheckSeeds("always", 2000, 50); }

TEST(Partition, AnnotatedEqualsUnsharded) { CheckSeeds("never", 3000, 400, CheckAnnotations); }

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
