#include "lib/ops/inline_expansion.h"

#include <numeric>

#include "gtest/gtest.h"
#include "lib/ir/interpreter/interpreter.h"
#include "unittests/ops/testing.h"

namespace keen::ops {
namespace {

TEST(AppendConstantTest, TakesAConstantForEachRun) {
  const auto code = [](const TensorType& type, const std::vector<double>& numbers) {
    Program program;
    program.results = {Unwrap(AppendConstant(MakeTensor(type, numbers), program))};
    EXPECT_EQ(NumbersOf(Unwrap(Interpret(program, {}))[0]), numbers);
    return Mnemonics(program);
  };
  EXPECT_EQ(code({kF16, {2, 2}}, {3, 3, 3, 3}), "constant");
  EXPECT_EQ(code({kBool, {3}}, {1, 1, 0}), "constant constant concatenate");
  EXPECT_EQ(code({kC64, {}}, {1, 2}), "constant constant concatenate");
  EXPECT_EQ(code({kI8, {2, 1}}, {-1, 1}), "constant constant concatenate reshape");
  EXPECT_EQ(code({kF32, {0}}, {}), "empty");
}

TEST(AppendConstantTest, RefusesWhatAProgramCannotHold) {
  Program program;
  std::vector<double> numbers(kMaxConstantRuns + 1);
  std::iota(numbers.begin(), numbers.end(), 0);
  EXPECT_THAT(AppendConstant(MakeTensor({kF32, {std::ssize(numbers)}}, numbers), program),
              FailsWith(absl::StatusCode::kResourceExhausted, HasSubstr("more than 4096 runs")));
  EXPECT_THAT(AppendConstant(Unwrap(HostTensor::Allocate({kString, {}})), program),
              FailsWith(absl::StatusCode::kUnimplemented, HasSubstr("no string tensors")));
}

TEST(InlineExpansionTest, GivesEachKindOfResultItsType) {
  const HostTensor x = MakeTensor({kF32, {4}}, {1, 2, 3, 4});
  Builder builder;
  const Value operand = builder.Operand(1, x.type);
  const Expansion expansion = builder.Finish({Reshape(DynamicSlice(operand, {1}, {2}), {2, 1}),
                                              Reshape(operand, {2, 2}), builder.Literal(kI32, 7)});
  Program program{.inputs = {x.type}};
  program.results = Unwrap(InlineExpansion(expansion, {-1, 0}, program));
  const std::vector<HostTensor> results = Unwrap(Interpret(program, {x.buffer.get()}));
  for (size_t i = 0; i < results.size(); ++i) EXPECT_EQ(results[i].type, expansion.results[i].type);
  EXPECT_THAT(NumbersOf(results[0]), ElementsAre(2, 3));
  EXPECT_THAT(NumbersOf(results[1]), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(NumbersOf(results[2]), ElementsAre(7));
}

}  // namespace
}  // namespace keen::ops
