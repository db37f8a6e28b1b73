// Stands in for a launcher on one machine: runs a function in several processes, each with a
// TF_CONFIG of its own.
#ifndef KEEN_EXAMPLES_CLUSTER_TRAINING_LOCAL_TASKS_H_
#define KEEN_EXAMPLES_CLUSTER_TRAINING_LOCAL_TASKS_H_

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <system_error>

namespace local_tasks {

// The port stays bound, so that no other program is given it. A server can still listen there.
inline std::string ReserveAddress() {
  const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(holder, generic, size) != 0 || getsockname(holder, generic, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot reserve a port");
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

// Call it before any thread has started. Returns 0 if every process does.
inline int Run(int count, const std::function<int()>& task) {
  std::string addresses;
  for (int i = 0; i < count; ++i) addresses += (i > 0 ? ", \"" : "\"") + ReserveAddress() + "\"";
  static_cast<void>(std::fflush(nullptr));
  for (int i = 0; i < count; ++i) {
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork");
    if (child != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const std::string config = R"({"cluster": {"worker": [)" + addresses +
                               R"(]}, "task": {"type": "worker", "index": )" + std::to_string(i) +
                               "}}";
    setenv("TF_CONFIG", config.c_str(), 1);
    std::exit(task());
  }
  int failed = 0;
  for (int status = 0; wait(&status) > 0;) failed |= status;
  return failed != 0 ? 1 : 0;
}

}  // namespace local_tasks

#endif  // KEEN_EXAMPLES_CLUSTER_TRAINING_LOCAL_TASKS_H_
