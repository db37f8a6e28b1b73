#include "lib/distributed/collectives/local_transport.h"

#include <algorithm>
#include <cstring>

#include "lib/distributed/collectives/rendezvous.h"
#include "lib/runtime/device/residence.h"

namespace keen {
namespace {

using Arrivals = absl::Span<const Arrival>;
using Kind = GroupOp::Kind;
using Values = std::vector<const char*>;

absl::StatusOr<Values> ReadOnHost(Arrivals arrivals, SharedWork& work) {
  Values values;
  for (const Arrival& arrival : arrivals) {
    if (arrival.value == nullptr) continue;
    KEEN_ASSIGN_OR_RETURN(work.sources.emplace_back(), arrival.value->Evaluate());
    values.push_back(work.sources.back().data());
  }
  return values;
}

bool IsOnItsAccelerator(const Arrival& arrival) {
  return arrival.device->accelerator != nullptr &&
         (arrival.value == nullptr || arrival.value->location() == arrival.device->accelerator);
}

// Leaves the work without results if the values have to go through the host.
absl::Status TryOnAccelerators(const GroupOp& op, const TensorType& result, Arrivals arrivals,
                               SharedWork& work) {
  if (!std::ranges::all_of(arrivals, IsOnItsAccelerator)) return absl::OkStatus();
  std::vector<const Buffer*> values;
  for (const Arrival& arrival : arrivals) values.push_back(arrival.value->cell->buffer.get());
  KEEN_ASSIGN_OR_RETURN(std::vector<Ref<Buffer>> buffers, RunInGroup(op, values));
  for (Ref<Buffer>& buffer : buffers) work.results.push_back({result, std::move(buffer)});
  return absl::OkStatus();
}

absl::Status PlanReduction(Kind kind, const TensorType& result, Reduction reduction,
                           Arrivals arrivals, SharedWork& work) {
  KEEN_RETURN_IF_ERROR(
      TryOnAccelerators({kind, result.dtype, reduction.merge}, result, arrivals, work));
  if (!work.results.empty()) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(Values values, ReadOnHost(arrivals, work));
  work.fill = [dtype = result.dtype, stride = result.byte_size(), reduction,
               values = std::move(values)](size_t index, size_t /*piece*/, size_t offset,
                                           size_t size, char* target) {
    Reduce(dtype, reduction, values, index * stride + offset, size, target);
  };
  return work.Allocate(result, kind == Kind::kAllReduce ? 1 : arrivals.size());
}

// Result i joins part i of each value.
absl::Status PlanCopies(const TensorType& result, size_t count, Arrivals arrivals,
                        SharedWork& work) {
  KEEN_RETURN_IF_ERROR(work.Allocate(result, count));
  KEEN_ASSIGN_OR_RETURN(Values values, ReadOnHost(arrivals, work));
  work.pieces = values.size();
  const size_t stride = result.byte_size() / values.size();
  work.fill = [stride, values = std::move(values)](size_t index, size_t piece, size_t offset,
                                                   size_t size, char* target) {
    std::memcpy(target, values[piece] + index * stride + offset, size);
  };
  return absl::OkStatus();
}

absl::Status PlanJoins(Kind kind, const TensorType& result, Arrivals arrivals, SharedWork& work) {
  KEEN_RETURN_IF_ERROR(TryOnAccelerators({kind, result.dtype}, result, arrivals, work));
  if (!work.results.empty()) return absl::OkStatus();
  return PlanCopies(result, kind == Kind::kAllGather ? 1 : arrivals.size(), arrivals, work);
}

absl::Status PlanBroadcast(const TensorType& type, Arrivals arrivals, SharedWork& work) {
  if (!std::ranges::all_of(arrivals, IsOnItsAccelerator))
    return PlanCopies(type, 1, arrivals, work);
  const Tensor& sent = *std::ranges::find_if(arrivals, &Arrival::value)->value;
  for (const Arrival& arrival : arrivals) {
    KEEN_ASSIGN_OR_RETURN(Ref<Buffer> copy,
                          CopyTo(arrival.device->accelerator, *sent.cell->buffer));
    work.results.push_back({type, std::move(copy)});
  }
  return absl::OkStatus();
}

// Accelerators leave the division to an op, which fuses with what follows. NCCL's own average
// would round differently.
absl::StatusOr<Tensor> FinishReduction(const Member& member, Reduction reduction,
                                       absl::StatusOr<Tensor> merged) {
  if (!merged.ok() || !reduction.divides || merged->location() == nullptr) return merged;
  KEEN_ASSIGN_OR_RETURN(HostTensor size, HostTensor::FromValues<int64_t>({merged->type.dtype, {}},
                                                                         {member.group_size}));
  const Tensor divisor = Tensor::FromHost(std::move(size), member.call.device);
  return member.call.Apply("Div", {&*merged, &divisor});
}

std::vector<const Device*> SendersOf(Arrivals arrivals) {
  std::vector<const Device*> senders;
  for (const Arrival& arrival : arrivals) {
    if (arrival.value != nullptr) senders.push_back(arrival.device);
  }
  return senders;
}

// Shapes are checked once all have come, so that a member with a wrong one fails the others too.
class LocalTransport : public Transport {
 public:
  absl::StatusOr<Tensor> AllReduce(const Member& member, const Tensor& value,
                                   Reduction reduction) override {
    const auto plan = [&](Arrivals arrivals, SharedWork& work) {
      return PlanReduction(Kind::kAllReduce, value.type, reduction, arrivals, work);
    };
    return FinishReduction(
        member, reduction,
        Meet(member, Describe("a reduction", reduction), value.type, &value, plan));
  }

