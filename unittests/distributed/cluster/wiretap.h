// Seeing what this process sends over TCP.
#ifndef KEEN_UNITTESTS_DISTRIBUTED_CLUSTER_WIRETAP_H_
#define KEEN_UNITTESTS_DISTRIBUTED_CLUSTER_WIRETAP_H_

#include <list>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace keen::test {

// Passes the connections to one port of 127.0.0.1 on to another, and keeps what they carry.
class Wiretap {
 public:
  Wiretap(int port, int target);
  Wiretap(const Wiretap&) = delete;
  Wiretap& operator=(const Wiretap&) = delete;
  ~Wiretap();

  // Each direction of each connection, one after the other.
  std::string heard();

 private:
  void Accept(int target);
  void Relay(int from, int to, std::string& record);

  const int listener_;
  std::mutex mutex_;
  std::list<std::string> records_;
  std::vector<int> sockets_;
  std::vector<std::jthread> relays_;
  std::jthread acceptor_;
};

// The own and the peer's port of each connected TCP socket of this process. For one that listens,
// the latter is 0.
std::set<std::pair<int, int>> OpenSockets();

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_DISTRIBUTED_CLUSTER_WIRETAP_H_
