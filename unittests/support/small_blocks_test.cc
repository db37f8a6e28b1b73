#include "lib/support/small_blocks.h"

#include <cstring>
#include <set>
#include <thread>

#include "gmock/gmock.h"

namespace keen {
namespace {

TEST(SmallBlocks, NeverOverlapWhileInUse) {
  for (int round = 0; round < 3; ++round) {
    std::vector<std::pair<char*, size_t>> blocks;
    for (size_t i = 0; i < 5000; ++i) {
      const size_t bytes = (i * 7 + round) % 1100;
      blocks.emplace_back(static_cast<char*>(AllocateSmall(bytes)), bytes);
      std::memset(blocks.back().first, static_cast<char>(i), bytes);
    }
    for (size_t i = 0; i < blocks.size(); ++i) {
      const auto [block, bytes] = blocks[i];
      EXPECT_EQ(std::count(block, block + bytes, static_cast<char>(i)), bytes);
      FreeSmall(block, bytes);
    }
  }
}

TEST(SmallBlocks, MayOutliveTheirThread) {
  std::set<void*> blocks;
  for (int thread = 0; thread < 4; ++thread) {
    std::jthread([&] {
      FreeSmall(AllocateSmall(40), 40);
      for (int i = 0; i < 10; ++i) blocks.insert(AllocateSmall(40));
    });
  }
  EXPECT_EQ(blocks.size(), 40);
  for (void* block : blocks) FreeSmall(block, 40);
}

}  // namespace
}  // namespace keen