  absl::StatusOr<Tensor> ReduceScatter(const Member& member, const Tensor& value,
                                       Reduction reduction) override {
    const auto plan = [&](Arrivals arrivals, SharedWork& work) -> absl::Status {
      KEEN_ASSIGN_OR_RETURN(const TensorType part, PartOf(value.type, member.group_size));
      return PlanReduction(Kind::kReduceScatter, part, reduction, arrivals, work);
    };
    return FinishReduction(
        member, reduction,
        Meet(member, Describe("a reduce-scatter", reduction), value.type, &value, plan));
  }

  absl::StatusOr<Tensor> AllGather(const Member& member, const Tensor& value) override {
    return Meet(member, "a gather", value.type, &value,
                [&](Arrivals arrivals, SharedWork& work) -> absl::Status {
                  KEEN_ASSIGN_OR_RETURN(const TensorType whole,
                                        JoinOf(value.type, member.group_size));
                  return PlanJoins(Kind::kAllGather, whole, arrivals, work);
                });
  }

  absl::StatusOr<Tensor> AllToAll(const Member& member, const Tensor& value) override {
    return Meet(member, "an all-to-all", value.type, &value,
                [&](Arrivals arrivals, SharedWork& work) -> absl::Status {
                  KEEN_RETURN_IF_ERROR(PartOf(value.type, member.group_size).status());
                  return PlanJoins(Kind::kAllToAll, value.type, arrivals, work);
                });
  }

  absl::StatusOr<Tensor> Broadcast(const Member& member, const TensorType& type,
                                   const Tensor* value) override {
    return Meet(member, kBroadcast, type, value,
                [&](Arrivals arrivals, SharedWork& work) -> absl::Status {
                  KEEN_RETURN_IF_ERROR(CheckOneSender(SendersOf(arrivals)));
                  return PlanBroadcast(type, arrivals, work);
                });
  }

  void Abort(const absl::Status& error) override { rendezvous_->Abort(error); }

 private:
  absl::StatusOr<Tensor> Meet(const Member& member, std::string purpose, const TensorType& type,
                              const Tensor* value, Rendezvous::Planner plan) {
    // Each member reads its own value, unless its accelerator may not need the host for it.
    Tensor read;
    if (const Accelerator* own = member.call.device.accelerator;
        value != nullptr && (own == nullptr || value->location() != own)) {
      KEEN_ASSIGN_OR_RETURN(HostTensor host, value->Evaluate());
      read = Tensor::FromHost(std::move(host), member.call.device);
      value = &read;
    }
    return rendezvous_->Meet(member, std::move(purpose), type, value, plan);
  }

  const std::shared_ptr<Rendezvous> rendezvous_ = std::make_shared<Rendezvous>();
};

}  // namespace

std::unique_ptr<Transport> MakeLocalTransport() { return std::make_unique<LocalTransport>(); }

}  // namespace keen
