// A checkpoint is PREFIX.index, which says where each tensor is, and the shards that hold their
// bytes.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_INDEX_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_INDEX_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "lib/formats/protos/bundle.pb.h"
#include "lib/support/status.h"
#include "lib/support/tensor_type.h"

namespace keen::checkpoint {

inline constexpr int kMaxShards = 99'999;

struct Index {
  // NOT_FOUND if there is no checkpoint.
  static absl::StatusOr<Index> Read(const std::string& prefix);
  // Every entry has a valid type and shard.
  static absl::StatusOr<Index> Decode(absl::string_view file);
  absl::StatusOr<std::string> Encode() const;

  // INVALID_ARGUMENT if the key is taken, unless both list slices of one tensor.
  absl::Status Add(const std::string& key, proto::BundleEntry entry);

  int shard_count = 1;
  std::map<std::string, proto::BundleEntry> entries;
};

absl::StatusOr<TensorType> TypeOf(const proto::BundleEntry& entry);

// The same status, saying which tensor it is about.
inline absl::Status AtTensor(const std::string& name, const absl::Status& status) {
  return status.ok() ? status : WithContext(absl::StrCat("tensor \"", name, "\""), status);
}

inline std::string IndexPath(const std::string& prefix) { return prefix + ".index"; }
// "PREFIX.data-00000-of-00001"
std::string ShardPath(const std::string& prefix, int shard, int count);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_INDEX_H_
