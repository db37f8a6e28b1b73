#include "lib/graph/to_function.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/binding.h"
#include "llvm/Support/xxhash.h"

namespace keen::graph {
namespace {

// An argument's name matches [a-z][a-z0-9_]*.
std::string ToArgumentName(absl::string_view name) {
  std::string result;
  for (char c : name) {
    if (result.empty() && !absl::ascii_isalpha(c)) continue;
    result += absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : '_';
  }
  return result.empty() ? "unknown" : result;
}

absl::StatusOr<std::vector<const Node*>> ChooseBody(const Graph& graph, const FunctionSpec& spec) {
  if (spec.body) return *spec.body;
  absl::flat_hash_set<const Node*> excluded;
  for (Port input : spec.inputs) {
    excluded.insert(input.node);
    if (input.node->outputs.size() == 1) continue;
    return InvalidArgument("input \"", input.node->name(), "\" has ", input.node->outputs.size(),
                           " outputs, so the nodes of the body must be listed");
  }
  std::vector<const Node*> body;
  for (int id = 0; id < graph.node_count(); ++id) {
    if (!excluded.contains(&graph.node(id))) body.push_back(&graph.node(id));
  }
  return body;
}

class FunctionWriter {
 public:
  FunctionWriter(const Graph& graph, const FunctionSpec& spec) : graph_(graph), spec_(spec) {}

  absl::StatusOr<proto::FunctionDef> Write() && {
    signature().set_name(spec_.name);
    signature().set_description(spec_.description);
    for (int i = 0; i < spec_.outputs.size(); ++i) KEEN_RETURN_IF_ERROR(DeclareOutput(i));
    for (int i = 0; i < spec_.inputs.size(); ++i) KEEN_RETURN_IF_ERROR(DeclareInput(i));
    KEEN_ASSIGN_OR_RETURN(const std::vector<const Node*> body, ChooseBody(graph_, spec_));
    for (const Node* node : body) KEEN_RETURN_IF_ERROR(DeclareNode(node));
    for (const Node* node : body) KEEN_RETURN_IF_ERROR(WriteNode(*node));
    for (int i = 0; i < spec_.outputs.size(); ++i) {
      KEEN_ASSIGN_OR_RETURN((*def_.mutable_ret())[signature().output_arg(i).name()],
                            NameOf(spec_.outputs[i]));
    }
    for (int i = 0; i < spec_.control_outputs.size(); ++i) {
      KEEN_RETURN_IF_ERROR(WriteControlOutput(i));
    }
    if (spec_.append_hash) {
      KEEN_ASSIGN_OR_RETURN(const std::string bytes, Serialize(def_));
      absl::StrAppend(signature().mutable_name(), "_", absl::Hex(llvm::xxh3_64bits(bytes)));
    }
    return std::move(def_);
  }

 private:
  proto::OpDef& signature() { return *def_.mutable_signature(); }

  std::string Claim(const std::string& base) {
    std::string name = base;
    while (!names_.insert(name).second) name = absl::StrCat(base, "_", next_suffixes_[base]++);
    return name;
  }

  absl::Status Describe(Port port, proto::OpDef::ArgDef& argument) const {
    KEEN_RETURN_IF_ERROR(graph_.CheckOutput(port));
    const ValueInfo& info = InfoOf(port);
    if (!IsValid(info.dtype)) return LacksOp(*port.node);
    argument.set_type(static_cast<int>(info.dtype));
    return absl::OkStatus();
  }

  static absl::Status LacksOp(const Node& node) {
    return Error(absl::StatusCode::kNotFound, "node \"", node.name(), "\": there is no op \"",
                 node.def.op(), "\"");
  }

  absl::Status DeclareOutput(int i) {
    proto::OpDef::ArgDef& argument = *signature().add_output_arg();
    KEEN_RETURN_IF_ERROR(
        WithContext(absl::StrCat("output ", i), Describe(spec_.outputs[i], argument)));
    if (spec_.output_names.empty()) {
      argument.set_name(Claim(ToArgumentName(spec_.outputs[i].node->name())));
      return absl::OkStatus();
    }
    const std::string& name = spec_.output_names[i];
    argument.set_name(name);
    if (names_.insert(name).second) return absl::OkStatus();
    return InvalidArgument("two outputs are called \"", name, "\"");
  }

