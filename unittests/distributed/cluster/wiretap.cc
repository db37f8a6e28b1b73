#include "unittests/distributed/cluster/wiretap.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "gtest/gtest.h"

namespace keen::test {
namespace {

int NewSocket() { return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0); }

int AtLoopback(decltype(connect) call, int descriptor, int port) {
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return call(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

// Both families have the port in the same place.
int PortOf(decltype(getsockname) call, int descriptor) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  call(descriptor, reinterpret_cast<sockaddr*>(&address), &size);
  const bool is_tcp = address.sin6_family == AF_INET || address.sin6_family == AF_INET6;
  return is_tcp ? ntohs(address.sin6_port) : 0;
}

}  // namespace

Wiretap::Wiretap(int port, int target) : listener_(NewSocket()) {
  const int yes = 1;
  setsockopt(listener_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  EXPECT_EQ(AtLoopback(bind, listener_, port), 0);
  EXPECT_EQ(listen(listener_, SOMAXCONN), 0);
  acceptor_ = std::jthread(&Wiretap::Accept, this, target);
}

Wiretap::~Wiretap() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  for (const int descriptor : sockets_) shutdown(descriptor, SHUT_RDWR);
  relays_.clear();
  for (const int descriptor : sockets_) close(descriptor);
  close(listener_);
}

std::string Wiretap::heard() {
  const std::scoped_lock lock(mutex_);
  std::string all;
  for (const std::string& record : records_) all += record;
  return all;
}

void Wiretap::Accept(int target) {
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const int server = NewSocket();
    AtLoopback(connect, server, target);
    const std::scoped_lock lock(mutex_);
    for (const auto& [from, to] : {std::pair(client, server), std::pair(server, client)}) {
      sockets_.push_back(from);
      relays_.emplace_back(&Wiretap::Relay, this, from, to, std::ref(records_.emplace_back()));
    }
  }
}

void Wiretap::Relay(int from, int to, std::string& record) {
  std::array<char, 65536> part{};
  for (ssize_t size = 0; (size = read(from, part.data(), part.size())) > 0;) {
    {
      const std::scoped_lock lock(mutex_);
      record.append(part.data(), size);
    }
    if (send(to, part.data(), size, MSG_NOSIGNAL) != size) break;
  }
  shutdown(to, SHUT_RDWR);
}

std::set<std::pair<int, int>> OpenSockets() {
  std::set<std::pair<int, int>> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    const int own = PortOf(getsockname, descriptor);
    const int peer = PortOf(getpeername, descriptor);
    int is_listening = 0;
    socklen_t size = sizeof is_listening;
    getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &size);
    if (own != 0 && (peer != 0 || is_listening != 0)) found.emplace(own, peer);
  }
  return found;
}

}  // namespace keen::test
