#include "lib/support/lru_cache.h"

#include "gmock/gmock.h"

namespace keen {
namespace {

class LruCacheTest : public testing::Test {
 protected:
  int Insert(int key, int value, size_t weight) {
    return *cache.Insert(key, std::make_shared<int>(value), weight);
  }

  LruCache<int, int> cache{10};
};

TEST_F(LruCacheTest, EvictsTheLeastRecentlyUsed) {
  for (int key : {1, 2, 3}) Insert(key, key, 3);
  cache.Find(1);
  Insert(4, 4, 6);
  EXPECT_EQ(cache.Find(2), nullptr);
  EXPECT_EQ(cache.Find(3), nullptr);
  EXPECT_THAT(cache.Find(1), testing::Pointee(1));
}

TEST_F(LruCacheTest, KeepsTheFirstValueOfAKey) {
  Insert(1, 10, 1);
  EXPECT_EQ(Insert(1, 20, 1), 10);
}

TEST_F(LruCacheTest, KeepsAnOversizedEntryUntilTheNext) {
  Insert(1, 1, 100);
  EXPECT_NE(cache.Find(1), nullptr);
  Insert(2, 2, 1);
  EXPECT_EQ(cache.Find(1), nullptr);
}

TEST_F(LruCacheTest, DestroysValuesOutsideItsLock) {
  int value = 0;
  const auto look_up = [&](int* destructions) { *destructions += cache.Find(1) == nullptr; };
  cache.Insert(1, {&value, look_up}, 10);
  cache.Insert(2, {&value, look_up}, 10);
  cache.Clear();
  EXPECT_EQ(value, 2);
}

}  // namespace
}  // namespace keen
