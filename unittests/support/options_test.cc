#include "lib/support/options.h"

#include "gtest/gtest.h"

namespace keen {
namespace {

const Options* SnapshotWithThreads(const char* threads) {
  EXPECT_TRUE(SetOption("KEEN_NUM_THREADS", threads).ok());
  return &CurrentOptions();
}

// Snapshots are never freed.
TEST(Options, SwitchingBackTakesNoMemoryYetOutdatesPlans) {
  const std::string original = std::to_string(CurrentOptions().threads);
  const Options* first = SnapshotWithThreads("3");
  const int generation = PlanGeneration();
  EXPECT_EQ(SnapshotWithThreads("5")->threads, 5);
  EXPECT_EQ(first->threads, 3);
  EXPECT_EQ(SnapshotWithThreads("3"), first);
  EXPECT_NE(PlanGeneration(), generation);
  SnapshotWithThreads(original.c_str());
}

}  // namespace
}  // namespace keen
