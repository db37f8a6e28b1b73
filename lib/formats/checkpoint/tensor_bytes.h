// A tensor in a shard. Numbers are as in memory. Strings are their lengths, a checksum of those,
// and then their bytes.
#ifndef KEEN_LIB_FORMATS_CHECKPOINT_TENSOR_BYTES_H_
#define KEEN_LIB_FORMATS_CHECKPOINT_TENSOR_BYTES_H_

#include "lib/formats/protos/bundle.pb.h"
#include "lib/support/file.h"
#include "lib/support/host_tensor.h"

namespace keen::checkpoint {

absl::StatusOr<proto::BundleEntry> AppendTensor(const HostTensor& tensor, File& shard);

// DATA_LOSS unless its size and checksum hold.
absl::StatusOr<HostTensor> ReadTensor(const proto::BundleEntry& entry, const File& shard);

}  // namespace keen::checkpoint

#endif  // KEEN_LIB_FORMATS_CHECKPOINT_TENSOR_BYTES_H_
