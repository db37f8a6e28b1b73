// Tables from keys to values. Failures are thrown, as by Require.
#ifndef KEEN_LIB_HOST_OPS_DATA_TABLE_H_
#define KEEN_LIB_HOST_OPS_DATA_TABLE_H_

#include <memory>
#include <optional>
#include <shared_mutex>
#include <utility>

#include "lib/support/host_tensor.h"

namespace keen::host_ops {

// Callers check the dtypes and hold the mutex, which they may share for the const methods.
class Table : public HostObject {
 public:
  Table(TensorType key_type, TensorType value_type)
      : key_type_(std::move(key_type)), value_type_(std::move(value_type)) {}

  const TensorType& key_type() const { return key_type_; }
  const TensorType& value_type() const { return value_type_; }
  std::shared_mutex& mutex() { return mutex_; }
  // Also checks that `keys` is the shape of some keys.
  Dims ShapeOfValues(DimSpan keys) const;

  virtual int64_t size() const = 0;
  // Fills in `values`. `defaults` has one value, or one for each key.
  virtual void Find(const HostTensor& keys, const HostTensor& defaults,
                    const HostTensor& values) const = 0;
  // `values` has the ShapeOfValues.
  virtual void Insert(const HostTensor& keys, const HostTensor& values) = 0;
  virtual void Remove(const HostTensor& keys) = 0;
  // The keys and the values, in the form that TensorFlow's checkpoints have.
  virtual std::pair<HostTensor, HostTensor> Export() const = 0;
  virtual void Import(const HostTensor& keys, const HostTensor& values) = 0;

 protected:
  void CopyDefault(const HostTensor& defaults, const HostTensor& values, int64_t key) const;

 private:
  const TensorType key_type_;
  const TensorType value_type_;
  std::shared_mutex mutex_;
};

// With scalar keys. One that is not mutable is filled once, by Import.
std::shared_ptr<Table> NewHashTable(DType key_dtype, TensorType value_type, bool is_mutable);

struct DenseTableOptions {
  HostTensor empty_key;  // a scalar or a vector
  std::optional<HostTensor> deleted_key;
  TensorType value_type;
  int64_t bucket_count;
  float max_load_factor;
};
// Its exported form is its buckets, so it hashes and probes as TensorFlow's does.
std::shared_ptr<Table> NewDenseTable(DenseTableOptions options);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_DATA_TABLE_H_
