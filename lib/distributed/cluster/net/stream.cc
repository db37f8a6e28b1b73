#include "lib/distributed/cluster/net/stream.h"

#include <random>

#include "lib/distributed/cluster/net/plugin_loader.h"
#include "lib/formats/serialization/wire.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"

namespace keen::cluster {

absl::Status Stream::Send(const google::protobuf::MessageLite& message, Millis timeout) {
  const size_t size = message.ByteSizeLong();
  if (size <= kMaxMessageBytes) return SendChunk(message.SerializeAsString(), timeout);
  return Error(absl::StatusCode::kResourceExhausted, "a message to ", peer_, " has ", size,
               " bytes; the limit is ", kMaxMessageBytes);
}

absl::Status Stream::SendChunk(absl::string_view bytes, Millis timeout) {
  Count(KEEN_COUNTER_RPC_MESSAGES);
  Count(KEEN_COUNTER_RPC_BYTES, static_cast<int64_t>(bytes.size()));
  return SendUncounted(bytes, timeout);
}

absl::Status Stream::SendUncounted(absl::string_view bytes, Millis timeout) {
  PluginStatus status;
  plugin_.send(stream_, bytes.data(), bytes.size(), timeout.count(), &status);
  return WithContext(peer_, status.ToStatus());
}

absl::StatusOr<int64_t> Stream::Wait(Millis timeout) {
  PluginStatus status;
  const int64_t size = plugin_.wait(stream_, timeout.count(), &status);
  KEEN_RETURN_IF_ERROR(WithContext(peer_, status.ToStatus()));
  return size;
}

absl::StatusOr<bool> Stream::Poll(Millis timeout) {
  KEEN_ASSIGN_OR_RETURN(const int64_t size, Wait(timeout));
  return size >= 0;
}

absl::StatusOr<int64_t> Stream::Expect(Millis timeout) {
  KEEN_ASSIGN_OR_RETURN(const int64_t size, Wait(timeout));
  if (size >= 0) return size;
  return Error(absl::StatusCode::kDeadlineExceeded, peer_, ": no answer in ", timeout.count(),
               " ms");
}

absl::Status Stream::Receive(google::protobuf::MessageLite& message, Millis timeout) {
  KEEN_ASSIGN_OR_RETURN(const int64_t size, Expect(timeout));
  std::string bytes(size, '\0');
  plugin_.take(stream_, bytes.data());
  return WithContext(peer_, ParseInto(bytes.data(), bytes.size(), message));
}

absl::StatusOr<size_t> Stream::ReceiveChunk(char* data, size_t capacity, Millis timeout) {
  KEEN_ASSIGN_OR_RETURN(const int64_t size, Expect(timeout));
  const bool fits = size > 0 && size <= capacity;
  plugin_.take(stream_, fits ? data : nullptr);
  if (fits) return size;
  return InvalidArgument(peer_, ": a chunk has ", size, " bytes; expected 1 to ", capacity);
}

proto::Outcome ToOutcome(const absl::Status& status) {
  proto::Outcome outcome;
  outcome.set_code(static_cast<int>(status.code()));
  outcome.set_message(std::string(status.message()));
  return outcome;
}

absl::Status ToStatus(const proto::Outcome& outcome) {
  const bool is_known =
      outcome.code() >= 0 && outcome.code() <= static_cast<int>(absl::StatusCode::kUnauthenticated);
  return {is_known ? static_cast<absl::StatusCode>(outcome.code()) : absl::StatusCode::kUnknown,
          outcome.message()};
}

uint64_t RandomId() {
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>(1)(source);
}

}  // namespace keen::cluster
