#include "lib/host_ops/parsing/example_batch.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "lib/support/elements.h"
#include "lib/support/thread_pool.h"

namespace keen::host_ops {
namespace {

using records::Feature;
using records::FeatureMap;

constexpr int64_t kTasksPerThread = 4;

int64_t ValueCount(const Column& column) {
  int64_t count = 0;
  for (const Feature& feature : column.features) count += feature.count();
  return count;
}

int64_t MostValues(const Column& column) {
  int64_t most = 0;
  for (const Feature& feature : column.features) most = std::max(most, feature.count());
  return most;
}

int64_t MostSteps(const Column& column) {
  int64_t most = 0;
  for (size_t i = 1; i < column.step_splits.size(); ++i)
    most = std::max(most, column.step_splits[i] - column.step_splits[i - 1]);
  return most;
}

int64_t RowSize(DimSpan shape) {
  RequireOk(CheckShape(shape));
  return ElementCount(shape);
}

}  // namespace

ExampleBatch::ExampleBatch(const HostCall& call, HostTensor serialized,
                           std::optional<HostTensor> names)
    : serialized_(std::move(serialized)),
      names_(std::move(names)),
      size_(serialized_.type.element_count()) {
  const int64_t name_count = names_ ? names_->type.element_count() : 0;
  Require(name_count == 0 || name_count == size_, "there are ", name_count, " names for ", size_,
          " examples");
  size_t bytes = 0;
  for (int64_t i = 0; i < size_; ++i) bytes += StringAt(serialized_, i).size();
  constexpr double kOperationsPerByte = 4;
  threads_ = ThreadsFor(call, kOperationsPerByte * static_cast<double>(bytes), size_);
}

std::string ExampleBatch::NameOf(int64_t example) const {
  const bool has_name = names_ && names_->type.element_count() != 0;
  return has_name ? absl::StrCat("example \"", absl::CEscape(StringAt(*names_, example)), "\"")
                  : absl::StrCat("example ", example);
}

template <typename... Parts>
void ExampleBatch::Reject(const Column& column, int64_t example, const Parts&... parts) const {
  ops::Fail(absl::StatusCode::kInvalidArgument, "feature \"", absl::CEscape(column.key), "\" of ",
            NameOf(example), " ", parts...);
}

void ExampleBatch::CheckDType(const Column& column, int64_t example, const Feature& feature) const {
  if (feature.dtype() != column.dtype && feature.dtype() != DType::kInvalid)
    Reject(column, example, "is ", feature.dtype(), "; expected ", column.dtype);
}

void ExampleBatch::Read(FeatureMap map, absl::Span<Column> columns) const {
  const bool has_steps = map == FeatureMap::kFeatureLists;
  absl::flat_hash_map<absl::string_view, int64_t> positions(columns.size());
  for (Column& column : columns) {
    Require(positions.emplace(column.key, positions.size()).second, "the key \"", column.key,
            "\" is given twice");
    if (!has_steps) column.features.resize(size_);
  }
  // By column and example. A list that is missing has no address.
  std::vector<absl::string_view> lists(has_steps ? columns.size() * size_ : 0);
  const auto read = [&](int64_t example, absl::string_view key, absl::string_view value) {
    const auto found = positions.find(key);
    if (found == positions.end()) return;
    if (has_steps) {
      lists[found->second * size_ + example] = value.empty() ? "" : value;
      return;
    }
    Column& column = columns[found->second];
    const std::optional<Feature> feature = Feature::Parse(value);
    if (!feature) Reject(column, example, "is damaged");
    column.features[example] = *feature;
  };
  const int64_t grain = 1 + size_ / (kTasksPerThread * threads_);
  ParallelFor(size_, grain, threads_, [&](int64_t begin, int64_t end, int) {
    for (int64_t i = begin; i < end; ++i) {
      const auto visit = [&](absl::string_view key, absl::string_view value) {
        read(i, key, value);
      };
      if (!ForEachEntry(StringAt(serialized_, i), map, visit))
        ops::Fail(absl::StatusCode::kInvalidArgument, NameOf(i), " is damaged");
      if (has_steps) continue;
      for (const Column& column : columns) CheckDType(column, i, column.features[i]);
    }
  });
  if (!has_steps) return;
  ParallelFor(std::ssize(columns), 1, threads_, [&](int64_t begin, int64_t end, int) {
    for (int64_t i = begin; i < end; ++i)
      ReadSteps(columns[i], absl::MakeSpan(lists).subspan(i * size_, size_));
  });
}

void ExampleBatch::ReadSteps(Column& column, absl::Span<const absl::string_view> lists) const {
  column.step_splits = {0};
  for (int64_t example = 0; example < size_; ++example) {
    if (!AppendSteps(lists[example], column.features)) Reject(column, example, "is damaged");
    for (size_t i = column.step_splits.back(); i < column.features.size(); ++i)
      CheckDType(column, example, column.features[i]);
    column.step_splits.push_back(std::ssize(column.features));
    column.has_list.push_back(lists[example].data() != nullptr);
  }
}

Dims ExampleBatch::Batched(Dims first, DimSpan rest) const {
  first.insert(first.begin(), serialized_.type.shape.begin(), serialized_.type.shape.end());
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

void ExampleBatch::Plan(const Feature& feature, const HostTensor& tensor, int64_t position) {
  if (feature.count() != 0)
    copies_.push_back({&feature, tensor.data() + position * ByteWidth(tensor.type.dtype)});
}

void ExampleBatch::Finish() {
  const int64_t count = std::ssize(copies_);
  const int64_t grain = 1 + count / (kTasksPerThread * kTasksPerThread * threads_);
  ParallelFor(count, grain, threads_, [&](int64_t begin, int64_t end, int) {
    // A column's features lie far apart, each in another example.
    constexpr int64_t kAhead = 8;
    for (int64_t i = begin; i < end; ++i) {
      if (i + kAhead < end) copies_[i + kAhead].feature->Prefetch();
      copies_[i].feature->CopyTo(copies_[i].target);
    }
  });
  copies_.clear();
}

HostTensor ExampleBatch::Values(const Column& column) {
  HostTensor values = Allocate(column.dtype, {ValueCount(column)});
  for (int64_t position = 0; const Feature& feature : column.features) {
    Plan(feature, values, position);
    position += feature.count();
  }
  return values;
}

HostTensor ExampleBatch::ValueSplits(const Column& column, DType dtype) const {
  if (serialized_.type.rank() == 0 && column.step_splits.empty()) return Allocate(dtype, {0});
  Dims splits = {0};
  for (const Feature& feature : column.features) splits.push_back(splits.back() + feature.count());
  RequireCountFits(splits.back(), dtype);
  return IntegerVector(dtype, splits);
}

std::array<HostTensor, 3> ExampleBatch::Sparse(const Column& column) {
  const bool has_batch = serialized_.type.rank() == 1;
  const bool has_steps = !column.step_splits.empty();
  const Dims shape = Batched(has_steps ? Dims{MostSteps(column)} : Dims{}, {MostValues(column)});
  const HostTensor values = Values(column);
  const HostTensor indices = Allocate(DType::kI64, {values.type.shape[0], std::ssize(shape)});
  auto* index = indices.data<int64_t>();
  for (int64_t example = 0; example < size_; ++example) {
    const int64_t first = has_steps ? column.step_splits[example] : example;
    const int64_t steps = has_steps ? column.step_splits[example + 1] - first : 1;
    for (int64_t step = 0; step < steps; ++step) {
      for (int64_t i = 0, count = column.features[first + step].count(); i < count; ++i) {
        if (has_batch) *index++ = example;
        if (has_steps) *index++ = step;
        *index++ = i;
      }
    }
  }
  return {indices, values, IntegerVector(DType::kI64, shape)};
}

HostTensor ExampleBatch::Dense(const Column& column, DimSpan shape, const HostTensor& fallback) {
  const int64_t width = RowSize(shape);
  const bool is_required = fallback.type.element_count() == 0;
  Require(is_required || DimSpan(fallback.type.shape) == shape, "the default of \"", column.key,
          "\" has shape ", fallback.type.shape, "; expected ", shape);
  for (int64_t example = 0; example < size_; ++example) {
    const Feature& feature = column.features[example];
    if (feature.dtype() == DType::kInvalid) {
      if (is_required) Reject(column, example, "is missing, and has no default");
    } else if (feature.count() != width) {
      Reject(column, example, "has ", feature.count(), " values; expected ", width, " for ", shape);
    }
  }
  HostTensor values = Allocate(column.dtype, Batched({}, shape));
  for (int64_t example = 0; example < size_; ++example) {
    const Feature& feature = column.features[example];
    if (feature.count() == 0) CopyElements(fallback, 0, width, values, example * width);
    Plan(feature, values, example * width);
  }
  return values;
}

HostTensor ExampleBatch::Padded(const Column& column, DimSpan row_shape,
                                const HostTensor& padding) {
  const int64_t row = RowSize(row_shape);
  Require(row > 0, "the rows of \"", column.key, "\" have shape ", row_shape,
          "; expected some elements");
  Require(padding.type.element_count() == 1, "the default of \"", column.key, "\" has shape ",
          padding.type.shape, "; expected one element, for padding");
  const int64_t rows = CeilDiv(MostValues(column), row);
  const int64_t width = rows * row;
  HostTensor values = Allocate(column.dtype, Batched({rows}, row_shape));
  const absl::string_view filler = ElementAt(padding, 0);
  for (int64_t example = 0; example < size_; ++example) {
    const Feature& feature = column.features[example];
    if (feature.count() % row != 0)
      Reject(column, example, "has ", feature.count(), " values; expected a multiple of ", row);
    Plan(feature, values, example * width);
    for (int64_t i = feature.count(); i < width; ++i)
      SetElement(values, example * width + i, filler);
  }
  return values;
}

HostTensor ExampleBatch::DenseSteps(const Column& column, DimSpan row_shape, bool may_be_missing) {
  const int64_t row = RowSize(row_shape);
  const int64_t rows = MostSteps(column);
  const Dims& splits = column.step_splits;
  for (int64_t example = 0; example < size_; ++example) {
    if (!may_be_missing && !column.has_list[example])
      Reject(column, example, "is missing, and is not assumed to be empty");
    for (int64_t i = splits[example]; i < splits[example + 1]; ++i) {
      if (column.features[i].count() == row) continue;
      Reject(column, example, "has ", column.features[i].count(), " values in step ",
             i - splits[example], "; expected ", row, " for ", row_shape);
    }
  }
  HostTensor values =
      (column.dtype == DType::kString ? Allocate : Zeros)(column.dtype, Batched({rows}, row_shape));
  for (int64_t example = 0; example < size_; ++example) {
    for (int64_t i = splits[example]; i < splits[example + 1]; ++i)
      Plan(column.features[i], values, (example * rows + i - splits[example]) * row);
  }
  return values;
}

HostTensor ExampleBatch::StepCounts(const Column& column) const {
  HostTensor counts = Allocate(DType::kI64, Batched({}));
  for (int64_t i = 0; i < size_; ++i)
    counts.data<int64_t>()[i] = column.step_splits[i + 1] - column.step_splits[i];
  return counts;
}

}  // namespace keen::host_ops
