// Tensors on a stream: small ones inside their message, large ones in chunks after it.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_NET_WIRE_TENSOR_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_NET_WIRE_TENSOR_H_

#include <vector>

#include "lib/distributed/cluster/net/stream.h"
#include "lib/support/host_tensor.h"

namespace keen::cluster {

inline constexpr size_t kMaxInlineBytes = size_t{64} << 10;

// INVALID_ARGUMENT for resources and variants.
absl::Status CheckCanTravel(DType dtype);

void WriteType(const TensorType& type, proto::WireTensor& wire);
absl::StatusOr<TensorType> ReadType(const proto::WireTensor& wire);

// The contents that follow one message, in the order of its tensors.
class Attachments {
 public:
  // A large value is read when it is sent.
  absl::Status Add(const HostTensor& value, proto::WireTensor& wire);
  bool empty() const { return contents_.empty(); }
  // Sends the message and then these, and forgets them.
  absl::Status SendAfter(const google::protobuf::MessageLite& message, Stream& stream);

 private:
  std::vector<HostTensor> contents_;
};

// Takes the tensor's chunks off the stream. The outer status says whether the stream can go on, and
// the inner one whether the tensor is valid and fits in memory.
absl::StatusOr<absl::StatusOr<HostTensor>> ReceiveTensor(const proto::WireTensor& wire,
                                                         Stream& stream);

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_NET_WIRE_TENSOR_H_
