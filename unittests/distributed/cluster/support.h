// Clusters on loopback, whose tasks are in this process or in keen-worker's.
#ifndef KEEN_UNITTESTS_DISTRIBUTED_CLUSTER_SUPPORT_H_
#define KEEN_UNITTESTS_DISTRIBUTED_CLUSTER_SUPPORT_H_

#include <chrono>
#include <future>
#include <map>

#include "keen/statistics.h"
#include "lib/formats/protos/config.pb.h"
#include "tensorflow/c/c_api_experimental.h"
#include "unittests/graph/functions/support.h"
#include "unittests/runtime/eager/parallel.h"

namespace keen::test {

using Server = Owned<TF_Server, TF_DeleteServer>;

std::string BuildDir();

class Process {
 public:
  // Returns once it serves. `launcher` is a command that runs it.
  explicit Process(const Names& arguments, const Names& environment = {},
                   const Names& launcher = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Signal(int signal) const;
  // Sends the signal, and gives the status of waitpid.
  int End(int signal);
  // Reads the log until it has `text`, or ends.
  bool Logs(const std::string& text);

 private:
  pid_t id_ = 0;
  int log_ = -1;
  std::string logged_;
};

struct Cluster {
  explicit Cluster(int size, std::string job = "worker");

  std::string Task(int index) const;
  std::string Device(int index, int cpu = 0) const;
  std::string Def(int index) const;

  // In this process, and in another.
  void Serve(int index);
  Process& Spawn(int index, const Names& flags = {}, const Names& launcher = {});

  Status TryConnect(TFE_Context* context, int64_t timeout_ms = 0) const;
  void Connect(TFE_Context* context) const { EXPECT_THAT(TryConnect(context), IsOk()); }
  Status Update(TFE_Context* context) const;
  void EnableCollectives(TFE_Context* context, int index) const;

  std::string job;
  Names addresses;
  std::map<int, int> ports;  // where tasks listen, if not at their addresses
  proto::ConfigProto config;
  std::map<int, Server> servers;
  std::map<int, std::shared_ptr<Process>> processes;
};

// A collective that takes its keys as inputs, for the group of that size.
Op Member(TFE_Context* context, const char* op, const Handle& value, int size, int instance = 1);
Op AllReduce(TFE_Context* context, const Handle& value, int size, int instance = 1);

template <typename Body>
auto InBackground(Body body) {
  return std::async(std::launch::async, body);
}

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_DISTRIBUTED_CLUSTER_SUPPORT_H_
