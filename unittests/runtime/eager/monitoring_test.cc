#include <cfloat>
#include <cmath>
#include <cstring>

#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

template <typename Cell>
std::string Read(void (*read)(Cell*, TF_Buffer*), Cell* cell) {
  const Buffer buffer;
  read(cell, buffer);
  return buffer.bytes();
}

// A field of a HistogramProto: one double, or a packed list of several.
std::string Field(int number, const std::vector<double>& values) {
  const std::string bytes(reinterpret_cast<const char*>(values.data()), 8 * values.size());
  if (values.size() == 1) return static_cast<char>(number << 3 | 1) + bytes;
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

TEST(Monitoring, ACounterHasACellForEachPairOfLabels) {
  auto* counter = TFE_MonitoringNewCounter2("/test/hits", ExpectOk(), "", "a", "b");
  InThreads(8, [&](int thread) {
    for (int i = 0; i < 100; ++i)
      TFE_MonitoringCounterCellIncrementBy(
          TFE_MonitoringGetCellCounter2(counter, "x", thread < 2 ? "yz" : ""), 3);
  });
  EXPECT_EQ(TFE_MonitoringCounterCellValue(TFE_MonitoringGetCellCounter2(counter, "x", "yz")), 600);
  EXPECT_EQ(TFE_MonitoringCounterCellValue(TFE_MonitoringGetCellCounter2(counter, "xy", "z")), 0);
  TFE_MonitoringDeleteCounter2(counter);
}

TEST(Monitoring, ANameServesOneMetricAtATime) {
  auto* counter = TFE_MonitoringNewCounter0("/test/name", ExpectOk(), "");
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Status status;
    EXPECT_EQ(TFE_MonitoringNewIntGauge0("/test/name", status, ""), nullptr);
    EXPECT_THAT(status, HasCode(TF_ALREADY_EXISTS));
  }
  TFE_MonitoringDeleteCounter0(counter);
  TFE_MonitoringDeleteIntGauge0(TFE_MonitoringNewIntGauge0("/test/name", ExpectOk(), ""));
}

TEST(Monitoring, GaugesHoldTheLastValue) {
  auto* integers = TFE_MonitoringNewIntGauge1("/test/int", ExpectOk(), "", "a");
  auto* integer = TFE_MonitoringGetCellIntGauge1(integers, "x");
  for (const int64_t value : {5, -7}) TFE_MonitoringIntGaugeCellSet(integer, value);
  EXPECT_EQ(TFE_MonitoringIntGaugeCellValue(integer), -7);
  TFE_MonitoringDeleteIntGauge1(integers);

  auto* flags = TFE_MonitoringNewBoolGauge0("/test/bool", ExpectOk(), "");
  EXPECT_FALSE(TFE_MonitoringBoolGaugeCellValue(TFE_MonitoringGetCellBoolGauge0(flags)));
  TFE_MonitoringBoolGaugeCellSet(TFE_MonitoringGetCellBoolGauge0(flags), true);
  EXPECT_TRUE(TFE_MonitoringBoolGaugeCellValue(TFE_MonitoringGetCellBoolGauge0(flags)));
  TFE_MonitoringDeleteBoolGauge0(flags);

  auto* texts = TFE_MonitoringNewStringGauge4("/test/text", ExpectOk(), "", "a", "b", "c", "d");
  auto* text = TFE_MonitoringGetCellStringGauge4(texts, "1", "2", "3", "4");
  for (const char* value : std::array<const char*, 3>{"old", "new", nullptr})
    TFE_MonitoringStringGaugeCellSet(text, value);
  EXPECT_EQ(Read(TFE_MonitoringStringGaugeCellValue, text), "new");
  EXPECT_NE(TFE_MonitoringGetCellStringGauge4(texts, "1", "2", "3", "5"), text);
  TFE_MonitoringDeleteStringGauge4(texts);
}

TEST(Monitoring, ASamplerReadsAsAHistogram) {
  auto* buckets = TFE_MonitoringNewExponentialBuckets(1, 2, 3);
  auto* sampler = TFE_MonitoringNewSampler0("/test/sampler", buckets, ExpectOk(), "");
  TFE_MonitoringDeleteBuckets(buckets);
  auto* cell = TFE_MonitoringGetCellSampler0(sampler);
  for (const double value : {0.5, 2.0, 3.0, 9.0}) TFE_MonitoringSamplerCellAdd(cell, value);
  EXPECT_EQ(Read(TFE_MonitoringSamplerCellValue, cell),
            Field(1, {0.5}) + Field(2, {9}) + Field(3, {4}) + Field(4, {14.5}) + Field(5, {94.25}) +
                Field(6, {1, 2, 4, DBL_MAX}) + Field(7, {1, 0, 2, 1}));
  for (const double value : {INFINITY, NAN}) TFE_MonitoringSamplerCellAdd(cell, value);
  EXPECT_THAT(Read(TFE_MonitoringSamplerCellValue, cell),
              testing::EndsWith(Field(7, {1, 0, 2, 3})));
  TFE_MonitoringDeleteSampler0(sampler);
}

TEST(Monitoring, RefusesBadArguments) {
  EXPECT_EQ(TFE_MonitoringNewExponentialBuckets(1, 2, 0), nullptr);
  EXPECT_EQ(TFE_MonitoringNewExponentialBuckets(1, 2, INT32_MAX), nullptr);
  EXPECT_EQ(TFE_MonitoringNewExponentialBuckets(1, 0.5, 3), nullptr);
  EXPECT_EQ(TFE_MonitoringNewExponentialBuckets(NAN, 2, 3), nullptr);
  const Status no_buckets;
  EXPECT_EQ(TFE_MonitoringNewSampler1("/test/bad", nullptr, no_buckets, "", "a"), nullptr);
  EXPECT_THAT(no_buckets, IsInvalid());
  const Status no_name;
  EXPECT_EQ(TFE_MonitoringNewCounter0(nullptr, no_name, ""), nullptr);
  EXPECT_THAT(no_name, IsInvalid());

  auto* counter = TFE_MonitoringNewCounter1("/test/bad", nullptr, nullptr, nullptr);
  EXPECT_EQ(TFE_MonitoringGetCellCounter1(counter, nullptr), nullptr);
  TFE_MonitoringDeleteCounter1(counter);
  EXPECT_EQ(TFE_MonitoringGetCellCounter1(nullptr, "x"), nullptr);
  TFE_MonitoringCounterCellIncrementBy(nullptr, 1);
  EXPECT_EQ(TFE_MonitoringCounterCellValue(nullptr), 0);
  TFE_MonitoringSamplerCellValue(nullptr, nullptr);
}

}  // namespace
}  // namespace keen::test
