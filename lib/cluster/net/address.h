// The addresses of tasks, and the rule for which of them may be used without TLS.
#ifndef KEEN_LIB_CLUSTER_NET_ADDRESS_H_
#define KEEN_LIB_CLUSTER_NET_ADDRESS_H_

#include <chrono>
#include <string>

#include "absl/status/statusor.h"
#include "keen/plugin.h"

namespace keen::cluster {

using Millis = std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

// The most that one message may have. Tensors travel in chunks, and may have any size.
inline constexpr size_t kMaxMessageBytes = size_t{64} << 20;

// How long a task may be silent, or take to start: KEEN_CLUSTER_TIMEOUT_MS.
Millis Patience();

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
  // FAILED_PRECONDITION beyond loopback, unless there is TLS or KEEN_CLUSTER_INSECURE.
  static absl::StatusOr<Endpoint> Resolve(const Address& address);

  const std::string& numeric_host() const { return numeric_host_; }
  // Points into this.
  KEEN_Endpoint View(Millis silence) const;

 private:
  std::string host_name_;
  std::string numeric_host_;
  std::string numeric_address_;
  std::string authority_;  // empty without TLS
  std::string certificate_;
  std::string key_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_CLUSTER_NET_ADDRESS_H_
