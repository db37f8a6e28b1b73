#include "lib/graph/functions/function.h"

#include "absl/hash/hash.h"
#include "lib/formats/serialization/op_def_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/functions/call_log.h"
#include "lib/graph/functions/control_flow_captures.h"
#include "lib/graph/functions/instantiate.h"
#include "lib/ops/named_attrs.h"
#include "lib/runtime/context/context.h"

namespace keen {
namespace {

constexpr size_t kMaxBodies = 64;

std::atomic<uint64_t> function_count = 0;

bool IsNeverInlined(const proto::FunctionDef& definition) {
  const auto found = definition.attr().find("_noinline");
  return found != definition.attr().end() && found->second.b();
}

}  // namespace

std::shared_ptr<const DefinedFunction> DefinedFunction::Of(const CallSite& site, const OpDef& op) {
  auto function = std::dynamic_pointer_cast<const DefinedFunction>(site.functions->Find(op.name));
  return function && &function->op == &op ? function : nullptr;
}

DefinedFunction::DefinedFunction(bool is_never_inlined)
    : id(++function_count),
      is_never_inlined(is_never_inlined),
      loops(kMaxBodies),
      bodies_(kMaxBodies) {}

// Not inlined, so that its locals are off the stack while calls nest.
[[gnu::noinline]] absl::StatusOr<std::shared_ptr<const Body>> DefinedFunction::FindBody(
    const CallSite& site, const Signature& signature) const {
  std::string key;
  if (!op.attrs.empty()) {
    KEEN_ASSIGN_OR_RETURN(const proto::NameAttrList attrs, ToProto(NameAttrs(op, signature.attrs)));
    KEEN_ASSIGN_OR_RETURN(key, Serialize(attrs));
  }
  if (std::shared_ptr<const Body> body = bodies_.Find(key)) {
    if (body->list().IsCurrent(*site.functions)) return body;
    bodies_.Clear();
  }
  // Parsing the key also bounds the nesting of function attributes.
  KEEN_ASSIGN_OR_RETURN(const auto attrs, Parse<proto::NameAttrList>(key));
  KEEN_ASSIGN_OR_RETURN(auto message, Parse<proto::FunctionDef>(definition));
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Body> body,
                        Instantiate(site, std::move(message), signature, attrs.attr()));
  bodies_.Insert(key, body, /*weight=*/1);
  return body;
}

absl::Status DefinedFunction::Run(CompositeCall& call) const {
  KEEN_ASSIGN_OR_RETURN(const std::shared_ptr<const Body> body,
                        FindBody(call.site, call.signature));
  CallLog::Note(*call.site.context, *this, *body);
  CallSite site = call.site;
  site.node = IdentityInside(site.node, op.name, is_never_inlined);
  return body->Run(site, Handles(call.inputs.begin(), call.inputs.end()), call.outputs);
}

std::optional<absl::Status> DefinedFunction::CallControlFlow(const CallSite& site,
                                                             const OpCall& call,
                                                             Handles& outputs) const {
  return PassCapturesAsInputs(site, call, outputs);
}

absl::StatusOr<std::shared_ptr<const Function>> MakeFunction(const proto::FunctionDef& definition,
                                                             std::vector<Capture> captures) {
  auto function = std::make_shared<DefinedFunction>(IsNeverInlined(definition));
  KEEN_ASSIGN_OR_RETURN(function->op, FromProto(definition.signature()));
  KEEN_ASSIGN_OR_RETURN(function->definition, Serialize(definition));
  function->captures = std::move(captures);
  function->op.may_block = true;
  function->op.composite_function = [self = function.get()](CompositeCall& call) {
    return self->Run(call);
  };
  return function;
}

bool IsSameFunction(const Function& a, const Function& b) {
  return &a == &b || (a.definition == b.definition && CapturesOf(a) == CapturesOf(b));
}

absl::Status AddFunction(Context& context, std::shared_ptr<const Function> function) {
  const std::string& name = function->op.name;
  if (FindBuiltinOp(context.ops(), name) != nullptr)
    return InvalidArgument("cannot add a function called \"", name, "\": that is an op's name");
  if (const auto known = context.functions().Snapshot()->Find(name);
      known && known->definition == function->definition && !IsSameFunction(*known, *function)) {
    return InvalidArgument("a function called \"", name,
                           "\" is registered already, and has captured other values");
  }
  return context.functions().Add(std::move(function));
}

absl::Status AddFunction(Context& context, const proto::FunctionDef& definition) {
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Function> function, MakeFunction(definition));
  return AddFunction(context, std::move(function));
}

}  // namespace keen
