// Transposes and concatenations that are large enough for code of their own.
#include "lib/ops/builder/layout.h"

#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/reduction.h"
#include "unittests/compiler/stages/close_results.h"

namespace keen::ops {
namespace {

using LayoutTest = StagesTest;
KEEN_INSTANTIATE_FOR_EVERY_CPU(LayoutTest);

TEST_P(LayoutTest, TransposesInSquares) {
  for (const DType dtype : {DType::kF32, DType::kF64, DType::kBF16, DType::kI8}) {
    const int64_t rows = Pick({128, 131, 199});
    const int64_t columns = Pick({192, 177, 250});
    const Value turned = TransposeMatrices(Normal({3, columns, rows}, 9, dtype));
    ExpectClose({turned + Normal({3, rows, columns}, 9, dtype)}, 0);
  }
}

TEST_P(LayoutTest, ATransposedOperandIsCopiedWholeAndNotInAPipeline) {
  const Value turned = TransposeMatrices(Normal({192, 4096}));
  const Executable executable = ExpectClose({MatMul(turned, Normal({192, 256}))});
  EXPECT_EQ(executable.launches.size(), 2);
  EXPECT_TRUE(executable.pipelines.empty());
}

TEST_P(LayoutTest, PartsOfPairsAreWrittenInOnePass) {
  for (const DType dtype : {DType::kF32, DType::kF64, DType::kI8}) {
    const int64_t length = 70000 + Pick({1, 7, 19});
    const Value x = Normal({length}, 9, dtype);
    const Value y = Normal({length}, 9, dtype);
    EXPECT_EQ(ExpectClose({Stack({x * y, x - y}, 1)}, 0).launches.size(), 1);
  }
}

TEST_P(LayoutTest, PiecesAreWrittenIntoTheirConcatenation) {
  for (const int64_t axis : {0, 3}) {
    const Value image = Normal({1, 31, 29, 9});
    const auto piece = [&] { return MatMul(image, Normal({9, 21})); };
    const Value joined = Concatenate({piece(), piece()}, axis);
    EXPECT_EQ(ExpectClose({joined}).launches.size(), 2);
  }
}

}  // namespace
}  // namespace keen::ops
