// Handles of values that a lane's worker holds.
#ifndef KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_LANE_VALUE_H_
#define KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_LANE_VALUE_H_

#include <memory>
#include <mutex>
#include <optional>

#include "lib/distributed/cluster/client/lane.h"

namespace keen::cluster {

// What the handles of one value share. The worker's copy goes with it. Any thread may use it.
class LaneValue {
 public:
  static Ref<Handle> NewHandle(DType dtype, std::shared_ptr<LaneValue> value);
  // Null unless the handle's device is remote.
  static absl::StatusOr<LaneValue*> Of(const Handle& handle);
  // A copy of a local or remote value.
  static absl::StatusOr<std::shared_ptr<LaneValue>> CopyTo(const std::shared_ptr<Lane>& lane,
                                                           const Handle& handle);

  LaneValue(std::shared_ptr<Lane> lane, Slot slot) : lane_(std::move(lane)), slot_(slot) {}
  LaneValue(const LaneValue&) = delete;
  LaneValue& operator=(const LaneValue&) = delete;
  ~LaneValue() { lane_->Release(slot_.id); }

  // Its id there, or that of a mirror which is made now and kept.
  absl::StatusOr<uint64_t> IdOn(const std::shared_ptr<Lane>& lane);

 private:
  class View;

  absl::StatusOr<HostTensor> Fetch();
  absl::StatusOr<Dims> Shape();
  absl::StatusOr<const Tensor*> LocalMirror();
  absl::StatusOr<std::shared_ptr<LaneValue>> CopyTo(const std::shared_ptr<Lane>& lane);

  const std::shared_ptr<Lane> lane_;
  const Slot slot_;

  std::mutex mutex_;  // never held while asking
  std::optional<Dims> shape_;
  std::unique_ptr<Tensor> local_mirror_;
  std::vector<std::shared_ptr<LaneValue>> mirrors_;
};

}  // namespace keen::cluster

#endif  // KEEN_LIB_DISTRIBUTED_CLUSTER_CLIENT_LANE_VALUE_H_
