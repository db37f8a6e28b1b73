#include "lib/graph/capture/function_trace.h"

#include "lib/compiler/compiler.h"
#include "lib/graph/capture/to_program.h"
#include "lib/graph/functions/function.h"
#include "lib/graph/functions/hidden_state.h"
#include "lib/host_ops/variables/access.h"
#include "lib/ops/named_attrs.h"

namespace keen {
namespace {

using graph::Port;

bool MakesVariable(const OpCall& call) {
  if (call.op->name != "VarHandleOp") return false;
  const auto* name = std::get_if<std::string>(&call.attrs[call.op->FindAttr("shared_name")]);
  return name != nullptr && *name == kAnonymous;
}

bool IsSmall(const PartialShape& shape) {
  return TensorType{DType::kBool, shape.sizes}.element_count() <= kMaxConstantElements;
}

}  // namespace

absl::StatusOr<Ref<Context>> FunctionTrace::Start(const OpRegistry& ops, Ref<Context> enclosing,
                                                  std::string name, TracingEngine engine) {
  KEEN_ASSIGN_OR_RETURN(
      Ref<Context> context,
      Context::Create(ops, {}, std::make_unique<FunctionTrace>(ops, std::move(name), engine)));
  Of(*context)->context_ = context.get();
  context->state<EnclosingContext>().context = std::move(enclosing);
  return context;
}

absl::StatusOr<Port> FunctionTrace::AddPlaceholder(DType dtype, PartialShape shape,
                                                   absl::string_view name) {
  const OpDef& op = *graph().ops().Find("Placeholder");
  const AttrValues attrs =
      PositionAttrs(op, {.attrs = {{"dtype", dtype}, {"shape", std::move(shape)}}});
  KEEN_RETURN_IF_ERROR(Bind(op, attrs, {}).status());
  KEEN_ASSIGN_OR_RETURN(const graph::Node* node, graph().Add(op, attrs, {}, name));
  return Port{node, 0};
}

absl::StatusOr<Ref<Handle>> FunctionTrace::AddParameter(DType dtype, PartialShape shape) {
  const auto lock = graph().Lock();
  KEEN_ASSIGN_OR_RETURN(const Port port, AddPlaceholder(dtype, std::move(shape),
                                                        absl::StrCat("arg", parameters_.size())));
  return HandleOf(parameters_.emplace_back(port));
}

absl::StatusOr<Port> FunctionTrace::AddCapture(Capture capture, const ValueInfo& info) {
  const void* const identity = capture.identity();
  if (const auto known = capture_indices_.find(identity); known != capture_indices_.end())
    return capture_ports_[known->second];
  if (const Tensor* tensor = capture.value->direct();
      tensor != nullptr && tensor->client_can_write()) {
    KEEN_ASSIGN_OR_RETURN(Tensor copy, tensor->Snapshot());
    snapshotted_.push_back(std::exchange(capture.value, MakeRef<Handle>(std::move(copy))));
  }
  KEEN_ASSIGN_OR_RETURN(const Port port, AddPlaceholder(info.dtype, info.shape,
                                                        absl::StrCat("capture", captures_.size())));
  KEEN_RETURN_IF_ERROR(graph().DeclareContents(port, info.contents));
  capture_indices_[identity] = captures_.size();
  captures_.push_back(std::move(capture));
  return capture_ports_.emplace_back(port);
}

bool FunctionTrace::IsInside(const graph::Graph& other) const {
  for (Context* in = EnclosingContext::Of(*context_); in != nullptr;
       in = EnclosingContext::Of(*in)) {
    if (const GraphTracer* tracer = GraphTracer::Of(*in); tracer && &tracer->graph() == &other)
      return true;
  }
  return false;
}

absl::StatusOr<Handles> FunctionTrace::CaptureAll(HandleSpan values) {
  Handles inside(values.begin(), values.end());
  for (Ref<Handle>& value : inside) {
    ValueInfo info{value->dtype()};
    Capture capture = Capture::Of(value);
    if (const auto* traced = value->As<TracedValue>()) {
      const graph::Graph& source = *traced->port().node->graph;
      if (!IsInside(source)) continue;
      const auto lock = source.Lock();
      info = InfoOf(traced->port());
    } else {
      KEEN_ASSIGN_OR_RETURN(info.shape, value->Shape());
      if (!IsObjectType(info.dtype) && IsSmall(info.shape)) continue;
      if (capture.held) info.contents = {{capture.held->dtype, {true, capture.held->shape}}};
    }
    KEEN_ASSIGN_OR_RETURN(const Port port, AddCapture(std::move(capture), info));
    value = HandleOf(port);
  }
  return inside;
}

// A variable is read each time that it is used, and often only for its shape.
absl::Status FunctionTrace::RecordRead(const CallSite& site, const OpCall& call, Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const Signature signature, BindCall(call));
  KEEN_ASSIGN_OR_RETURN(const Port variable, PortOf(*call.inputs[0]));
  if (const auto earlier = reads_.find(variable);
      earlier != reads_.end() && InfoOf(earlier->second).dtype == signature.output_dtypes[0]) {
    outputs.push_back(HandleOf(earlier->second));
    return absl::OkStatus();
  }
  KEEN_RETURN_IF_ERROR(GraphTracer::Record(site, call, outputs));
  reads_[variable] = {last_stateful(), 0};
  return absl::OkStatus();
}

