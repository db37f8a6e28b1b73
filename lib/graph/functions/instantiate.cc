#include "lib/graph/functions/instantiate.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/graph/functions/dataflow/structuring.h"
#include "lib/graph/functions/hidden_state.h"
#include "lib/runtime/context/context.h"

namespace keen {
namespace {

// A recursive function can double the size of a function attribute at each level.
constexpr size_t kMaxSubstitutedBytes = size_t{4} << 20;

using Value = BodyGraph::Value;
using Values = absl::InlinedVector<Value, 1>;

class Instantiation {
 public:
  Instantiation(const CallSite& site, const Signature& signature, const AttrMap& attrs)
      : site_(site), signature_(signature), attrs_(attrs) {}

  absl::StatusOr<BodyGraph> Read(proto::FunctionDef& definition) && {
    const OpDef& op = *signature_.op;
    for (size_t i = 0; i < op.inputs.size(); ++i) AddArgument(static_cast<int>(i));
    for (proto::NodeDef& node : *definition.mutable_node_def())
      KEEN_RETURN_IF_ERROR(AtNode(node.name(), AddNode(node)));
    for (int i = 0; i < definition.node_def_size(); ++i) {
      BodyGraph::Node& node = graph_.nodes[i];
      KEEN_RETURN_IF_ERROR(AtNode(node.name, Connect(definition.node_def(i), node)));
    }
    for (const ArgDef& output : op.outputs)
      KEEN_RETURN_IF_ERROR(WithContext("result " + output.name, AddResult(definition, output)));
    for (const auto& [name, node_name] : definition.control_ret()) {
      KEEN_ASSIGN_OR_RETURN(const int node, FindNode(node_name));
      graph_.nodes[node].is_target = true;
    }
    return std::move(graph_);
  }

 private:
  void AddArgument(int position) {
    const ArgDef& argument = signature_.op->inputs[position];
    const AttrValues& attrs = signature_.attrs;
    Values& values = arguments_[argument.name];
    const std::vector<int>& starts = signature_.input_starts;
    for (int i = starts[position]; i < starts[position + 1]; ++i) {
      DType dtype = argument.dtype;
      if (argument.type_attr != kNoAttr) dtype = std::get<DType>(attrs[argument.type_attr]);
      if (argument.type_list_attr != kNoAttr)
        dtype = std::get<std::vector<DType>>(attrs[argument.type_list_attr])[values.size()];
      graph_.argument_dtypes.push_back(dtype);
      values.push_back({BodyGraph::kArguments, i});
    }
  }

  absl::Status Substitute(AttrMap& attrs) {
    for (auto& [name, value] : attrs) KEEN_RETURN_IF_ERROR(Substitute(value));
    return absl::OkStatus();
  }

  absl::Status Substitute(proto::AttrValue& value) {
    if (value.has_func()) return Substitute(*value.mutable_func()->mutable_attr());
    if (value.has_list()) {
      for (proto::NameAttrList& function : *value.mutable_list()->mutable_func())
        KEEN_RETURN_IF_ERROR(Substitute(*function.mutable_attr()));
    }
    if (!value.has_placeholder()) return absl::OkStatus();
    const auto found = attrs_.find(value.placeholder());
    if (found == attrs_.end())
      return InvalidArgument("the function has no attribute \"", value.placeholder(), "\"");
    if (!found->second.has_tensor()) substituted_bytes_ += found->second.ByteSizeLong();
    if (substituted_bytes_ > kMaxSubstitutedBytes) {
      return Error(absl::StatusCode::kResourceExhausted, "placeholders stand for over ",
                   kMaxSubstitutedBytes, " bytes");
    }
    value = found->second;
    return absl::OkStatus();
  }

  absl::Status AddNode(proto::NodeDef& message) {
    if (arguments_.contains(message.name()) ||
        !nodes_.emplace(message.name(), graph_.nodes.size()).second) {
      return InvalidArgument("another node or an argument has that name");
    }
    BodyGraph::Node node{.name = message.name(), .device = message.device()};
    KEEN_ASSIGN_OR_RETURN(node.op, FindOp(site_, message.op()));
    KEEN_RETURN_IF_ERROR(Substitute(*message.mutable_attr()));
    KEEN_ASSIGN_OR_RETURN(node.attrs, FromProto(*node.op, message.attr()));
    KEEN_RETURN_IF_ERROR(CheckAttrsAreGiven(*node.op, node.attrs));
    graph_.nodes.push_back(std::move(node));
    return absl::OkStatus();
  }

  absl::StatusOr<int> FindNode(absl::string_view name) const {
    if (const auto found = nodes_.find(name); found != nodes_.end()) return found->second;
    return InvalidArgument("there is no node called \"", name, "\"");
  }

