// A stream of messages to and from another task.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_NET_STREAM_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_NET_STREAM_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "lib/distributed/cluster/net/address.h"
#include "lib/formats/protos/cluster.pb.h"

namespace keen::cluster {

inline constexpr Millis kForever{-1};
// How often a thread that waits for one thing looks at another, such as a cancellation.
inline constexpr Millis kGlance{50};

// One thread may send while another receives. Any may cancel.
class Stream {
 public:
  // `peer` starts the messages of errors.
  Stream(const KEEN_ClusterPlugin& plugin, KEEN_Stream* stream, std::string peer)
      : plugin_(plugin), stream_(stream), peer_(std::move(peer)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { plugin_.close_stream(stream_); }

  absl::Status Send(const google::protobuf::MessageLite& message, Millis timeout = kForever);
  absl::Status SendChunk(absl::string_view bytes, Millis timeout = kForever);
  // The same, for the data of a collective, which the counters leave out.
  absl::Status SendUncounted(absl::string_view bytes, Millis timeout);

  // Whether a message has come within the timeout.
  absl::StatusOr<bool> Poll(Millis timeout);
  // DEADLINE_EXCEEDED after the timeout, and INVALID_ARGUMENT for a malformed message.
  absl::Status Receive(google::protobuf::MessageLite& message, Millis timeout = kForever);
  // Gives the size, which is 1 to `capacity`. Drops the bytes if `data` is null.
  absl::StatusOr<size_t> ReceiveChunk(char* data, size_t capacity, Millis timeout = kForever);

  void Cancel() { plugin_.cancel(stream_); }

 private:
  // The size of the next message. After the timeout, one gives -1 and the other DEADLINE_EXCEEDED.
  absl::StatusOr<int64_t> Wait(Millis timeout);
  absl::StatusOr<int64_t> Expect(Millis timeout);

  const KEEN_ClusterPlugin& plugin_;
  KEEN_Stream* const stream_;
  const std::string peer_;
};

proto::Outcome ToOutcome(const absl::Status& status);
absl::Status ToStatus(const proto::Outcome& outcome);

// Not 0, and not to be guessed.
uint64_t RandomId();

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_NET_STREAM_H_
