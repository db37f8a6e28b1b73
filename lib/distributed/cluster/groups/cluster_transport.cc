#include "lib/distributed/cluster/groups/cluster_transport.h"

#include <map>

#include "absl/cleanup/cleanup.h"
#include "lib/distributed/cluster/net/wire_tensor.h"
#include "lib/distributed/collectives/arrival.h"
#include "lib/distributed/collectives/local_transport.h"
#include "lib/distributed/collectives/shared_work.h"
#include "lib/runtime/context/context.h"

namespace keen::cluster {
namespace {

// The name that other tasks know the device by. That of a variable may be older than the cluster.
std::string NameInCluster(const Member& member) {
  DeviceSpec spec = member.call.context().placement().devices().front()->spec;
  spec.type = member.call.device.spec.type;
  spec.index = member.call.device.spec.index;
  return spec.ToString();
}

proto::Arrival ArrivalOf(const Member& member, std::string purpose, const TensorType& type,
                         bool sends) {
  proto::Arrival arrival;
  arrival.set_group(absl::StrCat(member.group_key));
  arrival.set_instance(absl::StrCat(member.instance_key));
  arrival.set_size(member.group_size);
  arrival.set_device(NameInCluster(member));
  arrival.set_twin(TwinOf(member));
  arrival.set_rank(member.rank.value_or(-1));
  arrival.set_purpose(std::move(purpose));
  WriteType(type, *arrival.mutable_type());
  arrival.set_sends(sends);
  if (member.timeout) arrival.set_timeout_seconds(member.timeout->count());
  return arrival;
}

class ClusterTransport : public Transport {
 public:
  explicit ClusterTransport(std::shared_ptr<Groups> groups) : groups_(std::move(groups)) {}

  absl::StatusOr<Tensor> AllReduce(const Member& member, const Tensor& value,
                                   Reduction reduction) override {
    const TensorType& type = value.type;
    const auto combine = [&](const void* a, const void* b, void* result, size_t count) {
      // In place is quicker from the first operand, and every merge commutes.
      if (b == result) std::swap(a, b);
      Reduce(type.dtype, {reduction.merge},
             {static_cast<const char*>(a), static_cast<const char*>(b)}, 0,
             count * ByteWidth(type.dtype), static_cast<char*>(result));
    };
    return Run(
        member, Collective::kAllReduce, Describe("a reduction", reduction), type, &value,
        [&] { return local_->AllReduce(member, value, reduction); },
        [&](const Attendance& attendance) -> absl::StatusOr<HostTensor> {
          KEEN_ASSIGN_OR_RETURN(HostTensor total, groups_->Run(attendance, type, combine));
          if (reduction.divides)
            Divide(type.dtype, member.group_size, type.byte_size(), total.data());
          return total;
        });
  }

  absl::StatusOr<Tensor> ReduceScatter(const Member& member, const Tensor& value,
                                       Reduction reduction) override {
    return Run(
        member, Collective::kAllToAll, Describe("a reduce-scatter", reduction), value.type, &value,
        [&] { return local_->ReduceScatter(member, value, reduction); },
        [&](const Attendance& attendance) -> absl::StatusOr<HostTensor> {
          KEEN_ASSIGN_OR_RETURN(const TensorType type, PartOf(value.type, member.group_size));
          KEEN_ASSIGN_OR_RETURN(const HostTensor parts, groups_->Run(attendance, value.type));
          KEEN_ASSIGN_OR_RETURN(HostTensor total, HostTensor::Allocate(type));
          std::vector<const char*> values(member.group_size);
          for (size_t i = 0; i < values.size(); ++i)
            values[i] = parts.data() + i * type.byte_size();
          Reduce(type.dtype, reduction, values, 0, type.byte_size(), total.data());
          return total;
        });
  }

  absl::StatusOr<Tensor> AllGather(const Member& member, const Tensor& value) override {
    return Run(
        member, Collective::kAllGather, "a gather", value.type, &value,
        [&] { return local_->AllGather(member, value); },
        [&](const Attendance& attendance) -> absl::StatusOr<HostTensor> {
          KEEN_ASSIGN_OR_RETURN(const TensorType whole, JoinOf(value.type, member.group_size));
          return groups_->Run(attendance, whole);
        });
  }

