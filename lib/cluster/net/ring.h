// One member's connections to the others of its group, on which the data of collectives moves.
#ifndef KEEN_LIB_CLUSTER_NET_RING_H_
#define KEEN_LIB_CLUSTER_NET_RING_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "lib/cluster/net/peer.h"

namespace keen::cluster {

class Ring {
 public:
  // Blocks until all members have done the same. They find each other through `leader`.
  static absl::StatusOr<std::shared_ptr<Ring>> Join(Peer& leader, const std::string& host,
                                                    uint64_t id, int rank, int size);

  Ring(const KEEN_ClusterPlugin& plugin, KEEN_Ring* ring, uint64_t id, int rank, int size)
      : id(id), rank(rank), size(size), plugin_(plugin), ring_(ring) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() { plugin_.close_ring(ring_); }

  absl::Status Run(const KEEN_RingOp& op);

  const uint64_t id;
  const int rank;
  const int size;

 private:
  const KEEN_ClusterPlugin& plugin_;
  KEEN_Ring* const ring_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_CLUSTER_NET_RING_H_
