// A table with open addressing, whose buckets are two matrices.
#include <bit>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/data/table.h"
#include "lib/host_ops/strings/murmur.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

constexpr int64_t kNoBucket = -1;

class DenseTable : public Table {
 public:
  explicit DenseTable(DenseTableOptions options)
      : Table(options.empty_key.type, options.value_type),
        key_width_(key_type().element_count()),
        value_width_(value_type().element_count()),
        empty_(Unwrap(options.empty_key.Clone())),
        max_load_(options.max_load_factor) {
    Require(max_load_ > 0 && max_load_ < 1, "max_load_factor is ", max_load_,
            "; expected more than 0 and less than 1");
    Require(key_type().rank() <= 1 && key_width_ > 0 && value_type().rank() <= 1, "keys are ",
            key_type(), " and values ", value_type(), "; expected scalars or vectors");
    if (options.deleted_key) {
      deleted_ = Unwrap(options.deleted_key->Clone());
      Require(deleted_->type == key_type(), "deleted_key is ", deleted_->type, "; expected ",
              key_type());
      Require(!IsEmpty(*deleted_, 0), "empty_key and deleted_key are equal");
    }
    Clear(options.bucket_count);
  }

  int64_t size() const override { return size_; }

  void Find(const HostTensor& keys, const HostTensor& defaults,
            const HostTensor& values) const override {
    for (int64_t i = 0, count = CheckedCount(keys); i < count; ++i) {
      if (const int64_t bucket = Probe(keys, i).match; bucket != kNoBucket) {
        CopyElements(values_, bucket * value_width_, value_width_, values, i * value_width_);
      } else {
        CopyDefault(defaults, values, i);
      }
    }
  }

  void Insert(const HostTensor& keys, const HostTensor& values) override {
    const int64_t count = CheckedCount(keys);
    MakeRoom(count);
    for (int64_t i = 0; i < count; ++i) Put(keys, values, i);
  }

  void Remove(const HostTensor& keys) override {
    if (!deleted_) ops::Fail(absl::StatusCode::kUnimplemented, "the table has no deleted_key");
    for (int64_t i = 0, count = CheckedCount(keys); i < count; ++i) {
      const int64_t bucket = Probe(keys, i).match;
      if (bucket == kNoBucket) continue;
      CopyElements(*deleted_, 0, key_width_, keys_, bucket * key_width_);
      --size_;
      ++deleted_count_;
    }
  }

  std::pair<HostTensor, HostTensor> Export() const override {
    return {Unwrap(keys_.Clone()), Unwrap(values_.Clone())};
  }

  void Import(const HostTensor& keys, const HostTensor& values) override {
    const int64_t buckets = keys.type.rank() == 0 ? 0 : keys.type.shape[0];
    Require(keys.type.shape == Dims{buckets, key_width_} &&
                values.type.shape == Dims{buckets, value_width_},
            "keys and values have shapes ", keys.type.shape, " and ", values.type.shape,
            "; expected [n,", key_width_, "] and [n,", value_width_, "]");
    RequireBucketCount(buckets);
    HostTensor new_keys = Unwrap(keys.Clone());
    values_ = Unwrap(values.Clone());
    keys_ = std::move(new_keys);
    size_ = deleted_count_ = 0;
    for (int64_t i = 0; i < buckets; ++i) {
      if (!IsEmpty(keys_, i)) ++(IsDeleted(keys_, i) ? deleted_count_ : size_);
    }
  }

 private:
  struct Place {
    int64_t match = kNoBucket;
    int64_t first_free = kNoBucket;
  };

  static void RequireBucketCount(int64_t count) {
    Require(count >= 4 && std::has_single_bit<uint64_t>(count), "there are ", count,
            " buckets; expected a power of two, and at least 4");
  }

  int64_t bucket_count() const { return keys_.type.shape[0]; }

  bool AreEqual(const HostTensor& a, int64_t i, const HostTensor& b, int64_t j) const {
    if (key_width_ == 1 && key_type().dtype == DType::kI64)
      return a.data<int64_t>()[i] == b.data<int64_t>()[j];
    for (int64_t k = 0; k < key_width_; ++k) {
      if (ElementAt(a, i * key_width_ + k) != ElementAt(b, j * key_width_ + k)) return false;
    }
    return true;
  }
  bool IsEmpty(const HostTensor& keys, int64_t i) const { return AreEqual(keys, i, empty_, 0); }
  bool IsDeleted(const HostTensor& keys, int64_t i) const {
    return deleted_ && AreEqual(keys, i, *deleted_, 0);
  }

