#include "lib/collectives/local_transport.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "lib/collectives/rendezvous.h"

namespace keen {
namespace {

using Values = std::vector<const char*>;

std::string Describe(absl::string_view what, Reduction reduction) {
  constexpr std::array kNames = {"Add", "Mul", "Max", "Min"};
  return absl::StrCat(what, " by ", kNames[static_cast<int>(reduction.merge)],
                      reduction.divides ? " and Div" : "");
}

// The type of one of `count` equal parts.
absl::StatusOr<TensorType> PartOf(TensorType type, int64_t count) {
  if (type.rank() == 0 || type.shape[0] % count != 0) {
    return InvalidArgument("input is ", ToString(type), "; expected a first axis that ", count,
                           " members divide");
  }
  type.shape[0] /= count;
  return type;
}

absl::Status PlanReduction(const TensorType& result, size_t count, Reduction reduction,
                           Values values, Exchange& exchange) {
  exchange.fill = [dtype = result.dtype, stride = result.byte_size(), reduction,
                   values = std::move(values)](size_t index, size_t /*piece*/, size_t offset,
                                               size_t size, char* target) {
    Reduce(dtype, reduction, values, index * stride + offset, size, target);
  };
  return exchange.Allocate(result, count);
}

// Result i joins part i of each value.
absl::Status PlanCopies(const TensorType& result, size_t count, Values values, Exchange& exchange) {
  KEEN_RETURN_IF_ERROR(exchange.Allocate(result, count));
  exchange.pieces = values.size();
  const size_t stride = result.byte_size() / values.size();
  exchange.fill = [stride, values = std::move(values)](size_t index, size_t piece, size_t offset,
                                                       size_t size, char* target) {
    std::memcpy(target, values[piece] + index * stride + offset, size);
  };
  return absl::OkStatus();
}

Values ValuesOf(absl::Span<const Arrival> arrivals) {
  Values values;
  for (const Arrival& arrival : arrivals) {
    if (arrival.value != nullptr) values.push_back(arrival.value->data());
  }
  return values;
}

absl::Status CheckOneSender(absl::Span<const Arrival> arrivals) {
  const Device* sender = nullptr;
  for (const Arrival& arrival : arrivals) {
    if (arrival.value == nullptr) continue;
    if (sender != nullptr) {
      return Error(absl::StatusCode::kInternal, "both ", sender->name, " and ",
                   arrival.device->name, " send; expected one sender");
    }
    sender = arrival.device;
  }
  return sender != nullptr ? absl::OkStatus() : absl::InternalError("no member sends");
}

// Shapes are checked once all have come, so that a member with a wrong one fails the others too.
class LocalTransport : public Transport {
 public:
  using Arrivals = absl::Span<const Arrival>;

  absl::StatusOr<Tensor> AllReduce(const Member& member, const Tensor& value,
                                   Reduction reduction) override {
    return Meet(member, Describe("a reduction", reduction), value.type, &value,
                [&](Arrivals arrivals, Exchange& exchange) {
                  return PlanReduction(value.type, 1, reduction, ValuesOf(arrivals), exchange);
                });
  }

  absl::StatusOr<Tensor> ReduceScatter(const Member& member, const Tensor& value,
                                       Reduction reduction) override {
    return Meet(
        member, Describe("a reduce-scatter", reduction), value.type, &value,
        [&](Arrivals arrivals, Exchange& exchange) -> absl::Status {
          KEEN_ASSIGN_OR_RETURN(const TensorType part, PartOf(value.type, member.group_size));
          return PlanReduction(part, arrivals.size(), reduction, ValuesOf(arrivals), exchange);
        });
  }

  absl::StatusOr<Tensor> AllGather(const Member& member, const Tensor& value) override {
    return Meet(member, "a gather", value.type, &value, [&](Arrivals arrivals, Exchange& exchange) {
      TensorType whole = value.type;
      if (whole.rank() == 0) return InvalidArgument("input is a scalar; expected an axis to join");
      if (__builtin_mul_overflow(value.type.shape[0], member.group_size, whole.shape.data()))
        return InvalidArgument(member.group_size, " times ", ToString(value.type), " is too large");
      return PlanCopies(whole, 1, ValuesOf(arrivals), exchange);
    });
  }

  absl::StatusOr<Tensor> AllToAll(const Member& member, const Tensor& value) override {
    return Meet(member, "an all-to-all", value.type, &value,
                [&](Arrivals arrivals, Exchange& exchange) -> absl::Status {
                  KEEN_RETURN_IF_ERROR(PartOf(value.type, member.group_size).status());
                  return PlanCopies(value.type, arrivals.size(), ValuesOf(arrivals), exchange);
                });
  }

  absl::StatusOr<Tensor> Broadcast(const Member& member, const TensorType& type,
                                   const Tensor* value) override {
    return Meet(member, "a broadcast", type, value,
                [&](Arrivals arrivals, Exchange& exchange) -> absl::Status {
                  KEEN_RETURN_IF_ERROR(CheckOneSender(arrivals));
                  return PlanCopies(type, 1, ValuesOf(arrivals), exchange);
                });
  }

  void Abort(const absl::Status& error) override { rendezvous_->Abort(error); }

 private:
  absl::StatusOr<Tensor> Meet(const Member& member, std::string purpose, const TensorType& type,
                              const Tensor* value, Rendezvous::Planner plan) {
    HostTensor host;
    if (value != nullptr) {
      KEEN_ASSIGN_OR_RETURN(host, value->Evaluate());
    }
    return rendezvous_->Meet(member, std::move(purpose), type, value != nullptr ? &host : nullptr,
                             plan);
  }

  const std::shared_ptr<Rendezvous> rendezvous_ = std::make_shared<Rendezvous>();
};

}  // namespace

std::unique_ptr<Transport> MakeLocalTransport() { return std::make_unique<LocalTransport>(); }

}  // namespace keen
