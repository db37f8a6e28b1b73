#include "lib/support/transpose.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace keen {
namespace {

template <typename Word>
using TransposeMatrixTest = testing::Test;
using Words = testing::Types<uint8_t, uint16_t, uint32_t, uint64_t>;
TYPED_TEST_SUITE(TransposeMatrixTest, Words);

TYPED_TEST(TransposeMatrixTest, MovesSquaresAndEdgesAndNothingBetweenTheRows) {
  constexpr int64_t kStride = 41;
  std::vector<TypeParam> from(kStride * kStride);
  std::iota(from.begin(), from.end(), 1);
  for (const int64_t rows : {0, 1, 16, 35}) {
    for (const int64_t columns : {3, 32, 37}) {
      std::vector<TypeParam> to(from.size());
      std::vector<TypeParam> expected(from.size());
      for (int64_t i = 0; i < rows * columns; ++i)
        expected[i % columns * kStride + i / columns] = from[i / columns * kStride + i % columns];
      TransposeMatrix(rows, columns, from.data(), kStride, to.data(), kStride);
      EXPECT_EQ(to, expected) << rows << " x " << columns;
    }
  }
}

}  // namespace
}  // namespace keen
