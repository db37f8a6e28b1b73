#include "unittests/compiler/both_tiers.h"

#include <cmath>
#include <cstring>
#include <deque>

#include "lib/compiler/cpu/tiered_kernel.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/ir/verifier.h"
#include "lib/runtime/cuda/gpus.h"

namespace keen {
namespace {

std::vector<Buffer*> BuffersOf(const std::vector<HostTensor>& tensors) {
  std::vector<Buffer*> buffers(tensors.size());
  std::ranges::transform(tensors, buffers.begin(),
                         [](const HostTensor& tensor) { return tensor.buffer.get(); });
  return buffers;
}

// That of the running test, or null for the CPU.
Accelerator* gpu = nullptr;

absl::StatusOr<std::vector<Ref<Buffer>>> RunOnGpu(const Program& program,
                                                  const PlannedProgram& plan,
                                                  const std::vector<HostTensor>& inputs,
                                                  const CompileOptions& options) {
  KEEN_ASSIGN_OR_RETURN(const auto executable, gpu->Compile(plan, options));
  std::vector<HostTensor> resident = inputs;
  for (HostTensor& input : resident) {
    KEEN_ASSIGN_OR_RETURN(input.buffer, gpu->Upload(*input.buffer));
  }
  std::vector<Ref<Buffer>> results(program.results.size());
  KEEN_RETURN_IF_ERROR(
      executable->Run(BuffersOf(resident), [](int) { return true; }, absl::MakeSpan(results)));
  for (Ref<Buffer>& result : results) {
    KEEN_ASSIGN_OR_RETURN(result, gpu->Download(*DeviceMemoryOf(*result)));
  }
  return results;
}

// Copies in which floats have full mantissas, so that the order of a sum shows.
std::vector<HostTensor> Roughened(std::vector<HostTensor> tensors) {
  for (HostTensor& tensor : tensors) {
    if (!IsFloat(tensor.type.dtype)) continue;
    std::vector<double> values(tensor.type.element_count());
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = tensor.At<double>(i) * (1 + std::sin(static_cast<double>(i)) / 3);
    tensor = HostTensor::FromValues<double>(tensor.type, values).value();
  }
  return tensors;
}

absl::StatusOr<std::vector<Ref<Buffer>>> RunOnCpu(const Program& program,
                                                  const PlannedProgram& plan,
                                                  const std::vector<HostTensor>& inputs,
                                                  const CompileOptions& options) {
  KEEN_ASSIGN_OR_RETURN(const Executable executable, ToExecutable(plan, options.dump_id));
  using Results = std::vector<Ref<Buffer>>;
  const auto run = [&](const Executable& code, std::vector<HostTensor> values, bool may_overwrite) {
    for (HostTensor& value : values) value = may_overwrite ? value.Clone().value() : value;
    Results results(program.results.size());
    EXPECT_EQ(
        code.Run(
            BuffersOf(values), [&](int) { return may_overwrite; }, 3, absl::MakeSpan(results)),
        absl::OkStatus());
    return results;
  };
  const auto expect_same = [&](const char* tier, const Results& got, const Results& want) {
    SCOPED_TRACE(tier);
    for (size_t i = 0; i < want.size(); ++i) {
      const TensorType& type = program.TypeOf(program.results[i]);
      if (got[i] && want[i]) ExpectSameBits({type, got[i]}, {type, want[i]});
    }
  };

  Executable interpreted = executable;
  std::deque<KernelCall> calls;
  for (Launch& launch : interpreted.launches) {
    auto* const tiered = dynamic_cast<compiler::TieredKernel*>(launch.kernel.get());
    if (tiered == nullptr) continue;
    calls.push_back(tiered->Interpreted());
    launch.kernel = std::make_shared<CpuKernel>(&calls.back());
  }
  const std::vector<HostTensor> rough = Roughened(inputs);
  const Results rough_results = run(interpreted, rough, /*may_overwrite=*/true);
  if (plan.has_symbols) {
    KEEN_RETURN_IF_ERROR(CompileKernels(executable, CodeTier::kUniversal, options.threads));
    expect_same("universal code", run(executable, rough, false), rough_results);
  }
  KEEN_RETURN_IF_ERROR(CompileKernels(executable, CodeTier::kOfFusion, options.threads));
  // A matmul packs an operand that it has seen twice before.
  for (int round = 0; round < 3; ++round)
    expect_same("the fusions' code", run(executable, rough, false), rough_results);

  Results results = run(executable, inputs, /*may_overwrite=*/true);
  expect_same("the kernel interpreter", run(interpreted, inputs, false), results);
  return results;
}

absl::StatusOr<std::vector<Ref<Buffer>>> PlanAndRun(const Program& program,
                                                    std::vector<HostTensor> inputs,
                                                    SymbolicProgram& shapes) {
  const CompileOptions options{.dump_id = DumpProgram(program), .threads = 2};
  const ProgramSizes sizes = SizesOf(program);
  std::optional<PlannedProgram> found = shapes.Find(sizes);
  KEEN_ASSIGN_OR_RETURN(const PlannedProgram plan,
                        found ? *std::move(found) : shapes.Add(program, sizes, options.dump_id));
  for (const Ref<Buffer>& constant : plan.constants)
    inputs.push_back({{DType::kU8, {static_cast<int64_t>(constant->size())}}, constant});
  return (gpu != nullptr ? RunOnGpu : RunOnCpu)(program, plan, inputs, options);
}

}  // namespace

std::string Name(BackEnd back_end) {
  return back_end == BackEnd::kGpu ? "gpu" : Name(static_cast<CpuLevel>(back_end));
}

PlanTarget TargetOfTest() { return gpu != nullptr ? gpu->plan_target() : PlanTarget::kCpu; }

void EveryBackEndTest::SetUp() {
  if (GetParam() == BackEnd::kGpu) {
    if (!KEEN_TEST_HAS_CUDA) GTEST_SKIP() << "built without the CUDA Toolkit";
    ASSERT_FALSE(cuda::Gpus().empty()) << "the emulated driver is not on LD_LIBRARY_PATH";
    gpu = cuda::Gpus().back();
  } else {
    if (static_cast<CpuLevel>(GetParam()) > HostCpuLevel())
      GTEST_SKIP() << "this CPU lacks " << Name(GetParam());
    ASSERT_TRUE(SetOption("KEEN_CPU", Name(GetParam())).ok());
  }
  ASSERT_TRUE(SetOption("KEEN_GUARD_PAGES", "1").ok());
  ASSERT_TRUE(SetOption("KEEN_NUM_THREADS", "3").ok());
  ASSERT_TRUE(SetOption("KEEN_CACHE_MB", "0").ok());
}

void EveryBackEndTest::TearDown() {
  gpu = nullptr;
  for (const char* name : {"KEEN_CPU", "KEEN_GUARD_PAGES", "KEEN_NUM_THREADS", "KEEN_CACHE_MB"}) {
    ASSERT_TRUE(SetOption(name, "").ok());
  }
}

ValueId Append(Program& program, const Primitive& primitive, std::vector<ValueId> operands) {
  std::vector<TensorType> types(operands.size());
  std::ranges::transform(operands, types.begin(),
                         [&](ValueId operand) { return program.TypeOf(operand); });
  EXPECT_EQ(Verify(primitive, types), absl::OkStatus()) << InfoOf(primitive.opcode).mnemonic;
  return program.Append({primitive, {operands.begin(), operands.end()}});
}

HostTensor SmallIntegers(const TensorType& type, std::mt19937& random) {
  std::vector<int> values(type.element_count());
  for (int& value : values) value = static_cast<int>(random() % 9) - 4;
  return HostTensor::FromValues<int>(type, values).value();
}

std::vector<HostTensor> SmallIntegerInputs(const Program& program, std::mt19937& random) {
  std::vector<HostTensor> inputs(program.inputs.size());
  std::ranges::transform(program.inputs, inputs.begin(),
                         [&](const TensorType& type) { return SmallIntegers(type, random); });
  return inputs;
}

std::vector<HostTensor> RunCompiled(const Program& program, const std::vector<HostTensor>& inputs,
                                    SymbolicProgram* shapes) {
  SymbolicProgram alone(TargetOfTest());
  const auto buffers = PlanAndRun(program, inputs, shapes != nullptr ? *shapes : alone);
  EXPECT_EQ(buffers.status(), absl::OkStatus());
  std::vector<HostTensor> results;
  for (size_t i = 0; buffers.ok() && i < buffers->size(); ++i)
    results.push_back({program.TypeOf(program.results[i]), (*buffers)[i]});
  return results;
}

void ExpectSameBits(const HostTensor& got, const HostTensor& want) {
  if (std::memcmp(got.data(), want.data(), want.type.byte_size()) == 0) return;
  const size_t width = ByteWidth(want.type.dtype);
  for (int64_t i = 0; i < want.type.element_count(); ++i) {
    const bool both_nan = std::isnan(got.At<double>(i)) && std::isnan(want.At<double>(i));
    ASSERT_TRUE(both_nan ||
                std::memcmp(got.data() + i * width, want.data() + i * width, width) == 0)
        << "element " << i << " of " << ToString(want.type) << " is " << got.At<double>(i)
        << "; expected " << want.At<double>(i);
  }
}

void ExpectTiersAgree(const Program& program, const std::vector<HostTensor>& inputs,
                      SymbolicProgram* shapes) {
  const std::vector<HostTensor> expected = Interpret(program, BuffersOf(inputs)).value();
  const std::vector<HostTensor> actual = RunCompiled(program, inputs, shapes);
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t result = 0; result < expected.size(); ++result) {
    SCOPED_TRACE(testing::Message() << "compiled result " << result);
    ExpectSameBits(actual[result], expected[result]);
  }
}

}  // namespace keen