  int64_t CheckedCount(const HostTensor& keys) const {
    const int64_t count = keys.type.element_count() / key_width_;
    for (int64_t i = 0; i < count; ++i) {
      Require(!IsEmpty(keys, i) && !IsDeleted(keys, i), "key ", i,
              " is the table's empty_key or deleted_key");
    }
    return count;
  }

  uint64_t Hash(const HostTensor& keys, int64_t i) const {
    const auto element = [&](int64_t index) -> uint64_t {
      if (keys.type.dtype == DType::kString) return MurmurHash(StringAt(keys, index));
      return keys.type.dtype == DType::kI64 ? keys.data<int64_t>()[index]
                                            : keys.data<int32_t>()[index];
    };
    if (key_width_ == 1) return element(i);
    uint64_t hash = 0;
    for (int64_t k = 0; k < key_width_; ++k)
      hash ^= element(i * key_width_ + k) + 0x9E3779B97F4A7800 + (hash << 10) + (hash >> 4);
    return hash;
  }

  // Steps of 1, 2, 3 and so on reach every bucket.
  Place Probe(const HostTensor& keys, int64_t i) const {
    Place place;
    uint64_t position = Hash(keys, i);
    for (int64_t step = 1; step <= bucket_count(); position += step++) {
      const auto bucket = static_cast<int64_t>(position & (bucket_count() - 1));
      if (AreEqual(keys_, bucket, keys, i)) return {.match = bucket};
      const bool is_empty = IsEmpty(keys_, bucket);
      if (place.first_free == kNoBucket && (is_empty || IsDeleted(keys_, bucket)))
        place.first_free = bucket;
      if (is_empty) break;
    }
    return place;
  }

  // There is a free bucket.
  void Put(const HostTensor& keys, const HostTensor& values, int64_t i) {
    auto [bucket, free] = Probe(keys, i);
    if (bucket == kNoBucket) {
      bucket = free;
      if (IsDeleted(keys_, bucket)) --deleted_count_;
      CopyElements(keys, i * key_width_, key_width_, keys_, bucket * key_width_);
      ++size_;
    }
    CopyElements(values, i * value_width_, value_width_, values_, bucket * value_width_);
  }

  void Clear(int64_t buckets) {
    RequireBucketCount(buckets);
    const DType dtype = value_type().dtype;
    HostTensor keys = Allocate(key_type().dtype, {buckets, key_width_});
    values_ = (dtype == DType::kString ? Allocate : Zeros)(dtype, {buckets, value_width_});
    keys_ = std::move(keys);
    for (int64_t i = 0; i < buckets; ++i)
      CopyElements(empty_, 0, key_width_, keys_, i * key_width_);
    size_ = deleted_count_ = 0;
  }

  // Also drops the deleted keys, before they fill the buckets that end a search.
  void MakeRoom(int64_t count) {
    const auto holds = [](int64_t keys, int64_t buckets, float load) {
      return static_cast<float>(keys) <= static_cast<float>(buckets) * load;
    };
    int64_t buckets = bucket_count();
    while (!holds(size_ + count, buckets, max_load_) && buckets <= INT64_MAX / 2) buckets *= 2;
    if (buckets == bucket_count() &&
        holds(size_ + count + deleted_count_, buckets, (1 + max_load_) / 2)) {
      return;
    }
    const HostTensor keys = keys_;
    const HostTensor values = values_;
    Clear(buckets);
    for (int64_t i = 0; i < keys.type.shape[0]; ++i) {
      if (!IsEmpty(keys, i) && !IsDeleted(keys, i)) Put(keys, values, i);
    }
  }

  const int64_t key_width_;
  const int64_t value_width_;
  const HostTensor empty_;
  std::optional<HostTensor> deleted_;
  const float max_load_;

  HostTensor keys_;
  HostTensor values_;
  int64_t size_ = 0;
  int64_t deleted_count_ = 0;
};

}  // namespace

std::shared_ptr<Table> NewDenseTable(DenseTableOptions options) {
  return std::make_shared<DenseTable>(std::move(options));
}

}  // namespace keen::host_ops
