// How the members of a collective reach each other.
#ifndef KEEN_LIB_DISTRIBUTED_COLLECTIVES_TRANSPORT_H_
#define KEEN_LIB_DISTRIBUTED_COLLECTIVES_TRANSPORT_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "lib/runtime/device/accelerator.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {

// One device's part in one collective. Members find each other by the two keys. Their order is
// that of their ranks, or else of their devices' names, and never that of their arrival.
struct Member {
  const HostCall& call;  // for its device, its cancellation, and the ops that a transport runs
  int64_t group_size;
  int64_t group_key;
  int64_t instance_key;
  std::optional<std::chrono::duration<double>> timeout;
  std::optional<int64_t> rank;  // below the group's size
};

struct Reduction {
  using Merge = GroupOp::Merge;

  Merge merge = Merge::kAdd;
  bool divides = false;  // by the size of the group, at the end
};

// A collective blocks until the whole group has made the same call, on values of one type. A
// timeout, a cancellation or a disagreement fails the members that are waiting in that call, and
// nothing else. Values are finished, and may be a client's memory, so a transport neither keeps
// nor returns them. Any thread may use a transport.
class Transport {
 public:
  virtual ~Transport() = default;

  // Merges the members' values in order.
  virtual absl::StatusOr<Tensor> AllReduce(const Member& member, const Tensor& value,
                                           Reduction reduction) = 0;
  // Cuts what AllReduce would give along axis 0, and gives each member its equal part.
  virtual absl::StatusOr<Tensor> ReduceScatter(const Member& member, const Tensor& value,
                                               Reduction reduction) = 0;
  // Joins the members' values along axis 0.
  virtual absl::StatusOr<Tensor> AllGather(const Member& member, const Tensor& value) = 0;
  // Cuts each value into equal parts along axis 0. Member i gets part i of each, joined.
  virtual absl::StatusOr<Tensor> AllToAll(const Member& member, const Tensor& value) = 0;
  // All get the value of the one member that gives one. For the others `value` is null.
  virtual absl::StatusOr<Tensor> Broadcast(const Member& member, const TensorType& type,
                                           const Tensor* value) = 0;

  // Fails the members that wait, and all that come later. The first error stays.
  virtual void Abort(const absl::Status& error) = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_DISTRIBUTED_COLLECTIVES_TRANSPORT_H_
