#include "lib/distributed/collectives/collective_ops.h"

#include <algorithm>
#include <array>
#include <limits>

#include "lib/distributed/collectives/local_transport.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/context/context.h"
#include "lib/runtime/context/remote.h"
#include "lib/runtime/eager/transfer.h"
#include "lib/runtime/trace/trace.h"
#include "lib/support/mutex.h"

namespace keen {
namespace {

// About 30 years. Much more would overflow the clock.
constexpr float kLongestTimeoutSeconds = 1e9;

constexpr std::array kKeyNames = {"group_size", "group_key", "instance_key"};
using Keys = std::array<int64_t, kKeyNames.size()>;

constexpr DTypeSet kReducedTypes = kFloatTypes | kIndexTypes;
constexpr DTypeSet kGatheredTypes = kReducedTypes - DType::kBF16;

class Collectives : public ContextState {
 public:
  void OnClose() override { Abort(absl::CancelledError("the context was deleted")); }

  std::shared_ptr<Transport> transport() {
    const std::scoped_lock lock(mutex_);
    return transport_;
  }

  void Replace(std::shared_ptr<Transport> transport) {
    const std::scoped_lock lock(mutex_);
    transport_->Abort(absl::AbortedError("the context has changed its cluster"));
    transport_.swap(transport);
    if (!abort_error_.ok()) transport_->Abort(abort_error_);
  }

  void Abort(const absl::Status& error) {
    const std::scoped_lock lock(mutex_);
    abort_error_.Update(error);
    transport_->Abort(error);
  }