  // The flat positions of a node's output argument: the first, and how many.
  static absl::StatusOr<std::pair<int, int>> FindOutput(const BodyGraph::Node& node,
                                                        absl::string_view name) {
    int start = 0;
    for (const ArgDef& output : node.op->outputs) {
      KEEN_ASSIGN_OR_RETURN(const int length, ArgumentLength(*node.op, output, node.attrs));
      if (output.name == name) return std::pair(start, length);
      start += length;
      if (start > kMaxArgumentCount) break;
    }
    return InvalidArgument("node \"", node.name, "\" has no output called \"", name, "\"");
  }

  // Reads "argument" or "node:output", which may be lists, or either with ":index".
  absl::StatusOr<Values> FindValues(absl::string_view text) const {
    const std::vector<absl::string_view> parts = absl::StrSplit(text, absl::MaxSplits(':', 2));
    const auto argument = arguments_.find(parts[0]);
    const size_t name_parts = argument != arguments_.end() ? 1 : 2;
    Value first;
    int length = 0;
    if (argument != arguments_.end()) {
      length = static_cast<int>(argument->second.size());
      if (length != 0) first = argument->second[0];
    } else {
      if (parts.size() < 2) return InvalidArgument("there is no argument called \"", text, "\"");
      KEEN_ASSIGN_OR_RETURN(first.node, FindNode(parts[0]));
      KEEN_ASSIGN_OR_RETURN(std::tie(first.index, length),
                            FindOutput(graph_.nodes[first.node], parts[1]));
    }
    Values values;
    if (parts.size() == name_parts) {
      for (int i = 0; i < length; ++i) values.push_back({first.node, first.index + i});
      return values;
    }
    int index = 0;
    if (parts.size() != name_parts + 1 || !absl::SimpleAtoi(parts.back(), &index) || index < 0 ||
        index >= length) {
      return InvalidArgument("\"", text, "\" does not end in an index below ", length);
    }
    return Values{{first.node, first.index + index}};
  }

  absl::Status Connect(const proto::NodeDef& message, BodyGraph::Node& node) const {
    size_t expected = 0;
    for (const ArgDef& argument : node.op->inputs) {
      KEEN_ASSIGN_OR_RETURN(const int length, ArgumentLength(*node.op, argument, node.attrs));
      expected += length;
    }
    for (absl::string_view input : message.input()) {
      if (!absl::ConsumePrefix(&input, "^")) {
        KEEN_ASSIGN_OR_RETURN(const Values values, FindValues(input));
        node.inputs.insert(node.inputs.end(), values.begin(), values.end());
        if (node.inputs.size() > kMaxArgumentCount) break;
      } else if (!arguments_.contains(input)) {
        KEEN_ASSIGN_OR_RETURN(node.control_inputs.emplace_back(), FindNode(input));
      }
    }
    if (node.inputs.size() == expected) return absl::OkStatus();
    return InvalidArgument(node.op->name, ": has ", node.inputs.size(), " inputs; expected ",
                           expected);
  }

  absl::Status AddResult(const proto::FunctionDef& definition, const ArgDef& output) {
    const auto found = definition.ret().find(output.name);
    if (found == definition.ret().end()) return InvalidArgument("the body does not give it");
    KEEN_ASSIGN_OR_RETURN(const Values values, FindValues(found->second));
    KEEN_ASSIGN_OR_RETURN(const int length,
                          ArgumentLength(*signature_.op, output, signature_.attrs));
    if (std::ssize(values) != length)
      return InvalidArgument("is ", values.size(), " tensors; expected ", length);
    graph_.results.insert(graph_.results.end(), values.begin(), values.end());
    return absl::OkStatus();
  }

  const CallSite& site_;
  const Signature& signature_;
  const AttrMap& attrs_;
  size_t substituted_bytes_ = 0;
  absl::flat_hash_map<absl::string_view, Values> arguments_;
  absl::flat_hash_map<absl::string_view, int> nodes_;
  BodyGraph graph_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Body>> Instantiate(const CallSite& site,
                                                        proto::FunctionDef definition,
                                                        const Signature& signature,
                                                        const AttrMap& attrs) {
  KEEN_ASSIGN_OR_RETURN(BodyGraph graph, Instantiation(site, signature, attrs).Read(definition));
  KEEN_RETURN_IF_ERROR(KeepCallsWithState(site, graph));
  KEEN_ASSIGN_OR_RETURN(graph, dataflow::Structured(std::move(graph), site.context->ops()));
  KEEN_ASSIGN_OR_RETURN(std::shared_ptr<const Body> body, Body::Create(std::move(graph)));
  for (size_t i = 0; i < signature.output_dtypes.size(); ++i) {
    const DType dtype = body->list().values[body->list().results[i]].dtype;
    if (dtype == signature.output_dtypes[i]) continue;
    return InvalidArgument("result ", i, " is ", Name(dtype), "; expected ",
                           Name(signature.output_dtypes[i]));
  }
  return body;
}

}  // namespace keen
