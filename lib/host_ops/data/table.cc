#include "lib/host_ops/data/table.h"

#include <algorithm>

#include "lib/host_ops/checked_call.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

class HashTable : public Table {
 public:
  HashTable(DType key_dtype, TensorType value_type, bool is_mutable)
      : Table({key_dtype, {}}, std::move(value_type)), is_mutable_(is_mutable) {}

  int64_t size() const override { return std::ssize(rows_); }

  void Find(const HostTensor& keys, const HostTensor& defaults,
            const HostTensor& values) const override {
    RequireFilled();
    for (int64_t i = 0, count = keys.type.element_count(); i < count; ++i) {
      if (const auto found = rows_.find(ElementAt(keys, i)); found != rows_.end()) {
        CopyRow(found->second, values, i);
      } else {
        CopyDefault(defaults, values, i);
      }
    }
  }

  void Insert(const HostTensor& keys, const HostTensor& values) override {
    RequireMutable();
    AddRows(keys, values, rows_);
  }

  void Remove(const HostTensor& keys) override {
    RequireMutable();
    for (int64_t i = 0; i < keys.type.element_count(); ++i) rows_.erase(ElementAt(keys, i));
  }

  // In the order of the keys' bytes, so that a checkpoint is the same in every run.
  std::pair<HostTensor, HostTensor> Export() const override {
    RequireFilled();
    const HostTensor keys = Allocate(key_type().dtype, {size()});
    const HostTensor values = Allocate(value_type().dtype, ShapeOfValues(keys.type.shape));
    std::vector<const Rows::value_type*> entries;
    entries.reserve(rows_.size());
    for (const auto& entry : rows_) entries.push_back(&entry);
    std::ranges::sort(entries, {}, &Rows::value_type::first);
    for (int64_t i = 0; i < size(); ++i) {
      SetElement(keys, i, entries[i]->first);
      CopyRow(entries[i]->second, values, i);
    }
    return {keys, values};
  }

  void Import(const HostTensor& keys, const HostTensor& values) override {
    Require(values.type.shape == ShapeOfValues(keys.type.shape), "values has shape ",
            values.type.shape, "; expected ", ShapeOfValues(keys.type.shape));
    Rows rows(keys.type.element_count());
    AddRows(keys, values, rows);
    if (is_filled_ && !is_mutable_ && rows != rows_) {
      ops::Fail(absl::StatusCode::kFailedPrecondition,
                "the table has been filled already, with other entries");
    }
    rows_ = std::move(rows);
    is_filled_ = true;
  }

 private:
  using Row = absl::InlinedVector<std::string, 1>;  // the bytes of a value's elements
  using Rows = absl::flat_hash_map<std::string, Row>;

  static void CopyRow(const Row& row, const HostTensor& values, int64_t index) {
    for (size_t j = 0; j < row.size(); ++j) SetElement(values, index * row.size() + j, row[j]);
  }

  void AddRows(const HostTensor& keys, const HostTensor& values, Rows& rows) const {
    const int64_t width = value_type().element_count();
    for (int64_t i = 0, count = keys.type.element_count(); i < count; ++i) {
      Row row(width);
      for (int64_t j = 0; j < width; ++j) row[j] = std::string(ElementAt(values, i * width + j));
      const auto [entry, is_new] = rows.try_emplace(ElementAt(keys, i));
      if (!is_new && !is_mutable_ && entry->second != row) {
        ops::Fail(absl::StatusCode::kFailedPrecondition,
                  "a key is given twice, with different values");
      }
      entry->second = std::move(row);
    }
  }

  void RequireMutable() const {
    if (!is_mutable_) ops::Fail(absl::StatusCode::kUnimplemented, "the table is not mutable");
  }

  void RequireFilled() const {
    if (!is_filled_ && !is_mutable_)
      ops::Fail(absl::StatusCode::kFailedPrecondition, "the table has not been initialised");
  }

  const bool is_mutable_;
  bool is_filled_ = false;
  Rows rows_;
};

}  // namespace

Dims Table::ShapeOfValues(DimSpan keys) const {
  const size_t rank = key_type_.shape.size();
  Require(keys.size() >= rank && keys.last(rank) == DimSpan(key_type_.shape), "keys has shape ",
          keys, "; expected one that ends in ", key_type_.shape);
  Dims shape(keys.begin(), keys.end() - rank);
  shape.insert(shape.end(), value_type_.shape.begin(), value_type_.shape.end());
  return shape;
}

void Table::CopyDefault(const HostTensor& defaults, const HostTensor& values, int64_t key) const {
  const int64_t width = value_type_.element_count();
  const bool is_shared = defaults.type.rank() == value_type_.rank();
  CopyElements(defaults, is_shared ? 0 : key * width, width, values, key * width);
}

std::shared_ptr<Table> NewHashTable(DType key_dtype, TensorType value_type, bool is_mutable) {
  return std::make_shared<HashTable>(key_dtype, std::move(value_type), is_mutable);
}

}  // namespace keen::host_ops
