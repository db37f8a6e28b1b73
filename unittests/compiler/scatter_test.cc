#include "lib/compiler/compiler.h"
#include "unittests/compiler/both_tiers.h"

namespace keen {
namespace {

using ScatterTest = EveryBackEndTest;
KEEN_INSTANTIATE_FOR_EVERY_BACK_END(ScatterTest);

// Scatters 300 rows into 3, so that most meet and some are dropped.
Program RowScatter(Opcode opcode, DType dtype, int64_t width) {
  Program program{.inputs = {{dtype, {3, width}}, {DType::kI32, {300, 1}}, {dtype, {300, width}}}};
  const ValueId indices = Append(program, {Opcode::kBroadcast, {DType::kI32, {300, width}}}, {1});
  program.results = {Append(program, {opcode, program.inputs[0], {0}}, {0, indices, 2})};
  return program;
}

TEST_P(ScatterTest, RowsOfEveryWidthApplyInOrder) {
  std::mt19937 random(GetParam() == BackEnd::kSse2 ? 1 : 2);
  for (const auto& [opcode, dtype, width] : {std::tuple(Opcode::kScatterAdd, DType::kF32, 1),
                                             {Opcode::kScatterAdd, DType::kBF16, 37},
                                             {Opcode::kScatter, DType::kF32, 2051},
                                             {Opcode::kScatter, DType::kBool, 5},
                                             {Opcode::kScatterMin, DType::kBool, 70},
                                             {Opcode::kScatterDiv, DType::kI32, 9},
                                             {Opcode::kScatterMul, DType::kU8, 130}}) {
    const Program program = RowScatter(opcode, dtype, width);
    ExpectTiersAgree(program, SmallIntegerInputs(program, random));
  }
}

TEST_P(ScatterTest, DonatedBaseIsUpdatedInPlace) {
  const absl::StatusOr<Executable> executable =
      Compile(RowScatter(Opcode::kScatterAdd, DType::kF32, 8));
  ASSERT_EQ(executable.status(), absl::OkStatus());
  EXPECT_EQ(executable->results[0].donor, 0);
  ASSERT_EQ(executable->launches.size(), 2);
  EXPECT_TRUE(executable->launches[0].kernel->is_copy);
  EXPECT_FALSE(executable->launches[1].kernel->is_copy);
}

}  // namespace
}  // namespace keen
