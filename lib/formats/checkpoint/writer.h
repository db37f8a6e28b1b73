// Writes checkpoints. One that fails, or is cut short, leaves the prefix's old checkpoint as it
// was.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_WRITER_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_WRITER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/formats/checkpoint/slice.h"

namespace keen::checkpoint {

struct Saved {
  std::string name;
  HostTensor value;
  std::optional<Slice> slice;  // if the value is a part of the tensor of that name
};

// INVALID_ARGUMENT unless the value has the shape of its slice.
absl::Status CheckSliceFits(const Saved& saved);

// In one shard. Asks for one tensor at a time.
absl::Status Save(const std::string& prefix, int count,
                  absl::FunctionRef<absl::StatusOr<Saved>(int)> tensor);

// Makes the checkpoints `sources` the shards of one, which takes their files.
absl::Status Merge(const std::vector<std::string>& sources, const std::string& prefix,
                   bool skips_missing);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_WRITER_H_