absl::Status FunctionTrace::Record(const CallSite& site, const OpCall& call, Handles& outputs) {
  if (MakesVariable(call)) {
    return Error(absl::StatusCode::kFailedPrecondition, name_,
                 ": a variable cannot be made while a function is traced, because each call would "
                 "make a new one; make it before, and the function will capture it");
  }
  const auto lock = graph().Lock();
  const absl::StatusOr<Handles> inputs = CaptureAll(call.inputs);
  KEEN_RETURN_IF_ERROR(WithContext(call.op->name, inputs.status()));
  const OpCall inside{call.op, call.attrs, *inputs, call.max_outputs};
  const bool has_captured = !std::ranges::equal(*inputs, call.inputs);
  if (call.op->name == "ReadVariableOp" && has_captured && site.request == nullptr)
    return RecordRead(site, inside, outputs);
  const graph::Node* const last = last_stateful();
  KEEN_RETURN_IF_ERROR(GraphTracer::Record(site, inside, outputs));
  if (last_stateful() != last) reads_.clear();
  return absl::OkStatus();
}

absl::StatusOr<Functions> FunctionTrace::FindCallees(const proto::FunctionDef& def) {
  // An attribute may name a function that was added after its node.
  KEEN_RETURN_IF_ERROR(ShareFunctions(*context_, CalledNames(def)));
  const auto is_own = [&](const Capture& capture) {
    const auto* traced = capture.value->As<TracedValue>();
    return traced != nullptr && traced->port().node->graph == &graph();
  };
  Functions found;
  for (const auto& [name, callee] : callees()) {
    found.push_back(callee);
    if (std::ranges::none_of(CapturesOf(*callee), is_own)) continue;
    // Its callers pass those values, which mean nothing outside this trace.
    KEEN_ASSIGN_OR_RETURN(found.back(), MakeFunction(graph().functions().Find(name)->def));
  }
  return found;
}

absl::StatusOr<std::string> FunctionTrace::ToIr(const graph::FunctionSpec& spec) const {
  if (engine_ != TracingEngine::kMlir) {
    return Error(absl::StatusCode::kFailedPrecondition, name_,
                 ": was not traced with the \"mlir\" engine");
  }
  const auto program = ToProgram(graph(), spec.inputs, spec.outputs);
  KEEN_RETURN_IF_ERROR(WithContext(name_, program.status()));
  return PrintProgram(*program, name_);
}

absl::StatusOr<TracedFunction> FunctionTrace::Finish(HandleSpan results) {
  const auto lock = graph().Lock();
  TracedFunction function;
  graph::FunctionSpec spec{.name = name_, .inputs = parameters_};
  for (const Port parameter : parameters_) function.parameters.push_back(InfoOf(parameter));
  KEEN_ASSIGN_OR_RETURN(const Handles inside, CaptureAll(results));
  for (const Ref<Handle>& result : inside) {
    KEEN_ASSIGN_OR_RETURN(spec.outputs.emplace_back(), PortOf(*result));
    function.results.push_back(InfoOf(spec.outputs.back()));
  }
  spec.inputs.insert(spec.inputs.end(), capture_ports_.begin(), capture_ports_.end());
  if (last_stateful() != nullptr) spec.control_outputs = {last_stateful()};
  KEEN_ASSIGN_OR_RETURN(function.def, ToFunction(graph(), spec));
  KEEN_ASSIGN_OR_RETURN(function.callees, FindCallees(function.def));
  function.ir = ToIr(spec);
  function.captures = captures_;
  return function;
}

}  // namespace keen
