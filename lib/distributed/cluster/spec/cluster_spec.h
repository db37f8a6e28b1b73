// A ServerDef, checked.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_CLUSTER_SPEC_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_CLUSTER_SPEC_H_

#include <string>
#include <vector>

#include "lib/distributed/cluster/net/address.h"
#include "lib/formats/protos/config.pb.h"
#include "lib/runtime/device/device.h"

namespace keen::cluster {

inline constexpr size_t kMaxTasks = 1 << 16;

struct Task {
  DeviceSpec spec;  // with no device
  std::string name;
  Address address;
};

struct ClusterSpec {
  static absl::StatusOr<ClusterSpec> From(proto::ServerDef definition);

  // `name` may be a device's, and may leave out the replica. INVALID_ARGUMENT if there is none.
  absl::StatusOr<const Task*> Find(absl::string_view name) const;
  const Task& self() const { return tasks[own]; }
  const proto::ConfigProto& config() const { return definition.default_session_config(); }
  const proto::CoordinationServiceConfig& coordination() const {
    return config().experimental().coordination_config();
  }
  // How long a task may be silent, and how long it may take to start.
  Millis silence_timeout() const {
    return TimeoutOrDefault(coordination().heartbeat_timeout_in_ms());
  }
  Millis start_timeout() const {
    return TimeoutOrDefault(coordination().cluster_register_timeout_in_ms());
  }

  proto::ServerDef definition;
  std::vector<Task> tasks;  // by job, then by index
  size_t own = 0;
  // Where members meet, and who keeps the keys. Both default to the first task.
  std::string collective_leader;
  std::string coordination_leader;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_CLUSTER_SPEC_H_