  absl::StatusOr<Tensor> AllToAll(const Member& member, const Tensor& value) override {
    return Run(
        member, Collective::kAllToAll, "an all-to-all", value.type, &value,
        [&] { return local_->AllToAll(member, value); },
        [&](const Attendance& attendance) -> absl::StatusOr<HostTensor> {
          KEEN_RETURN_IF_ERROR(PartOf(value.type, member.group_size).status());
          return groups_->Run(attendance, value.type);
        });
  }

  absl::StatusOr<Tensor> Broadcast(const Member& member, const TensorType& type,
                                   const Tensor* value) override {
    return Run(
        member, Collective::kBroadcast, kBroadcast, type, value,
        [&] { return local_->Broadcast(member, type, value); },
        [&](const Attendance& attendance) { return groups_->Run(attendance, type); });
  }

  void Abort(const absl::Status& error) override {
    groups_->Abort(error);
    local_->Abort(error);
  }

 private:
  // Where a group's members meet. While one is at the leader all go there, even if the group is
  // known to be in one context: that one may be waiting for them, in another of its collectives.
  struct Route {
    bool is_in_one_context = false;
    int members_at_leader = 0;
  };

  // Nothing if the group meets within the context. `value` may be null.
  absl::StatusOr<std::optional<Attendance>> MeetAtLeader(const Member& member,
                                                         Collective::Kind kind, std::string purpose,
                                                         const TensorType& type,
                                                         const Tensor* value) {
    if (member.group_size == 1) return std::nullopt;
    std::unique_lock lock(mutex_);
    Route& route = routes_[member.group_key];
    if (route.is_in_one_context && route.members_at_leader == 0) return std::nullopt;
    ++route.members_at_leader;
    lock.unlock();
    bool is_in_one_context = false;
    const absl::Cleanup leave = [&] {
      const std::scoped_lock own_lock(mutex_);
      route.is_in_one_context = route.is_in_one_context || is_in_one_context;
      if (--route.members_at_leader == 0 && !route.is_in_one_context)
        routes_.erase(member.group_key);
    };

    // Before the meeting, since no member may fail alone after it.
    std::optional<HostTensor> input;
    if (value != nullptr) {
      KEEN_ASSIGN_OR_RETURN(input, value->Evaluate());
    }
    KEEN_ASSIGN_OR_RETURN(
        Attendance attendance,
        groups_->Meet(kind, ArrivalOf(member, std::move(purpose), type, value != nullptr),
                      std::move(input), member.call.site.cancellation));
    is_in_one_context = attendance.is_in_one_context();
    if (is_in_one_context) return std::nullopt;
    return attendance;
  }

  absl::StatusOr<Tensor> Run(
      const Member& member, Collective::Kind kind, std::string purpose, const TensorType& type,
      const Tensor* value, absl::FunctionRef<absl::StatusOr<Tensor>()> within_context,
      absl::FunctionRef<absl::StatusOr<HostTensor>(const Attendance&)> between_tasks) {
    KEEN_ASSIGN_OR_RETURN(std::optional<Attendance> attendance,
                          MeetAtLeader(member, kind, std::move(purpose), type, value));
    if (!attendance) return within_context();
    KEEN_ASSIGN_OR_RETURN(HostTensor result, between_tasks(*attendance));
    return Tensor::FromHost(std::move(result), Device::Host());
  }

  const std::shared_ptr<Groups> groups_;
  const std::unique_ptr<Transport> local_ = MakeLocalTransport();
  std::mutex mutex_;
  std::map<int64_t, Route> routes_;  // by group key
};

}  // namespace

std::shared_ptr<Transport> MakeClusterTransport(std::shared_ptr<Groups> groups) {
  return std::make_shared<ClusterTransport>(std::move(groups));
}

}  // namespace keen::cluster
