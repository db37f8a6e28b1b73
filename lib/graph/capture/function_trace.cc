#include "lib/graph/capture/function_trace.h"

#include "lib/compiler/compiler.h"
#include "lib/graph/capture/to_program.h"
#include "lib/graph/to_function.h"
#include "lib/ops/named_attrs.h"

namespace keen {

absl::StatusOr<FunctionTrace> FunctionTrace::Start(const OpRegistry& ops, std::string name,
                                                   TracingEngine engine) {
  KEEN_ASSIGN_OR_RETURN(Ref<Context> context,
                        GraphTracer::NewContext(std::make_shared<graph::Graph>(ops), ""));
  return FunctionTrace(std::move(context), std::move(name), engine);
}

absl::StatusOr<Ref<Handle>> FunctionTrace::AddParameter(DType dtype, PartialShape shape) {
  GraphTracer& tracer = *GraphTracer::Of(*context_);
  const OpDef& op = *context_->ops().Find("Placeholder");
  const AttrValues attrs =
      PositionAttrs(op, {.attrs = {{"dtype", dtype}, {"shape", std::move(shape)}}});
  KEEN_RETURN_IF_ERROR(Bind(op, attrs, {}).status());
  KEEN_ASSIGN_OR_RETURN(const graph::Node* node,
                        tracer.graph().Add(op, attrs, {}, absl::StrCat("arg", parameters_.size())));
  return tracer.HandleOf(parameters_.emplace_back(node, 0));
}

absl::StatusOr<std::string> FunctionTrace::ToIr(absl::Span<const graph::Port> results) const {
  if (engine_ != TracingEngine::kMlir) {
    return Error(absl::StatusCode::kFailedPrecondition, name_,
                 ": was not traced with the \"mlir\" engine");
  }
  const auto program = ToProgram(GraphTracer::Of(*context_)->graph(), parameters_, results);
  KEEN_RETURN_IF_ERROR(WithContext(name_, program.status()));
  return PrintProgram(*program, name_);
}

absl::StatusOr<TracedFunction> FunctionTrace::Finish(HandleSpan results) const {
  GraphTracer& tracer = *GraphTracer::Of(*context_);
  const auto lock = tracer.graph().Lock();
  graph::FunctionSpec spec{.name = name_, .inputs = parameters_};
  for (const Ref<Handle>& result : results) {
    KEEN_ASSIGN_OR_RETURN(spec.outputs.emplace_back(), tracer.PortOf(*result));
  }
  if (tracer.last_stateful() != nullptr) spec.control_outputs = {tracer.last_stateful()};
  KEEN_ASSIGN_OR_RETURN(proto::FunctionDef def, ToFunction(tracer.graph(), spec));
  return TracedFunction{std::move(def), ToIr(spec.outputs)};
}

}  // namespace keen
