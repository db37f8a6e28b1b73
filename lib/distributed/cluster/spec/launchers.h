// ServerDefs from what the programs that start tasks tell them.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_LAUNCHERS_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_LAUNCHERS_H_

#include "lib/distributed/cluster/spec/cluster_spec.h"

namespace keen::cluster {

// From the JSON of TF_CONFIG.
absl::StatusOr<ClusterSpec> SpecFromJson(absl::string_view text);

// From TF_CONFIG, mpirun or Slurm, in that order. NOT_FOUND without any.
absl::StatusOr<ClusterSpec> SpecFromEnvironment();

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_SPEC_LAUNCHERS_H_
