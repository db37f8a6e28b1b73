#include "lib/support/rearranged_copies.h"

#include "gmock/gmock.h"

namespace keen {
namespace {

// How often three requests fill the copy.
int Fills(RearrangedCopies& copies, DimSpan layout, size_t bytes) {
  int fills = 0;
  for (int i = 0; i < 3; ++i) copies.Find(layout, bytes, [&](void*) { ++fills; });
  return fills;
}

TEST(RearrangedCopies, AreMadeOnceForEachLayoutUntilCleared) {
  RearrangedCopies copies;
  EXPECT_FALSE(copies.Find({1}, 8, [](void*) { ADD_FAILURE(); }));
  EXPECT_EQ(Fills(copies, {1}, 8), 1);
  EXPECT_EQ(Fills(copies, {1}, 8), 0);
  EXPECT_EQ(Fills(copies, {2}, 8), 1);
  copies.Clear();
  EXPECT_EQ(Fills(copies, {1}, 8), 1);
}

TEST(RearrangedCopies, ShareOneBound) {
  RearrangedCopies first;
  RearrangedCopies second;
  EXPECT_EQ(Fills(first, {1}, RearrangedCopies::kMaxTotalBytes), 1);
  EXPECT_EQ(Fills(second, {1}, 8), 0);
  first.Clear();
  EXPECT_EQ(Fills(second, {1}, 8), 1);
}

}  // namespace
}  // namespace keen
