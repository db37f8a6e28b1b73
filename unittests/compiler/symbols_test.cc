#include "lib/compiler/kernel/symbols.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace keen::compiler {
namespace {

TEST(Symbols, AtFirstAdmitOnlyTheValuesThatTheyHaveSeen) {
  const Symbols symbols({4, 4, 8});
  EXPECT_EQ(symbols.count(), 0);
  EXPECT_EQ(symbols.FindMismatch({4, 4, 8}), std::nullopt);
  EXPECT_EQ(symbols.FindMismatch({4, 5, 8}), 1);
}

TEST(Symbols, AreSharedByPositionsThatHaveAlwaysBeenEqual) {
  const Symbols symbols = Symbols({4, 4, 4, 8}).With({5, 4, 5, 5});
  EXPECT_THAT(symbols.Bind({7, 4, 7, 9}), testing::ElementsAre(7, 9));
  EXPECT_EQ(symbols.FindMismatch({7, 4, 7, 9}), std::nullopt);
  EXPECT_EQ(symbols.FindMismatch({7, 7, 7, 9}), 1);
  EXPECT_EQ(symbols.FindMismatch({7, 4, 6, 9}), 2);
  EXPECT_EQ(symbols.With({7, 4, 6, 9}).count(), 3);
}

}  // namespace
}  // namespace keen::compiler