 private:
  Mutex mutex_;
  absl::Status abort_error_;
  std::shared_ptr<Transport> transport_ = MakeLocalTransport();
};

// A device's place in a group. Its collectives are matched by their order, so all have one key.
struct Communicator : HostObject {
  Keys keys{};
  int64_t rank = 0;
  float timeout_seconds = 0;
};

// ---- The three ways to name a group ----

using MemberSource = absl::StatusOr<Member> (*)(const HostCall&);

absl::StatusOr<Member> MemberOf(const HostCall& call, const Keys& keys,
                                float default_timeout_seconds = 0) {
  Member member{call, keys[0], keys[1], keys[2]};
  if (member.group_size < 1)
    return InvalidArgument("group_size is ", member.group_size, "; expected at least 1");
  const auto own = call.signature.attr<float>("timeout_seconds");
  if (const float seconds = own > 0 ? own : default_timeout_seconds; seconds > 0)
    member.timeout.emplace(std::min(seconds, kLongestTimeoutSeconds));
  return member;
}

absl::StatusOr<Member> ByAttrs(const HostCall& call) {
  Keys keys{};
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = call.signature.attr<int64_t>(kKeyNames[i]);
  return MemberOf(call, keys);
}

absl::StatusOr<Member> ByInputs(const HostCall& call) {
  const int first = call.signature.op->inputs[0].name == kKeyNames[0] ? 0 : 1;
  Keys keys{};
  for (int i = 0; i < keys.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(keys[i], call.IntegerInput(first + i));
  }
  return MemberOf(call, keys);
}

absl::StatusOr<Member> ByCommunicator(const HostCall& call) {
  const auto* communicator =
      dynamic_cast<const Communicator*>(call.inputs[1]->cell->buffer->object().get());
  if (communicator == nullptr) return InvalidArgument("input 1 is not a communicator");
  if (call.inputs[2]->type.element_count() != 0)
    return absl::UnimplementedError("group_assignment has elements; expected none");
  KEEN_ASSIGN_OR_RETURN(Member member,
                        MemberOf(call, communicator->keys, communicator->timeout_seconds));
  member.rank = communicator->rank;
  return member;
}

absl::Status MakeCommunicator(HostCall& call) {
  const auto communicator = std::make_shared<Communicator>();
  KEEN_ASSIGN_OR_RETURN(const int64_t group_key, call.IntegerInput(0));
  KEEN_ASSIGN_OR_RETURN(communicator->rank, call.IntegerInput(1));
  KEEN_ASSIGN_OR_RETURN(const int64_t size, call.IntegerInput(2));
  if (communicator->rank < 0 || communicator->rank >= size) {
    return InvalidArgument("rank is ", communicator->rank, " and group_size is ", size,
                           "; expected 0 <= rank < group_size");
  }
  communicator->keys = {size, group_key, std::numeric_limits<int64_t>::min()};
  communicator->timeout_seconds = call.signature.attr<float>("timeout_seconds");
  call.Return({{DType::kResource, {}}, Buffer::Hold(communicator)});
  return absl::OkStatus();
}

// Each row of the assignment is a group of device indices.
absl::Status AssignGroup(HostCall& call) {
  KEEN_ASSIGN_OR_RETURN(const HostTensor groups, call.inputs[0]->Evaluate());
  KEEN_ASSIGN_OR_RETURN(const int64_t index, call.IntegerInput(1));
  KEEN_ASSIGN_OR_RETURN(const int64_t base_key, call.IntegerInput(2));
  if (groups.type.rank() != 2)
    return InvalidArgument("group_assignment is ", ToString(groups.type), "; expected a matrix");
  const absl::Span<const int32_t> indices(groups.data<int32_t>(), groups.type.element_count());
  const auto* found = std::ranges::find(indices, index);
  if (found == indices.end())
    return InvalidArgument("device_index ", index, " is not in group_assignment");
  const int64_t size = groups.type.shape[1];
  for (const int64_t value : {size, base_key + (found - indices.begin()) / size}) {
    KEEN_ASSIGN_OR_RETURN(HostTensor result,
                          HostTensor::FromValues<int64_t>({DType::kI32, {}}, {value}));
    call.Return(std::move(result));
  }
  return absl::OkStatus();
}

// ---- What the members do ----

using Collective = absl::StatusOr<Tensor> (*)(Transport&, const Member&);

Reduction ReductionOf(const Signature& signature) {
  using enum Reduction::Merge;
  const bool has_final_op = signature.op->FindAttr("final_op") != kNoAttr;
  const auto& name = signature.attr<std::string>(has_final_op ? "merge_op" : "reduction");
  return {name == "Add"   ? kAdd
          : name == "Mul" ? kMul
          : name == "Max" ? kMax
                          : kMin,
          has_final_op && signature.attr<std::string>("final_op") == "Div"};
}

const Tensor& InputOf(const Member& member) { return *member.call.inputs[0]; }

absl::StatusOr<Tensor> AllReduce(Transport& transport, const Member& member) {
  return transport.AllReduce(member, InputOf(member), ReductionOf(member.call.signature));
}

absl::StatusOr<Tensor> ReduceScatter(Transport& transport, const Member& member) {
  return transport.ReduceScatter(member, InputOf(member), ReductionOf(member.call.signature));
}

absl::StatusOr<Tensor> AllGather(Transport& transport, const Member& member) {
  return transport.AllGather(member, InputOf(member));
}

absl::StatusOr<Tensor> AllToAll(Transport& transport, const Member& member) {
  return transport.AllToAll(member, InputOf(member));
}

absl::StatusOr<Tensor> Send(Transport& transport, const Member& member) {
  return transport.Broadcast(member, InputOf(member).type, &InputOf(member));
}

absl::StatusOr<Dims> ShapeToReceive(const HostCall& call) {
  if (call.inputs.empty()) {
    const auto& shape = call.signature.attr<PartialShape>("shape");
    if (!shape.has_rank) return InvalidArgument("shape has no rank");
    return shape.sizes;
  }
  KEEN_ASSIGN_OR_RETURN(const HostTensor sizes, call.inputs.back()->Evaluate());
  if (sizes.type.rank() != 1 || sizes.type.shape[0] > kMaxRank) {
    return InvalidArgument("shape is ", ToString(sizes.type), "; expected a vector of at most ",
                           kMaxRank, " sizes");
  }
  Dims shape;
  for (int64_t i = 0; i < sizes.type.shape[0]; ++i) shape.push_back(sizes.At<int64_t>(i));
  return shape;
}

absl::StatusOr<Tensor> Receive(Transport& transport, const Member& member) {
  TensorType type{member.call.signature.output_dtypes[0]};
  KEEN_ASSIGN_OR_RETURN(type.shape, ShapeToReceive(member.call));
  KEEN_RETURN_IF_ERROR(CheckType(type));
  return transport.Broadcast(member, type, nullptr);
}

absl::Status Run(HostCall& call, MemberSource source, Collective collective) {
  KEEN_ASSIGN_OR_RETURN(const Member member, source(call));
  // Each member computes its own value, so that they do it at the same time.
  if (!call.inputs.empty()) {
    const Cell& cell = *call.inputs[0]->cell;
    if (Trace* trace = cell.pending_in()) KEEN_RETURN_IF_ERROR(trace->FlushFor(cell));
  }
  const std::shared_ptr<Transport> transport = call.context().state<Collectives>().transport();
  KEEN_RETURN_IF_ERROR(call.Return(collective(*transport, member)));
  return MoveTo(call.site, call.device, Transfer::kResident, call.outputs.back());
}

// ---- Signatures ----
// Hints, subdivisions and ordering attributes steer TensorFlow's rings and graphs, and mean nothing
// here.

AttrDef MergeAttr(const char* name) {
  return {.name = name, .kind = AttrKind::kString, .allowed_strings = {"Min", "Max", "Mul", "Add"}};
}

OpDefBuilder& AddReduction(OpDefBuilder& op) {
  return op.Attr(MergeAttr("merge_op"))
      .Attr({.name = "final_op", .kind = AttrKind::kString, .allowed_strings = {"Id", "Div"}});
}

OpDefBuilder& AddHintAndTimeout(OpDefBuilder& op) {
  return op.Attr("communication_hint", std::string("auto")).Attr("timeout_seconds", 0.0F);
}

OpDefBuilder& AddOrderingTokens(OpDefBuilder& op) {
  return op.Attr({.name = "Nordering_token", .default_value = int64_t{0}, .minimum = 0})
      .Input("ordering_token: Nordering_token * resource");
}

void ResultShape(ShapeContext& op, Collective collective) {
  if (collective == Receive) {
    op.Return(op.has_attr("shape") ? op.attr<PartialShape>("shape") : op.inputs().back().AsShape());
  } else {
    const bool changes_rows = collective == AllGather || collective == ReduceScatter;
    op.Return(changes_rows ? WithSize(op.shape(0), 0, {}) : op.shape(0));
  }
}

OpDefBuilder Define(OpRegistry& registry, absl::string_view name, DTypeSet dtypes,
                    MemberSource source, Collective collective) {
  OpDefBuilder op = registry.Define(name);
  op.Type("T", dtypes).Output("data: T").Stateful().MayBlock();
  if (collective != Receive) op.Input("input: T");
  op.Shapes([collective](ShapeContext& node) { ResultShape(node, collective); });
  for (const char* key : kKeyNames) {
    if (source == ByAttrs) op.Attr({.name = key});
    if (source == ByInputs) op.Input(absl::StrCat(key, ": i32"));
  }
  if (source == ByCommunicator) op.Input("communicator: resource").Input("group_assignment: i32");
  op.RunOnHost([=](HostCall& call) { return Run(call, source, collective); });
  return op;
}

void DefineOpsByAttrs(OpRegistry& registry) {
  OpDefBuilder reduce = Define(registry, "CollectiveReduce", kReducedTypes, ByAttrs, AllReduce);
  AddReduction(reduce).Attr({.name = "subdiv_offsets", .is_list = true}).Attr("wait_for", Dims());
  AddHintAndTimeout(reduce);

  const DTypeSet sent = kGatheredTypes | DType::kBool;
  for (OpDefBuilder op : {Define(registry, "CollectiveGather", kGatheredTypes, ByAttrs, AllGather),
                          Define(registry, "CollectiveBcastSend", sent, ByAttrs, Send),
                          Define(registry, "CollectiveBcastRecv", sent, ByAttrs, Receive)}) {
    AddHintAndTimeout(op.Attr({.name = "shape", .kind = AttrKind::kShape}));
  }
}

void DefineOpsByInputs(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes, Collective collective) {
    return Define(registry, name, dtypes, ByInputs, collective);
  };
  for (OpDefBuilder op : {define("CollectiveReduceV2", kReducedTypes, AllReduce),
                          define("CollectiveReduceScatterV2", kReducedTypes, ReduceScatter)}) {
    AddOrderingTokens(AddHintAndTimeout(AddReduction(op)).Attr("is_stateless", false))
        .Attr("max_subdivs_per_device", int64_t{-1});
  }
  for (OpDefBuilder op : {define("CollectiveGatherV2", kGatheredTypes, AllGather),
                          define("CollectiveAllToAllV2", kReducedTypes, AllToAll)}) {
    AddOrderingTokens(AddHintAndTimeout(op).Attr("is_stateless", false));
  }
  OpDefBuilder send = define("CollectiveBcastSendV2", kGatheredTypes | DType::kBool, Send);
  AddHintAndTimeout(send);
  OpDefBuilder receive = define("CollectiveBcastRecvV2", kGatheredTypes | DType::kBool, Receive);
  AddHintAndTimeout(receive.Type("Tshape", kIndexTypes, DType::kI32).Input("shape: Tshape"));

