// Checkpoints of version 1, which TensorFlow wrote until 0.12. Each shard is one table, which holds
// a list of its slices and then their elements. A pattern, such as "model-?????-of-00002", names
// the shards.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_VERSION_1_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_VERSION_1_H_

#include <string>
#include <vector>

#include "lib/formats/checkpoint/index.h"
#include "lib/formats/checkpoint/table.h"
#include "lib/formats/checkpoint/writer.h"

namespace keen::checkpoint {

class Version1Shards {
 public:
  // Lists their tensors and slices in `index`, as a later checkpoint would. NOT_FOUND if no file
  // matches.
  static absl::StatusOr<Version1Shards> Open(const std::string& pattern, Index& index);

  // Changes when a file that matches is added, removed or replaced.
  static std::string Fingerprint(const std::string& pattern);

  // Of a slice in that index.
  absl::StatusOr<HostTensor> Read(const std::string& key, const proto::BundleEntry& entry) const;

 private:
  struct Shard {
    std::string path;
    BlockList blocks;
  };

  absl::Status AddShard(const std::string& path, Index& index);

  std::vector<Shard> shards_;
};

// In one shard, which replaces the file in one step.
absl::Status SaveVersion1(const std::string& path, const std::vector<Saved>& tensors);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_VERSION_1_H_
