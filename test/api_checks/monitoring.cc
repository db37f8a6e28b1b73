#include "test/api_checks/support.h"

namespace keen::test {
namespace {

TEST(Monitoring, CounterKeepsACellPerLabel) {
  Status status;
  TFE_MonitoringCounter1* n = TFE_MonitoringNewCounter1("/checks/hits", status, "hits", "colour");
  ASSERT_THAT(status, IsOk());
  for (const char* label : {"red", "blue", "red"})
    TFE_MonitoringCounterCellIncrementBy(TFE_MonitoringGetCellCounter1(n, label), 2);
  EXPECT_EQ(TFE_MonitoringCounterCellValue(TFE_MonitoringGetCellCounter1(n, "red")), 4);
  EXPECT_EQ(TFE_MonitoringCounterCellValue(TFE_MonitoringGetCellCounter1(n, "green")), 0);
  TFE_MonitoringDeleteCounter1(n);
}

}  // namespace
}  // namespace keen::test
