#include "lib/distributed/cluster/client/lane_value.h"

#include <algorithm>

namespace keen::cluster {

class LaneValue::View : public RemoteValue {
 public:
  View(DType dtype, std::shared_ptr<LaneValue> value) : value(std::move(value)), dtype_(dtype) {}

  absl::StatusOr<const Tensor*> Await() const override {
    KEEN_RETURN_IF_ERROR(CheckCanTravel(dtype_));
    return value->LocalMirror();
  }
  absl::StatusOr<PartialShape> Shape() const override {
    KEEN_ASSIGN_OR_RETURN(Dims sizes, value->Shape());
    return PartialShape{true, std::move(sizes)};
  }
  absl::Status status() const override { return value->Shape().status(); }
  absl::StatusOr<Tensor> Fetch() const override {
    KEEN_ASSIGN_OR_RETURN(HostTensor contents, value->Fetch());
    return Tensor::FromHost(std::move(contents), Device::Host());
  }
  Ref<Handle> NewHandle() const override { return LaneValue::NewHandle(dtype_, value); }

  const std::shared_ptr<LaneValue> value;

 private:
  const DType dtype_;
};

Ref<Handle> LaneValue::NewHandle(DType dtype, std::shared_ptr<LaneValue> value) {
  const Device& device = value->lane_->device();
  return MakeRef<Handle>(dtype, device, std::make_unique<View>(dtype, std::move(value)));
}

absl::StatusOr<LaneValue*> LaneValue::Of(const Handle& handle) {
  KEEN_ASSIGN_OR_RETURN(const RemoteValue* remote, RemoteValueOf(handle));
  return remote != nullptr ? static_cast<const View*>(remote)->value.get() : nullptr;
}

absl::StatusOr<HostTensor> LaneValue::Fetch() {
  HostTensor contents;
  KEEN_RETURN_IF_ERROR(lane_->Ask(proto::Query::CONTENTS, slot_, 0, &contents).status());
  const std::scoped_lock lock(mutex_);
  shape_ = contents.type.shape;
  return contents;
}

absl::StatusOr<Dims> LaneValue::Shape() {
  if (const std::scoped_lock lock(mutex_); shape_) return *shape_;
  KEEN_ASSIGN_OR_RETURN(const proto::Reply reply, lane_->Ask(proto::Query::TYPE, slot_));
  KEEN_ASSIGN_OR_RETURN(const TensorType type, ReadType(reply.tensor()));
  const std::scoped_lock lock(mutex_);
  shape_ = type.shape;
  return type.shape;
}

absl::StatusOr<const Tensor*> LaneValue::LocalMirror() {
  if (const std::scoped_lock lock(mutex_); local_mirror_) return local_mirror_.get();
  KEEN_ASSIGN_OR_RETURN(HostTensor contents, Fetch());
  const std::scoped_lock lock(mutex_);
  if (!local_mirror_) {
    local_mirror_ = std::make_unique<Tensor>(Tensor::FromHost(std::move(contents), Device::Host()));
    local_mirror_->cell->is_constant = true;
  }
  return local_mirror_.get();
}

// Between tasks a value passes through the client, so that no client can make a worker fetch one.
absl::StatusOr<std::shared_ptr<LaneValue>> LaneValue::CopyTo(const std::shared_ptr<Lane>& lane) {
  if (&lane->session() == &lane_->session()) {
    auto alias = std::make_shared<LaneValue>(lane, Slot{lane->NewId()});
    KEEN_RETURN_IF_ERROR(lane_->Ask(proto::Query::ALIAS, slot_, alias->slot_.id).status());
    return alias;
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor contents, Fetch());
  KEEN_ASSIGN_OR_RETURN(const Slot slot, lane->Upload(contents));
  return std::make_shared<LaneValue>(lane, slot);
}

absl::StatusOr<std::shared_ptr<LaneValue>> LaneValue::CopyTo(const std::shared_ptr<Lane>& lane,
                                                             const Handle& handle) {
  KEEN_ASSIGN_OR_RETURN(LaneValue* const remote, Of(handle));
  if (remote != nullptr) return remote->CopyTo(lane);
  KEEN_ASSIGN_OR_RETURN(const HostTensor contents, handle.Evaluate());
  KEEN_ASSIGN_OR_RETURN(const Slot slot, lane->Upload(contents));
  return std::make_shared<LaneValue>(lane, slot);
}

absl::StatusOr<uint64_t> LaneValue::IdOn(const std::shared_ptr<Lane>& lane) {
  if (lane == lane_) return slot_.id;
  if (const std::scoped_lock lock(mutex_); !mirrors_.empty()) {
    const auto mirror = std::ranges::find(mirrors_, lane, &LaneValue::lane_);
    if (mirror != mirrors_.end()) return (*mirror)->slot_.id;
  }
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<LaneValue> mirror, CopyTo(lane));
  const std::scoped_lock lock(mutex_);
  return mirrors_.emplace_back(std::move(mirror))->slot_.id;
}

}  // namespace keen::cluster
