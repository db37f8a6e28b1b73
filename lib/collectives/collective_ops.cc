#include "lib/collectives/collective_ops.h"

#include <algorithm>
#include <array>

#include "lib/collectives/local_transport.h"
#include "lib/runtime/context.h"
#include "lib/runtime/trace.h"

namespace keen {
namespace {

// About 30 years. Much more would overflow the clock.
constexpr float kLongestTimeoutSeconds = 1e9;

constexpr std::array kKeyNames = {"group_size", "group_key", "instance_key"};
using Keys = std::array<int64_t, kKeyNames.size()>;

struct Collectives : ContextState {
  void OnClose() override { transport->Abort(absl::CancelledError("the context was deleted")); }

  const std::unique_ptr<Transport> transport = MakeLocalTransport();
};

absl::StatusOr<Member> MemberOf(const HostCall& call, const Keys& keys) {
  Member member{call, keys[0], keys[1], keys[2]};
  if (member.group_size < 1)
    return InvalidArgument("group_size is ", member.group_size, "; expected at least 1");
  if (const auto seconds = call.signature.attr<float>("timeout_seconds"); seconds > 0)
    member.timeout.emplace(std::min(seconds, kLongestTimeoutSeconds));
  return member;
}

// Each member computes its own value, so that they do it at the same time.
absl::StatusOr<Tensor> Finish(const Tensor& value) {
  if (Trace* trace = value.cell->pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(*value.cell));
  return value.Snapshot();
}

absl::Status AllReduce(HostCall& call, const Keys& keys) {
  KEEN_ASSIGN_OR_RETURN(const Member member, MemberOf(call, keys));
  KEEN_ASSIGN_OR_RETURN(const Tensor value, Finish(*call.inputs[0]));
  const Reduction reduction{call.signature.attr<std::string>("merge_op"),
                            call.signature.attr<std::string>("final_op")};
  return call.Return(TransportOf(call.context()).AllReduce(member, value, reduction));
}

absl::Status ReduceByAttrs(HostCall& call) {
  Keys keys{};
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = call.signature.attr<int64_t>(kKeyNames[i]);
  return AllReduce(call, keys);
}

absl::Status ReduceByInputs(HostCall& call) {
  Keys keys{};
  for (int i = 0; i < keys.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(keys[i], call.IntegerInput(1 + i));
  }
  return AllReduce(call, keys);
}

}  // namespace

Transport& TransportOf(Context& context) { return *context.state<Collectives>().transport; }

// Hints, subdivisions and ordering attributes steer TensorFlow's rings and graphs, and mean nothing
// here.
void DefineCollectiveOps(OpRegistry& registry) {
  const auto reduce = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kFloatTypes | kIndexTypes)
        .Attr({.name = "merge_op",
               .kind = AttrKind::kString,
               .allowed_strings = {"Min", "Max", "Mul", "Add"}})
        .Attr({.name = "final_op", .kind = AttrKind::kString, .allowed_strings = {"Id", "Div"}})
        .Attr("communication_hint", std::string("auto"))
        .Attr("timeout_seconds", 0.0F)
        .Input("input: T")
        .Output("data: T")
        .Stateful()
        .MayBlock();
  };
  OpDefBuilder by_attrs = reduce("CollectiveReduce");
  for (const char* name : kKeyNames) by_attrs.Attr({.name = name});
  by_attrs.Attr({.name = "subdiv_offsets", .is_list = true})
      .Attr("wait_for", Dims())
      .RunOnHost(ReduceByAttrs);

  OpDefBuilder by_inputs = reduce("CollectiveReduceV2");
  for (const char* name : kKeyNames) by_inputs.Input(absl::StrCat(name, ": i32"));
  by_inputs.Attr("is_stateless", false)
      .Attr({.name = "Nordering_token", .default_value = int64_t{0}, .minimum = 0})
      .Attr("max_subdivs_per_device", int64_t{-1})
      .Input("ordering_token: Nordering_token * resource")
      .RunOnHost(ReduceByInputs);
}

}  // namespace keen
