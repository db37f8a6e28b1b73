// Counters, gauges and samplers. Nothing exports them, so descriptions and the names of labels are
// not kept.
#include <algorithm>
#include <cfloat>

#include "lib/c_api/metric.h"
#include "lib/formats/protos/histogram.pb.h"

using namespace keen;
using namespace keen::c_api;

namespace {

constexpr int kMaxBuckets = 1 << 16;

}  // namespace

// The parameters for each number of labels, and the same as arguments.
#define KEEN_LABELS_0(prefix)
#define KEEN_LABELS_1(prefix) KEEN_LABELS_0(prefix) prefix(label1)
#define KEEN_LABELS_2(prefix) KEEN_LABELS_1(prefix) prefix(label2)
#define KEEN_LABELS_3(prefix) KEEN_LABELS_2(prefix) prefix(label3)
#define KEEN_LABELS_4(prefix) KEEN_LABELS_3(prefix) prefix(label4)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KEEN_PARAMETER(label) , [[maybe_unused]] const char* label
#define KEEN_ARGUMENT(label) label,

#define KEEN_CELL(Kind, Value)                            \
  struct TFE_Monitoring##Kind##Cell : MetricCell<Value> { \
    using MetricCell::MetricCell;                         \
  }

// All of a metric with `N` labels but its New.
#define KEEN_METRIC_TYPE(Kind, N)                                                        \
  struct TFE_Monitoring##Kind##N : Metric<TFE_Monitoring##Kind##Cell> {};                \
  void TFE_MonitoringDelete##Kind##N(TFE_Monitoring##Kind##N* metric) { delete metric; } \
  TFE_Monitoring##Kind##Cell* TFE_MonitoringGetCell##Kind##N(                            \
      TFE_Monitoring##Kind##N* metric KEEN_LABELS_##N(KEEN_PARAMETER)) {                 \
    return TFE_Monitoring##Kind##N::CellOf(metric, {KEEN_LABELS_##N(KEEN_ARGUMENT)});    \
  }

#define KEEN_METRIC(Kind, N)                                                    \
  KEEN_METRIC_TYPE(Kind, N)                                                     \
  TFE_Monitoring##Kind##N* TFE_MonitoringNew##Kind##N(                          \
      const char* name, TF_Status* status,                                      \
      const char* /*description*/ KEEN_LABELS_##N(KEEN_PARAMETER)) {            \
    return TFE_Monitoring##Kind##N::New<TFE_Monitoring##Kind##N>(name, status); \
  }

#define KEEN_SAMPLER(N)                                                               \
  KEEN_METRIC_TYPE(Sampler, N)                                                        \
  TFE_MonitoringSampler##N* TFE_MonitoringNewSampler##N(                              \
      const char* name, TFE_MonitoringBuckets* buckets, TF_Status* status,            \
      const char* /*description*/ KEEN_LABELS_##N(KEEN_PARAMETER)) {                  \
    if (buckets != nullptr)                                                           \
      return TFE_MonitoringSampler##N::New<TFE_MonitoringSampler##N>(name, status,    \
                                                                     buckets->empty); \
    SetStatus(status, TF_INVALID_ARGUMENT, "buckets is null");                        \
    return nullptr;                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

struct TFE_MonitoringBuckets {
  proto::HistogramProto empty;
};

KEEN_CELL(Counter, uint64_t);  // unsigned, so that it wraps
KEEN_CELL(IntGauge, int64_t);
KEEN_CELL(BoolGauge, bool);
KEEN_CELL(StringGauge, std::string);
KEEN_CELL(Sampler, proto::HistogramProto);

KEEN_METRIC(Counter, 0)
KEEN_METRIC(Counter, 1)
KEEN_METRIC(Counter, 2)
KEEN_METRIC(IntGauge, 0)
KEEN_METRIC(IntGauge, 1)
KEEN_METRIC(IntGauge, 2)
KEEN_METRIC(BoolGauge, 0)
KEEN_METRIC(BoolGauge, 1)
KEEN_METRIC(BoolGauge, 2)
KEEN_METRIC(StringGauge, 0)
KEEN_METRIC(StringGauge, 1)
KEEN_METRIC(StringGauge, 2)
KEEN_METRIC(StringGauge, 3)
KEEN_METRIC(StringGauge, 4)
KEEN_SAMPLER(0)
KEEN_SAMPLER(1)
KEEN_SAMPLER(2)

