#include "lib/graph/functions/control_flow_captures.h"

#include "absl/strings/match.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/functions/function.h"
#include "lib/ops/named_attrs.h"
#include "llvm/Support/xxhash.h"

namespace keen {
namespace {

// A function that an attribute names, and where its captures are among those of all.
struct Callee {
  FunctionRef* name;
  bool is_loop_body;  // It hands the captures on to the next turn.
  OpRef op;
  size_t begin = 0;
  size_t end = 0;
};

void AddResult(DType dtype, std::string source, proto::FunctionDef& def) {
  proto::OpDef::ArgDef& result = *def.mutable_signature()->add_output_arg();
  result.set_name(absl::StrCat("result", def.signature().output_arg_size() - 1));
  result.set_type(static_cast<int>(dtype));
  (*def.mutable_ret())[result.name()] = std::move(source);
}

absl::StatusOr<proto::FunctionDef> MakeAdapter(const CallSite& site, const Callee& callee,
                                               std::vector<DType> arguments, HandleSpan captures) {
  proto::FunctionDef def;
  proto::OpDef& signature = *def.mutable_signature();
  proto::NodeDef& node = *def.add_node_def();
  const auto add_parameter = [&](DType dtype) {
    proto::OpDef::ArgDef& parameter = *signature.add_input_arg();
    parameter.set_name(absl::StrCat("arg", signature.input_arg_size() - 1));
    parameter.set_type(static_cast<int>(dtype));
    return parameter.name();
  };
  for (const DType dtype : arguments) node.add_input(add_parameter(dtype));
  std::vector<std::string> capture_names;
  for (const Ref<Handle>& capture : captures)
    capture_names.push_back(add_parameter(capture->dtype()));
  for (size_t i = callee.begin; i < callee.end; ++i) {
    node.add_input(capture_names[i]);
    arguments.push_back(captures[i]->dtype());
  }
  KEEN_ASSIGN_OR_RETURN(const Signature bound,
                        Bind(*callee.op, PositionAttrs(*callee.op, **callee.name), arguments));

  const OpDef& call = *site.context->ops().Find("StatefulPartitionedCall");
  const NamedAttrs attrs{
      .attrs = {{"f", *callee.name}, {"Tin", arguments}, {"Tout", bound.output_dtypes}}};
  node.set_name("call");
  node.set_op(call.name);
  KEEN_ASSIGN_OR_RETURN(*node.mutable_attr(), ToProto(call, PositionAttrs(call, attrs)));
  signature.set_is_stateful(true);
  signature.add_control_output(node.name());
  (*def.mutable_control_ret())[node.name()] = node.name();

  for (size_t i = 0; i < bound.output_dtypes.size(); ++i)
    AddResult(bound.output_dtypes[i], absl::StrCat("call:output:", i), def);
  for (size_t i = 0; callee.is_loop_body && i < captures.size(); ++i)
    AddResult(captures[i]->dtype(), capture_names[i], def);
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, Serialize(def));
  signature.set_name(absl::StrCat(callee.op->name, "_", absl::Hex(llvm::xxh3_64bits(bytes))));
  return def;
}

// Appends the captures of the functions that `attrs` name.
absl::StatusOr<std::vector<Callee>> FindCallees(const CallSite& site, const OpDef& op,
                                                AttrValues& attrs, Handles& captures) {
  std::vector<Callee> callees;
  for (size_t attr = 0; attr < attrs.size(); ++attr) {
    if (auto* one = std::get_if<FunctionRef>(&attrs[attr]))
      callees.push_back({one, op.attrs[attr].name == "body"});
    if (auto* list = std::get_if<std::vector<FunctionRef>>(&attrs[attr])) {
      for (FunctionRef& branch : *list) callees.push_back({&branch, false});
    }
  }
  for (Callee& callee : callees) {
    const std::string& name = (*callee.name)->name;
    KEEN_ASSIGN_OR_RETURN(callee.op, FindOp(site, name));
    callee.begin = captures.size();
    if (const auto closure = std::dynamic_pointer_cast<const Closure>(FindFunction(site, name)))
      KEEN_RETURN_IF_ERROR(closure->AppendCaptures(captures));
    callee.end = captures.size();
  }
  return callees;
}

// Gives the op's attributes for inputs that are followed by `captures`, which this fills.
absl::StatusOr<AttrValues> AdaptAttrs(const CallSite& site, const OpDef& op, AttrValues attrs,
                                      Handles& captures) {
  KEEN_ASSIGN_OR_RETURN(const std::vector<Callee> callees, FindCallees(site, op, attrs, captures));
  auto& dtypes = std::get<std::vector<DType>>(attrs[op.inputs.back().type_list_attr]);
  std::vector<DType> arguments = dtypes;
  if (op.name == "For") arguments.insert(arguments.begin(), DType::kI32);
  for (const Callee& callee : callees) {
    KEEN_ASSIGN_OR_RETURN(const proto::FunctionDef adapter,
                          MakeAdapter(site, callee, arguments, captures));
    KEEN_RETURN_IF_ERROR(AddFunction(*site.context, adapter));
    *callee.name = std::make_shared<const NamedAttrs>(NamedAttrs{adapter.signature().name(), {}});
  }
  for (const Ref<Handle>& capture : captures) dtypes.push_back(capture->dtype());
  if (op.name.ends_with("While")) {
    auto& shapes = std::get<std::vector<PartialShape>>(attrs[op.FindAttr("output_shapes")]);
    if (!shapes.empty()) shapes.resize(shapes.size() + captures.size());
  }
  return attrs;
}

absl::Status CallAdapted(const CallSite& site, const OpCall& call, Handles& outputs) {
  KEEN_ASSIGN_OR_RETURN(const Signature signature, BindCall(call));
  Handles captures;
  const absl::StatusOr<AttrValues> attrs = AdaptAttrs(site, *call.op, signature.attrs, captures);
  KEEN_RETURN_IF_ERROR(WithContext(call.op->name, attrs.status()));
  Handles inputs(call.inputs.begin(), call.inputs.end());
  inputs.insert(inputs.end(), captures.begin(), captures.end());
  KEEN_RETURN_IF_ERROR(Call(site, {call.op, *attrs, inputs}, outputs));
  outputs.resize(signature.output_dtypes.size());
  return absl::OkStatus();
}

}  // namespace

std::optional<absl::Status> PassCapturesAsInputs(const CallSite& site, const OpCall& call,
                                                 Handles& outputs) {
  for (const absl::string_view kind : {"If", "Case", "While", "For", "PartitionedCall"}) {
    if (absl::EndsWith(call.op->name, kind)) return CallAdapted(site, call, outputs);
  }
  return std::nullopt;
}

}  // namespace keen
