// The addresses of tasks, and the rule for which of them may be used without TLS.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_NET_ADDRESS_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_NET_ADDRESS_H_

#include <chrono>
#include <string>

#include "absl/status/statusor.h"
#include "keen/plugin.h"

namespace keen::cluster {

using Millis = std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

// The most that one message may have. Tensors travel in chunks, and may have any size.
inline constexpr size_t kMaxMessageBytes = size_t{64} << 20;

// `milliseconds` if that is positive, and else KEEN_CLUSTER_TIMEOUT_MS.
Millis TimeoutOrDefault(int64_t milliseconds = 0);

struct Address {
  // "host:port" or "[IPv6]:port"
  static absl::StatusOr<Address> Parse(absl::string_view text);
  std::string ToString() const;
  friend bool operator==(const Address&, const Address&) = default;

  std::string host;
  int port = 0;
};

// An address that has been looked up, with the credentials to use there.
class Endpoint {
 public:
  enum Use : uint8_t { kConnect, kListen };

  // Without TLS or KEEN_CLUSTER_INSECURE, it is for the same user only, and an address beyond
  // loopback is FAILED_PRECONDITION.
  static absl::StatusOr<Endpoint> Resolve(const Address& address, Use use);

  // Points into this.
  KEEN_Endpoint View(Millis silence) const;

 private:
  std::string host_name_;
  std::string numeric_address_;
  std::string authority_;  // empty without TLS
  std::string certificate_;
  std::string key_;
  bool same_user_only_ = false;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_NET_ADDRESS_H_