void TFE_MonitoringCounterCellIncrementBy(TFE_MonitoringCounterCell* cell, int64_t amount) {
  TFE_MonitoringCounterCell::With(cell, [&](uint64_t& count) { count += amount; });
}

int64_t TFE_MonitoringCounterCellValue(TFE_MonitoringCounterCell* cell) {
  return static_cast<int64_t>(TFE_MonitoringCounterCell::Read(cell));
}

void TFE_MonitoringIntGaugeCellSet(TFE_MonitoringIntGaugeCell* cell, int64_t value) {
  TFE_MonitoringIntGaugeCell::With(cell, [&](int64_t& held) { held = value; });
}

int64_t TFE_MonitoringIntGaugeCellValue(TFE_MonitoringIntGaugeCell* cell) {
  return TFE_MonitoringIntGaugeCell::Read(cell);
}

void TFE_MonitoringBoolGaugeCellSet(TFE_MonitoringBoolGaugeCell* cell, bool value) {
  TFE_MonitoringBoolGaugeCell::With(cell, [&](bool& held) { held = value; });
}

bool TFE_MonitoringBoolGaugeCellValue(TFE_MonitoringBoolGaugeCell* cell) {
  return TFE_MonitoringBoolGaugeCell::Read(cell);
}

void TFE_MonitoringStringGaugeCellSet(TFE_MonitoringStringGaugeCell* cell, const char* value) {
  if (value == nullptr) return;
  TFE_MonitoringStringGaugeCell::With(cell, [&](std::string& held) { held = value; });
}

void TFE_MonitoringStringGaugeCellValue(TFE_MonitoringStringGaugeCell* cell, TF_Buffer* buffer) {
  if (buffer == nullptr) return;
  TFE_MonitoringStringGaugeCell::With(cell,
                                      [&](const std::string& held) { FillBuffer(*buffer, held); });
}

TFE_MonitoringBuckets* TFE_MonitoringNewExponentialBuckets(double scale, double growth_factor,
                                                           int bucket_count) {
  const bool limits_rise = scale > 0 && (growth_factor > 1 || bucket_count == 1);
  if (!limits_rise || bucket_count < 1 || bucket_count > kMaxBuckets) return nullptr;
  return Guard<TFE_MonitoringBuckets*>(
      nullptr, nullptr, [&]() -> absl::StatusOr<TFE_MonitoringBuckets*> {
        proto::HistogramProto empty;
        empty.set_min(DBL_MAX);
        empty.set_max(-DBL_MAX);
        for (int i = 0; i < bucket_count && scale < DBL_MAX; ++i) {
          empty.add_bucket_limit(scale);
          scale *= growth_factor;
        }
        empty.add_bucket_limit(DBL_MAX);
        empty.mutable_bucket()->Resize(empty.bucket_limit_size(), 0);
        return new TFE_MonitoringBuckets{std::move(empty)};
      });
}

void TFE_MonitoringDeleteBuckets(TFE_MonitoringBuckets* buckets) { delete buckets; }

void TFE_MonitoringSamplerCellAdd(TFE_MonitoringSamplerCell* cell, double value) {
  TFE_MonitoringSamplerCell::With(cell, [&](proto::HistogramProto& histogram) {
    // The last bucket also takes infinity and NaN.
    const auto& limits = histogram.bucket_limit();
    const auto bucket = std::upper_bound(limits.begin(), limits.end() - 1, value) - limits.begin();
    ++*histogram.mutable_bucket()->Mutable(static_cast<int>(bucket));
    histogram.set_min(std::min(histogram.min(), value));
    histogram.set_max(std::max(histogram.max(), value));
    histogram.set_num(histogram.num() + 1);
    histogram.set_sum(histogram.sum() + value);
    histogram.set_sum_squares(histogram.sum_squares() + value * value);
  });
}

void TFE_MonitoringSamplerCellValue(TFE_MonitoringSamplerCell* cell, TF_Buffer* buffer) {
  if (buffer == nullptr) return;
  TFE_MonitoringSamplerCell::With(cell, [&](const proto::HistogramProto& histogram) {
    FillBuffer(*buffer, histogram.SerializeAsString());
  });
}
