// The output of keen-to-linalg, compiled and run by MLIR's own tools, against the interpreter.
#include <cmath>
#include <cstring>

#include "dialects/keen/ir/dialect.h"
#include "dialects/keen/ir/program_conversion.h"
#include "gmock/gmock.h"
#include "lib/ir/interpreter/interpreter.h"
#include "lib/ir/verifier.h"
#include "mlir/Parser/Parser.h"
#include "unittests/compiler/both_tiers.h"
#include "unittests/compiler/random_program.h"
#include "unittests/dialects/upstream.h"

namespace keen {
namespace {

using Cases = std::vector<ProgramAndInputs>;

void ExpectClose(const HostTensor& got, const HostTensor& want) {
  for (int64_t i = 0; i < want.type.element_count(); ++i) {
    const auto expected = want.At<double>(i);
    const double tolerance = std::isfinite(expected) ? 1e-4 * (1 + std::abs(expected)) : 0;
    ASSERT_THAT(got.At<double>(i), testing::NanSensitiveDoubleNear(expected, tolerance))
        << "at " << i;
  }
}

void ExpectUpstreamAgrees(const Cases& cases,
                          void (*compare)(const HostTensor&, const HostTensor&)) {
  const std::vector<std::vector<HostTensor>> got = RunUpstream(cases);
  for (size_t i = 0; i < cases.size() && !testing::Test::HasFailure(); ++i) {
    std::vector<Buffer*> inputs;
    for (const HostTensor& input : cases[i].inputs) inputs.push_back(input.buffer.get());
    const std::vector<HostTensor> want = Interpret(cases[i].program, inputs).value();
    for (size_t result = 0; result < want.size(); ++result) {
      compare(got[i][result], want[result]);
      ASSERT_FALSE(testing::Test::HasFailure())
          << "result " << result << " of " << PrintProgram(cases[i].program, "f");
    }
  }
}

TEST(ToLinalg, RandomPrograms) {
  Cases cases;
  for (int seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    Program program = RandomProgram(random);
    std::vector<HostTensor> inputs = SmallIntegerInputs(program, random);
    cases.push_back({std::move(program), std::move(inputs)});
  }
  ExpectUpstreamAgrees(cases, ExpectSameBits);
}

// Two vectors that hold every pair of some awkward values. None gives a denormal, which only Keen
// flushes.
std::vector<HostTensor> AwkwardPairs(DType dtype) {
  std::vector<uint64_t> values = {LowestBits(dtype), HighestBits(dtype)};
  for (const int number : {0, 1, -1, 2, -3, 7, 70}) values.push_back(BitsOf(dtype, number));
  if (IsFloat(dtype)) {
    for (const double number : {-0.0, 0.5, -2.5, 300.25, -6e4, std::nan("")})
      values.push_back(BitsOf(dtype, number));
  }
  const int64_t count = std::ssize(values);
  const size_t width = ByteWidth(dtype);
  std::vector<HostTensor> pair;
  for (const int64_t period : {count, int64_t{1}}) {
    const HostTensor& tensor =
        pair.emplace_back(HostTensor::Allocate({dtype, {count * count}}).value());
    for (int64_t i = 0; i < count * count; ++i)
      std::memcpy(tensor.data() + i * width, &values[i / period % count], width);
  }
  return pair;
}

TEST(ToLinalg, ElementwisePrimitivesOnAwkwardValues) {
  std::vector<DType> dtypes;
  for (int number = 0; number < 32; ++number) {
    if (kMachineTypes.Contains(static_cast<DType>(number)))
      dtypes.push_back(static_cast<DType>(number));
  }
  Cases cases;
  for (const DType dtype : dtypes) {
    auto& [program, inputs] = cases.emplace_back(ProgramAndInputs{.inputs = AwkwardPairs(dtype)});
    const TensorType type = inputs[0].type;
    program.inputs = {type, type};
    for (auto opcode = Opcode::kNeg; FamilyOf(opcode) == Family::kElementwise;
         opcode = static_cast<Opcode>(static_cast<int>(opcode) + 1)) {
      const int count = InfoOf(opcode).operand_count;
      for (const DType result : dtypes) {
        const Primitive primitive{opcode, {result, type.shape}};
        if (count > 2 || !Verify(primitive, std::vector(count, type)).ok()) continue;
        program.results.push_back(
            Append(program, primitive, count == 1 ? std::vector{0} : std::vector{0, 1}));
      }
    }
  }
  ExpectUpstreamAgrees(cases, ExpectSameBits);
}

TEST(ToLinalg, LogSumExpScans) {
  const std::vector<HostTensor> inputs = AwkwardPairs(DType::kF32);
  const TensorType square{DType::kF32, {15, 15}};
  Program program{.inputs = {inputs[0].type}};
  const ValueId matrix = Append(program, {Opcode::kReshape, square}, {0});
  for (const int flags : {0, 1, 2, 3}) {
    program.results.push_back(Append(program,
                                     {.opcode = Opcode::kScanLogSumExp,
                                      .type = square,
                                      .axes = {flags % 2},
                                      .reverse = flags == 2,
                                      .exclusive = flags == 1},
                                     {matrix}));
  }
  ExpectUpstreamAgrees({{program, {inputs[0]}}}, ExpectClose);
}

// With random numbers for its inputs and weights.
TEST(ToLinalg, SavedModels) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<ir::KeenDialect, mlir::func::FuncDialect>();
  Cases cases;
  for (const std::string name : {"encoder_decoder", "recurrent"}) {
    std::mt19937 random(cases.size());
    const auto module = mlir::parseSourceString<mlir::ModuleOp>(
        OutputOf({KEEN_TOOLS "keen-run", KEEN_MODELS + name, "--print-ir"}), &context);
    ASSERT_TRUE(module);
    const Program program = ir::ToProgram(ir::FirstFunctionOf(*module)).value();
    ASSERT_GT(program.instructions.size(), 20);
    const std::vector<HostTensor> inputs = SmallIntegerInputs(program, random);
    for (const HostTensor& input : inputs) {
      if (input.type.dtype != DType::kF32) continue;
      std::generate_n(input.data<float>(), input.type.element_count(),
                      [&] { return std::uniform_real_distribution(-0.1F, 0.2F)(random); });
    }
    cases.push_back({program, inputs});
  }
  ExpectUpstreamAgrees(cases, ExpectClose);
}

}  // namespace
}  // namespace keen
