#include "lib/collectives/local_transport.h"

#include "lib/collectives/rendezvous.h"

namespace keen {
namespace {

absl::string_view OpThatMerges(absl::string_view merge_op) {
  if (merge_op == "Max") return "Maximum";
  return merge_op == "Min" ? "Minimum" : merge_op;
}

// The ops fuse, so this is one pass over the values.
absl::StatusOr<Tensor> Reduce(const HostCall& call, const std::vector<Tensor>& values,
                              const Reduction& reduction) {
  Tensor total = values[0];
  for (size_t i = 1; i < values.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(total,
                          call.Apply(OpThatMerges(reduction.merge_op), {&total, &values[i]}));
  }
  if (reduction.final_op == "Div") {
    KEEN_ASSIGN_OR_RETURN(HostTensor size, HostTensor::FromValues<int64_t>({total.type.dtype, {}},
                                                                           {std::ssize(values)}));
    const Tensor divisor = Tensor::FromHost(std::move(size), call.device);
    KEEN_ASSIGN_OR_RETURN(total, call.Apply("Div", {&total, &divisor}));
  }
  // Left pending, it would have the other members flush this one's trace at some random point.
  KEEN_RETURN_IF_ERROR(total.Evaluate().status());
  return total;
}

class LocalTransport : public Transport {
 public:
  absl::StatusOr<Tensor> AllReduce(const Member& member, const Tensor& value,
                                   const Reduction& reduction) override {
    return rendezvous_->Meet(
        member, absl::StrCat("a reduction by ", reduction.merge_op, " and ", reduction.final_op),
        value, [&](const std::vector<Tensor>& values) -> absl::StatusOr<std::vector<Tensor>> {
          KEEN_ASSIGN_OR_RETURN(const Tensor total, Reduce(member.call, values, reduction));
          return std::vector(values.size(), total);
        });
  }

  void Abort(const absl::Status& error) override { rendezvous_->Abort(error); }

 private:
  const std::shared_ptr<Rendezvous> rendezvous_ = std::make_shared<Rendezvous>();
};

}  // namespace

std::unique_ptr<Transport> MakeLocalTransport() { return std::make_unique<LocalTransport>(); }

}  // namespace keen
