#include "lib/distributed/plugin/same_user.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "tensorflow/c/tf_status.h"

namespace keen::plugin {
namespace {

constexpr char kAdvice[] = "; set up TLS, or KEEN_CLUSTER_INSECURE=1 to admit anyone";

// Returns the family, or AF_UNSPEC.
int Parse(const std::string& address, void* host, __be16& port) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos || colon < 2) return AF_UNSPEC;
  port = htons(static_cast<uint16_t>(std::strtol(&address[colon + 1], nullptr, 10)));
  const int family = address[0] == '[' ? AF_INET6 : AF_INET;
  const size_t brackets = family == AF_INET6 ? 1 : 0;
  return inet_pton(family, address.substr(brackets, colon - 2 * brackets).c_str(), host) == 1
             ? family
             : AF_UNSPEC;
}

// Finds the socket at `own` that would get a packet from `other`, as sock_diag(7) describes.
// Returns 0, or an errno.
int FindSocket(const std::string& own, const std::string& other, inet_diag_msg& found) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{{.nlmsg_len = sizeof request,
             .nlmsg_type = SOCK_DIAG_BY_FAMILY,
             .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0U}};
  inet_diag_sockid& id = request.body.id;
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  const int family = Parse(own, id.idiag_src, id.idiag_sport);
  if (family == AF_UNSPEC || Parse(other, id.idiag_dst, id.idiag_dport) != family) return EINVAL;
  request.body.sdiag_family = family;

  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0) return errno;
  // The answer is queued by the time that the request has been sent.
  struct {
    nlmsghdr header;
    union {
      nlmsgerr failure;
      inet_diag_msg socket;
    };
  } reply{};
  const bool is_answered = send(kernel, &request, sizeof request, 0) >= 0 &&
                           recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) >= 0;
  const int error = is_answered ? 0 : errno;
  close(kernel);
  if (error != 0) return error;
  if (reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return reply.failure.error < 0 ? -reply.failure.error : EPROTO;
  found = reply.socket;
  return 0;
}

std::optional<Refusal> Check(const std::string& own, const std::string& other, int state) {
  inet_diag_msg socket{};
  const int error = FindSocket(own, other, socket);
  if (error != 0 && error != ENOENT) {
    return Refusal{TF_PERMISSION_DENIED, "cannot ask the kernel whose socket " + own + " is: " +
                                             std::generic_category().message(error) + kAdvice};
  }
  // A socket that has been closed has no inode, and shows root as its owner.
  if (error != 0 || socket.idiag_state != state || socket.idiag_inode == 0)
    return Refusal{TF_UNAVAILABLE, "no process is at " + own};
  if (socket.idiag_uid == geteuid()) return std::nullopt;
  return Refusal{TF_PERMISSION_DENIED, "a task of user " + std::to_string(geteuid()) +
                                           " refuses a process of user " +
                                           std::to_string(socket.idiag_uid) + kAdvice};
}

}  // namespace

std::optional<Refusal> CheckServersUser(const std::string& server) {
  // No connection comes from port 0.
  return Check(server, server.substr(0, server.rfind(':')) + ":0", TCP_LISTEN);
}

std::optional<Refusal> CheckClientsUser(const std::string& client, const std::string& server) {
  return Check(client, server, TCP_ESTABLISHED);
}

}  // namespace keen::plugin
