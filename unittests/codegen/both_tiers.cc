#include "unittests/codegen/both_tiers.h"

#include <cmath>
#include <cstring>

#include "lib/interpreter/interpreter.h"
#include "lib/primitives/verifier.h"

namespace keen {
namespace {

std::vector<Buffer*> BuffersOf(const std::vector<HostTensor>& tensors) {
  std::vector<Buffer*> buffers(tensors.size());
  std::ranges::transform(tensors, buffers.begin(),
                         [](const HostTensor& tensor) { return tensor.buffer.get(); });
  return buffers;
}

}  // namespace

void EveryCpuTest::SetUp() {
  if (GetParam() > HostCpuLevel()) GTEST_SKIP() << "this CPU lacks " << Name(GetParam());
  ASSERT_TRUE(SetOption("KEEN_CPU", Name(GetParam())).ok());
  ASSERT_TRUE(SetOption("KEEN_GUARD_PAGES", "1").ok());
  ASSERT_TRUE(SetOption("KEEN_NUM_THREADS", "3").ok());
  ASSERT_TRUE(SetOption("KEEN_CACHE_MB", "0").ok());
}

void EveryCpuTest::TearDown() {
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
                                    codegen::ShapeHistory* shapes) {
  const absl::StatusOr<Executable> executable = Compile(
      program,
      {.dump_id = DumpProgram(program), .threads = 2, .shapes = shapes, .may_be_generic = true});
  EXPECT_EQ(executable.status(), absl::OkStatus());
  if (!executable.ok()) return {};
  std::vector<HostTensor> copies(inputs.size());
  std::ranges::transform(inputs, copies.begin(),
                         [](const HostTensor& input) { return input.Clone().value(); });
  std::vector<Ref<Buffer>> buffers(program.results.size());
  // A product packs an operand that it has seen twice before.
  const bool packs = std::ranges::any_of(
      executable->launches, [](const Launch& launch) { return launch.packed_operand.has_value(); });
  std::vector<Ref<Buffer>> unpacked(buffers.size());
  for (int run = 0; packs && run < 2; ++run) {
    EXPECT_EQ(executable->Run(
                  BuffersOf(copies), [](int) { return false; }, 3, absl::MakeSpan(unpacked)),
              absl::OkStatus());
  }
  EXPECT_EQ(executable->Run(
                BuffersOf(copies), [](int) { return true; }, 3, absl::MakeSpan(buffers)),
            absl::OkStatus());
  std::vector<HostTensor> results(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    results[i] = {program.TypeOf(program.results[i]), buffers[i]};
    if (packs) ExpectSameBits({results[i].type, unpacked[i]}, results[i]);
  }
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
                      codegen::ShapeHistory* shapes) {
  const std::vector<HostTensor> expected = Interpret(program, BuffersOf(inputs)).value();
  const std::vector<HostTensor> actual = RunCompiled(program, inputs, shapes);
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t result = 0; result < expected.size(); ++result) {
    SCOPED_TRACE(testing::Message() << "compiled result " << result);
    ExpectSameBits(actual[result], expected[result]);
  }
}

}  // namespace keen
