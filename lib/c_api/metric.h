// A metric that a client has defined: a cell for each combination of labels.
#ifndef KEEN_LIB_C_API_METRIC_H_
#define KEEN_LIB_C_API_METRIC_H_

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/c_api/boundary.h"
#include "lib/support/mutex.h"

namespace keen::c_api {

// Holds a name that no other metric of the process has.
class MetricName {
 public:
  MetricName() = default;
  MetricName(const MetricName&) = delete;
  MetricName& operator=(const MetricName&) = delete;
  ~MetricName() {
    const std::scoped_lock lock(Taken().mutex);
    if (name_) Taken().names.erase(*name_);
  }

  absl::Status Take(const std::string& name) {
    const std::scoped_lock lock(Taken().mutex);
    if (!Taken().names.insert(name).second)
      return Error(absl::StatusCode::kAlreadyExists, "there is already a metric called \"", name,
                   "\"");
    name_ = name;
    return absl::OkStatus();
  }

 private:
  struct Names {
    Mutex mutex;
    std::set<std::string> names;
  };
  static Names& Taken() {
    static auto* taken = new Names;
    return *taken;
  }

  std::optional<std::string> name_;
};

// A value that any thread may read or change. `cell` may be null.
template <typename Value>
class MetricCell {
 public:
  using Contents = Value;

  explicit MetricCell(Value value) : value_(std::move(value)) {}

  template <typename Action>
  static void With(MetricCell* cell, Action action) {
    Guard(nullptr, [&]() -> absl::Status {
      KEEN_REQUIRE_NON_NULL(cell);
      const std::scoped_lock lock(cell->mutex_);
      action(cell->value_);
      return absl::OkStatus();
    });
  }

  static Value Read(MetricCell* cell) {
    Value copy{};
    With(cell, [&](const Value& value) { copy = value; });
    return copy;
  }

 private:
  Mutex mutex_;
  Value value_;
};

template <typename Cell>
class Metric {
 public:
  // A `Self`, which derives from this class. Its cells start as `initial`.
  template <typename Self>
  static Self* New(const char* name, TF_Status* status, const Cell::Contents& initial = {}) {
    return Guard<Self*>(status, nullptr, [&]() -> absl::StatusOr<Self*> {
      KEEN_REQUIRE_NON_NULL(name);
      auto metric = std::make_unique<Self>();
      KEEN_RETURN_IF_ERROR(metric->name_.Take(name));
      metric->initial_ = initial;
      return metric.release();
    });
  }

  // Null if the metric or a label is.
  static Cell* CellOf(Metric* metric, std::initializer_list<const char*> labels) {
    return Guard<Cell*>(nullptr, nullptr, [&]() -> absl::StatusOr<Cell*> {
      KEEN_REQUIRE_NON_NULL(metric);
      for (const char* label : labels) KEEN_REQUIRE_NON_NULL(label);
      const std::scoped_lock lock(metric->mutex_);
      return &metric->cells_.try_emplace({labels.begin(), labels.end()}, metric->initial_)
                  .first->second;
    });
  }

 private:
  MetricName name_;
  Cell::Contents initial_{};
  Mutex mutex_;
  std::map<std::vector<std::string>, Cell> cells_;
};

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_METRIC_H_