  registry.Define("CollectiveAssignGroupV2")
      .Input("group_assignment: i32")
      .Input("device_index: i32")
      .Input("base_key: i32")
      .Output("group_size: i32 []")
      .Output("group_key: i32 []")
      .Stateful()
      .WithoutEffects()
      .RunOnHost(AssignGroup);
}

void DefineOpsByCommunicator(OpRegistry& registry) {
  OpDefBuilder communicator = registry.Define("CollectiveInitializeCommunicator");
  AddHintAndTimeout(communicator)
      .Input("group_key: i32")
      .Input("rank: i32")
      .Input("group_size: i32")
      .Output("communicator: resource []")
      .Stateful()
      .RunOnHost(MakeCommunicator);
  Define(registry, "CollectiveReduceV3", kReducedTypes, ByCommunicator, AllReduce)
      .Attr(MergeAttr("reduction"))
      .Attr("timeout_seconds", 0.0F);
  Define(registry, "CollectiveAllToAllV3", kReducedTypes, ByCommunicator, AllToAll)
      .Attr("timeout_seconds", 0.0F);
}

}  // namespace

void SetTransport(Context& context, std::shared_ptr<Transport> transport) {
  context.state<Collectives>().Replace(transport ? std::move(transport) : MakeLocalTransport());
}

void AbortCollectives(Context& context, const absl::Status& error) {
  context.state<Collectives>().Abort(error);
  if (const auto tasks = context.remote_tasks()) tasks->AbortCollectives(error);
}

void DefineCollectiveOps(OpRegistry& registry) {
  DefineOpsByAttrs(registry);
  DefineOpsByInputs(registry);
  DefineOpsByCommunicator(registry);
}

}  // namespace keen
