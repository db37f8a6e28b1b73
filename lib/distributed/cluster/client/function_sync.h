// Keeps a lane's worker supplied with the client's functions, and knows which devices they name.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_FUNCTION_SYNC_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_FUNCTION_SYNC_H_

#include <map>
#include <set>
#include <string>

#include "lib/distributed/cluster/net/wire_tensor.h"
#include "lib/runtime/eager/call.h"

namespace keen::cluster {

// For one thread at a time.
class FunctionSync {
 public:
  // Adds to `batch` what the worker lacks of the functions that the call can reach. Returns false,
  // and adds nothing, if it has them all.
  absl::StatusOr<bool> Update(const FunctionTable& functions, const OpCall& call,
                              proto::Batch& batch, Attachments& attachments);

  // Whether one of those has a node that names another device than this.
  bool NamesOtherDevice(const FunctionTable& functions, const OpCall& call, const Device& device);

 private:
  struct Outline {
    std::shared_ptr<const Function> function;
    std::set<std::string> callees;  // and ops
    std::set<std::string> devices;
    bool is_sent = false;
  };

  std::vector<Outline*> Reach(const FunctionTable& functions, const OpCall& call);

  std::map<std::string, Outline> outlines_;
  std::vector<std::string> outdated_;  // on the worker
  size_t count_after_pruning_ = 0;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_FUNCTION_SYNC_H_
