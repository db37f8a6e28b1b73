#include "lib/graph/capture/graph_tracer.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/functions/hidden_state.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/eager/closure.h"

namespace keen {
namespace {

// A node's name cannot start with the underscore that marks Keen's own ops, nor have every
// character that the name of a function can.
std::string NodeNameFor(const OpDef& op) {
  const absl::string_view name = absl::StripPrefix(op.name, "_");
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  const bool fits = !name.empty() && name[0] != '_' && std::ranges::all_of(name, is_plain);
  return fits ? std::string(name) : "call";
}

}  // namespace

absl::StatusOr<const Tensor*> TracedValue::Await() const {
  const auto lock = graph_->Lock();
  return InvalidArgument("\"", port_.node->name(), ":", port_.index,
                         "\" is a traced tensor, which has no value; return it from the function, "
                         "and use the result of a call");
}

absl::StatusOr<PartialShape> TracedValue::Shape() const {
  const auto lock = graph_->Lock();
  return InfoOf(port_).shape;
}

absl::StatusOr<Ref<Context>> GraphTracer::NewContext(std::shared_ptr<graph::Graph> graph,
                                                     std::string prefix) {
  const OpRegistry& ops = graph->ops();
  return Context::Create(ops, {},
                         std::make_unique<GraphTracer>(std::move(graph), std::move(prefix)));
}

Ref<Handle> GraphTracer::HandleOf(graph::Port port) const {
  const auto lock = graph_->Lock();
  const DeviceSpec device = DeviceSpec::Parse(port.node->def.device()).value_or(DeviceSpec());
  return MakeRef<Handle>(InfoOf(port).dtype, Device::Named(device),
                         std::make_unique<TracedValue>(graph_, port));
}

absl::StatusOr<graph::Port> GraphTracer::PortOf(const Handle& value) {
  if (const auto* traced = value.As<TracedValue>()) {
    if (traced->port().node->graph == graph_.get()) return traced->port();
    return InvalidArgument(
        "a tensor was traced in another function, which is not around this one; "
        "return it from there, or pass it as a parameter");
  }
  if (value.dtype() == DType::kResource || value.dtype() == DType::kVariant)
    return InvalidArgument("a ", Name(value.dtype()),
                           " cannot be a constant; pass it as a parameter");
  KEEN_ASSIGN_OR_RETURN(const HostTensor tensor, value.Evaluate());
  KEEN_ASSIGN_OR_RETURN(HostTensor copy, tensor.Clone());
  const OpDef& op = *graph_->ops().Find("Const");
  const AttrValues attrs =
      PositionAttrs(op, {.attrs = {{"dtype", value.dtype()}, {"value", std::move(copy)}}});
  KEEN_ASSIGN_OR_RETURN(const graph::Node* node, graph_->Add(op, attrs, {}, prefix_ + op.name));
  return graph::Port{node, 0};
}

void GraphTracer::NameNext(std::string name) {
  const auto lock = graph_->Lock();
  next_name_ = std::move(name);
}

absl::Status GraphTracer::ShareFunctions(Context& context, std::vector<std::string> names) {
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    if (context.FindBuiltinOp(name) != nullptr) continue;
    const auto function = FindFunction({&context}, name);
    const auto known = callees_.find(name);
    if (!function || (known != callees_.end() && known->second == function)) continue;
    KEEN_ASSIGN_OR_RETURN(const auto def, Parse<proto::FunctionDef>(function->definition));
    KEEN_RETURN_IF_ERROR(graph_->functions().Add(def));
    callees_[name] = function;
    std::ranges::move(CalledNames(def), std::back_inserter(names));
  }
  return absl::OkStatus();
}

absl::Status GraphTracer::AddNode(const CallSite& site, const OpCall& call, absl::string_view name,
                                  Handles& outputs) {
  KEEN_RETURN_IF_ERROR(BindCall(call).status());
  std::vector<std::string> called = {call.op->name};
  for (const AttrValue& value : call.attrs) {
    for (const FunctionRef& function : FunctionsIn(value)) called.push_back(function->name);
  }
  KEEN_RETURN_IF_ERROR(ShareFunctions(*site.context, std::move(called)));
  std::vector<graph::Port> inputs;
  bool touches_state = call.op->is_stateful;
  for (const Ref<Handle>& input : call.inputs) {
    const absl::StatusOr<graph::Port> port = PortOf(*input);
    KEEN_RETURN_IF_ERROR(WithContext(call.op->name, port.status()));
    inputs.push_back(*port);
    touches_state = touches_state || input->dtype() == DType::kResource;
  }
  KEEN_ASSIGN_OR_RETURN(const graph::Node* node,
                        graph_->Add(*call.op, call.attrs, inputs, absl::StrCat(prefix_, name)));
  if (site.request != nullptr) {
    KEEN_RETURN_IF_ERROR(graph_->EditDef(
        node, [&](proto::NodeDef& def) { def.set_device(site.request->ToString()); }));
  }
  if (touches_state) {
    if (last_stateful_ != nullptr)
      KEEN_RETURN_IF_ERROR(graph_->AddControlInput(node, last_stateful_));
    last_stateful_ = node;
  }
  for (int i = 0; i < node->outputs.size(); ++i) outputs.push_back(HandleOf({node, i}));
  return absl::OkStatus();
}

absl::Status GraphTracer::Record(const CallSite& site, const OpCall& call, Handles& outputs) {
  const auto lock = graph_->Lock();
  std::string name = std::exchange(next_name_, "");
  if (name.empty()) name = NodeNameFor(*call.op);
  const int node_count = graph_->node_count();
  const absl::Status status = CatchExceptions([&] { return AddNode(site, call, name, outputs); });
  if (!status.ok()) graph_->Truncate(node_count);
  return status;
}

}  // namespace keen
