// Matmuls across the bounds of tiles, cache blocks and threads, in every precision.
#include <cmath>

#include "lib/compiler/cpu/target.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "unittests/compiler/stages/close_results.h"

namespace keen::ops {
namespace {

class MatmulTest : public StagesTest {
 protected:
  void TearDown() override {
    ASSERT_TRUE(SetOption("KEEN_PRECISION", "").ok());
    StagesTest::TearDown();
  }
};
KEEN_INSTANTIATE_FOR_EVERY_CPU(MatmulTest);

TEST_P(MatmulTest, RandomSizesWithInfinitiesAndNans) {
  for (int round = 0; round < 8; ++round) {
    const int64_t rows = Pick({1, 5, 25, 193, 391});
    const int64_t depth = Pick({1, 17, 192, 257, 1025});
    const int64_t columns = Pick({1, 15, 65, 129, 260});
    SCOPED_TRACE(testing::Message() << rows << "x" << depth << "x" << columns);
    const auto operand = [&](int64_t a, int64_t b) {
      const bool is_turned = Pick({0, 1}) != 0;
      const Value value = is_turned ? Normal({b, a}) : Normal({a, b});
      if (a > 1 && b > 1) Sprinkle(value, {INFINITY, NAN});
      return is_turned ? TransposeMatrices(value) : value;
    };
    const Value lhs = operand(rows, depth);
    const Value product = MatMul(lhs, operand(depth, columns));
    ExpectClose({Minimum(Maximum(product + Normal({rows, columns}), 0), 60)});
  }
}

TEST_P(MatmulTest, NarrowWeightsAreNeverWidenedIntoATemporary) {
  for (const DType dtype : {DType::kBF16, DType::kF16, DType::kI8}) {
    for (const int64_t rows : {1, 7, 50}) {
      const Value weights = Convert(Normal({130, 301}, 30, dtype), DType::kF32);
      EXPECT_EQ(ExpectClose({MatMul(Normal({rows, 130}), weights)}).arena_bytes, 0);
    }
  }
}

TEST_P(MatmulTest, BytesAreSummedExactly) {
  for (const DType dtype : {DType::kI8, DType::kU8}) {
    const int64_t depth = dtype == DType::kI8 ? 260 : Pick({67, 1100});
    const auto wide = [&](Dims shape, DType narrow) {
      return Convert(Normal(std::move(shape), 100, narrow), DType::kI32);
    };
    const Value lhs = wide({Pick({3, 29}), depth}, dtype);
    ExpectClose({MatMul(lhs, wide({depth, 83}, DType::kI8))}, 0);
  }
}

TEST_P(MatmulTest, PairsOfBf16) {
  const auto wide = [&](Dims shape) { return Widen(Normal(std::move(shape), 1, DType::kBF16)); };
  for (const int64_t depth : {130, 131}) {
    const Value lhs = wide({37, depth});
    ExpectClose({MatMul(lhs, wide({depth, 70}))});
  }
}

// A row that is not finite has no effect on the others, nor has one that is far larger.
TEST_P(MatmulTest, LowerPrecisionRoundsEachRowAlone) {
  const compiler::CpuTarget target = compiler::CpuTarget::InUse();
  for (const auto [precision, tolerance, has_instruction] :
       {std::tuple("bf16", 1e-2, target.has_bf16), {"int8", 3e-2, target.has_vnni}}) {
    ASSERT_TRUE(SetOption("KEEN_PRECISION", precision).ok());
    const Value lhs = Normal({53, 132});
    ElementsOf(lhs)[0] = NAN;
    for (float& element : ElementsOf(lhs).last(132)) element *= 1e6;
    const Value shrink =
        Given({DType::kF32, {53, 1}}, [](int64_t i) { return i == 52 ? 1e-6 : 1; });
    const Executable executable = ExpectClose({MatMul(lhs, Normal({132, 75})) * shrink}, tolerance);
    EXPECT_EQ(!executable.derived_operands.empty(), has_instruction);
  }
}

}  // namespace
}  // namespace keen::ops
