#include "lib/support/rearranged_copies.h"

#include <algorithm>

#include "gmock/gmock.h"
#include "lib/support/statistics.h"

namespace keen {
namespace {

constexpr size_t kBytes = size_t{4} << 20;

void Reverse(const void* from, void* to) {
  const auto* bytes = static_cast<const char*>(from);
  std::reverse_copy(bytes, bytes + kBytes, static_cast<char*>(to));
}

// How often three requests fill the copy.
int Fills(RearrangedCopies& copies, DimSpan layout) {
  int fills = 0;
  for (int i = 0; i < 3; ++i) copies.Find(layout, 8, 3, [&](const void*, void*) { ++fills; });
  return fills;
}

TEST(RearrangedCopies, AreMadeOnceForEachLayoutUntilCleared) {
  const Ref<Buffer> buffer = Buffer::Allocate(8).value();
  RearrangedCopies& copies = buffer->copies();
  EXPECT_FALSE(copies.Find({1}, 8, 3, [](const void*, void*) { ADD_FAILURE(); }));
  EXPECT_EQ(Fills(copies, {1}), 1);
  EXPECT_EQ(Fills(copies, {1}), 0);
  EXPECT_EQ(Fills(copies, {2}), 1);
  copies.Clear();
  EXPECT_EQ(Fills(copies, {1}), 1);
}

class ReleasedOriginal : public testing::Test {
 protected:
  ReleasedOriginal() {
    std::fill_n(static_cast<char*>(buffer->data()), kBytes / 2, 1);
    std::fill_n(static_cast<char*>(buffer->data()) + kBytes / 2, kBytes / 2, 2);
    buffer->AllowRelease();
    copy = buffer->copies().Find({1}, kBytes, 1, Reverse);
  }
  // Returns the bytes that it frees.
  int64_t Release() {
    const int64_t before = ReadCounter(KEEN_COUNTER_LIVE_BYTES);
    buffer->copies().ReleaseOriginal(copy, Reverse);
    return before - ReadCounter(KEEN_COUNTER_LIVE_BYTES);
  }

  Ref<Buffer> buffer = Buffer::Allocate(kBytes).value();
  Ref<Buffer> copy;
};

TEST_F(ReleasedOriginal, ComesBackForGoodWhenItIsRead) {
  EXPECT_EQ(Release(), kBytes);
  EXPECT_EQ(static_cast<char*>(buffer->data())[0], 1);
  EXPECT_EQ(static_cast<char*>(buffer->data())[kBytes - 1], 2);
  EXPECT_EQ(Release(), 0);
}

TEST_F(ReleasedOriginal, StaysWhileItHasAReader) {
  buffer->copies().BeginReading();
  EXPECT_EQ(Release(), 0);
  buffer->copies().EndReading();
  EXPECT_EQ(Release(), kBytes);
}

TEST_F(ReleasedOriginal, GivesAnotherCopy) {
  EXPECT_EQ(Release(), kBytes);
  const Ref<Buffer> other = buffer->copies().Find({2}, kBytes, 3, Reverse);
  EXPECT_EQ(static_cast<char*>(other->data())[0], 2);
  EXPECT_EQ(Release(), kBytes);
}

}  // namespace
}  // namespace keen