  absl::Status DeclareInput(int i) {
    const Port port = spec_.inputs[i];
    proto::OpDef::ArgDef& argument = *signature().add_input_arg();
    KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat("input ", i), Describe(port, argument)));
    argument.set_name(Claim(ToArgumentName(port.node->name())));
    if (!tensor_names_.emplace(port, argument.name()).second) {
      return InvalidArgument(port.node->name(), ":", port.index, " is an input twice");
    }
    input_names_.emplace(port.node, argument.name());
    for (const auto& [name, value] : port.node->def.attr()) {
      const auto attrs = [&]() -> AttrMap& {
        return *(*def_.mutable_arg_attr())[i].mutable_attr();
      };
      if (absl::StartsWith(name, "_") && name != "_output_shapes") attrs()[name] = value;
      if (name == "shape" && value.has_shape() && InfoOf(port).dtype != DType::kResource) {
        *attrs()["_output_shapes"].mutable_list()->add_shape() = value.shape();
      }
    }
    return absl::OkStatus();
  }

  absl::Status DeclareNode(const Node* node) {
    KEEN_RETURN_IF_ERROR(graph_.CheckNode(node));
    if (!node->op) return LacksOp(*node);
    const std::string name = Claim(node->name());
    if (!node_names_.emplace(node, name).second) {
      return InvalidArgument("node \"", node->name(), "\" is in the body twice");
    }
    int position = 0;
    for (const ArgDef& argument : node->op->outputs) {
      const int length = LengthOf(*node->op, argument, node->def.attr()).value_or(0);
      for (int i = 0; i < length; ++i) {
        // An output that is also an input of the function keeps the argument's name.
        tensor_names_.emplace(Port{node, position++},
                              absl::StrCat(name, ":", argument.name, ":", i));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> NameOf(Port port) const {
    const auto found = tensor_names_.find(port);
    if (found != tensor_names_.end()) return found->second;
    return InvalidArgument(port.node->name(), ":", port.index,
                           " is neither in the body nor an input");
  }

  absl::Status WriteNode(const Node& node) {
    proto::NodeDef& def = *def_.add_node_def() = node.def;
    def.set_name(node_names_[&node]);
    for (Port input : node.inputs) {
      KEEN_ASSIGN_OR_RETURN(*def.add_input(), NameOf(input));
    }
    for (const Node* source : node.control_inputs) {
      const auto& names = node_names_.contains(source) ? node_names_ : input_names_;
      const auto found = names.find(source);
      if (found == names.end()) {
        return InvalidArgument("^", source->name(), " is neither in the body nor an input");
      }
      def.add_input("^" + found->second);
    }
    if (node.op->is_stateful) signature().set_is_stateful(true);
    for (const AttrDef& attr : node.op->attrs) {
      const auto found = def.attr().find(attr.name);
      if (found == def.attr().end() || !found->second.has_placeholder()) continue;
      KEEN_RETURN_IF_ERROR(DeclareAttr(found->second.placeholder(), {attr.kind, attr.is_list}));
    }
    return absl::OkStatus();
  }

  absl::Status DeclareAttr(const std::string& name, AttrType type) {
    const auto [entry, is_new] = attr_types_.emplace(name, type);
    if (is_new) {
      proto::OpDef::AttrDef& attr = *signature().add_attr();
      attr.set_name(name);
      attr.set_type(keen::ToString(type));
    }
    if (entry->second == type) return absl::OkStatus();
    return InvalidArgument("placeholder \"", name, "\" is used as ", keen::ToString(entry->second),
                           " and as ", keen::ToString(type));
  }

  absl::Status WriteControlOutput(int i) {
    const Node* node = spec_.control_outputs[i];
    KEEN_RETURN_IF_ERROR(graph_.CheckNode(node));
    const auto found = node_names_.find(node);
    if (found == node_names_.end()) {
      return InvalidArgument("control output \"", node->name(), "\" is not in the body");
    }
    const std::string& name =
        spec_.control_output_names.empty() ? node->name() : spec_.control_output_names[i];
    if (!def_.mutable_control_ret()->insert({name, found->second}).second) {
      return InvalidArgument("two control outputs are called \"", name, "\"");
    }
    signature().add_control_output(name);
    return absl::OkStatus();
  }

  const Graph& graph_;
  const FunctionSpec& spec_;
  proto::FunctionDef def_;
  absl::flat_hash_set<std::string> names_;  // of arguments and nodes
  absl::flat_hash_map<std::string, int> next_suffixes_;
  absl::flat_hash_map<Port, std::string> tensor_names_;
  absl::flat_hash_map<const Node*, std::string> node_names_;
  absl::flat_hash_map<const Node*, std::string> input_names_;
  absl::flat_hash_map<std::string, AttrType> attr_types_;
};

}  // namespace

absl::StatusOr<proto::FunctionDef> ToFunction(const Graph& graph, const FunctionSpec& spec) {
  const auto lock = graph.Lock();
  absl::StatusOr<proto::FunctionDef> def = FunctionWriter(graph, spec).Write();
  KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat("function \"", spec.name, "\""), def.status()));
  return def;
}

}  // namespace keen::graph
