// Asks the kernel whose socket is at the other end of a TCP connection within this machine. gRPC's
// local credentials look only at the address.
#ifndef KEEN_LIB_DISTRIBUTED_PLUGIN_SAME_USER_H_
#define KEEN_LIB_DISTRIBUTED_PLUGIN_SAME_USER_H_

#include <optional>
#include <string>

namespace keen::plugin {

struct Refusal {
  int code;  // a TF_Code
  std::string reason;
};

// Addresses are numeric, as "127.0.0.1:2222" or "[::1]:2222". Both give nothing if the socket
// belongs to this process's user.

// The socket that listens at `server`. UNAVAILABLE if there is none.
std::optional<Refusal> CheckServersUser(const std::string& server);
// The socket at `client` that is connected to `server`.
std::optional<Refusal> CheckClientsUser(const std::string& client, const std::string& server);

}  // namespace keen::plugin

#endif  // KEEN_LIB_DISTRIBUTED_PLUGIN_SAME_USER_H_
