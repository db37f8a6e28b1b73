#include "lib/graph/call_inference.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "lib/graph/inference.h"

namespace keen::graph {
namespace {

constexpr int kMaxDepth = 32;
constexpr int kMaxNodes = 1 << 16;  // for one call, with all that it calls

using Infos = std::vector<ValueInfo>;

// Looks only at the nodes that the results depend on.
class BodyInference {
 public:
  static void Refine(const Graph& graph, const proto::NodeDef& call,
                     absl::Span<const ValueInfo> inputs, Infos& outputs, int depth, int& budget) {
    const bool is_partitioned =
        call.op() == "PartitionedCall" || call.op() == "StatefulPartitionedCall";
    const auto target = call.attr().find("f");
    const auto function = graph.functions().Find(
        is_partitioned && target != call.attr().end() ? target->second.func().name() : call.op());
    if (!function || depth > kMaxDepth || function->op.inputs.size() != inputs.size() ||
        function->op.outputs.size() != outputs.size()) {
      return;
    }
    budget -= function->def.node_def_size();
    if (budget < 0) return;
    BodyInference body(graph, *function, inputs, depth, budget);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto source = function->def.ret().find(function->op.outputs[i].name);
      if (source == function->def.ret().end()) continue;
      body.Visit(NodeName(source->second));
      ValueInfo result = body.Find(source->second);
      if (result.dtype != outputs[i].dtype) continue;
      outputs[i] = {
          .dtype = result.dtype, .shape = result.shape, .contents = std::move(result.contents)};
    }
  }

 private:
  struct Entry {
    const proto::NodeDef* def = nullptr;  // null for an argument
    bool is_entered = false;
    std::shared_ptr<const OpDef> op;
    AttrMap attrs;  // with defaults; empty if the node's own are complete
    Infos outputs;
  };

  BodyInference(const Graph& graph, const GraphFunction& function,
                absl::Span<const ValueInfo> arguments, int depth, int& budget)
      : graph_(graph), depth_(depth), budget_(budget) {
    for (const proto::NodeDef& node : function.def.node_def()) entries_[node.name()].def = &node;
    for (size_t i = 0; i < arguments.size(); ++i)
      entries_[function.op.inputs[i].name] = {.is_entered = true, .outputs = {arguments[i]}};
  }

  static absl::string_view NodeName(absl::string_view input) {
    return input.substr(0, input.find(':'));
  }

  static const AttrMap& AttrsOf(const Entry& entry) {
    return entry.attrs.empty() ? entry.def->attr() : entry.attrs;
  }

  // Reads "argument" or "node:output:index".
  ValueInfo Find(absl::string_view input) const {
    const std::vector<absl::string_view> parts = absl::StrSplit(input, ':');
    const auto found = entries_.find(parts[0]);
    if (found == entries_.end() || found->second.outputs.empty()) return {};
    const Entry& entry = found->second;
    if (entry.def == nullptr) return entry.outputs[0];
    uint32_t index = 0;
    if (parts.size() != 3 || !absl::SimpleAtoi(parts[2], &index)) return {};
    size_t position = index;
    for (const ArgDef& output : entry.op->outputs) {
      if (output.name == parts[1])
        return position < entry.outputs.size() ? entry.outputs[position] : ValueInfo{};
      position += LengthOf(*entry.op, output, AttrsOf(entry)).value_or(0);
    }
    return {};
  }

  // Infers a node after its inputs, without recursion. In a cycle, one input stays unknown.
  void Visit(absl::string_view root) {
    std::vector<std::pair<absl::string_view, bool>> steps = {{root, false}};
    while (!steps.empty()) {
      const auto [name, is_leaving] = steps.back();
      steps.pop_back();
      const auto found = entries_.find(name);
      if (found == entries_.end()) continue;
      if (is_leaving) InferNode(found->second).IgnoreError();
      if (std::exchange(found->second.is_entered, true)) continue;
      steps.emplace_back(name, true);
      for (const std::string& input : found->second.def->input())
        steps.emplace_back(NodeName(input), false);
    }
  }

  absl::Status InferNode(Entry& entry) {
    const proto::NodeDef& def = *entry.def;
    KEEN_ASSIGN_OR_RETURN(entry.op, graph_.FindOp(def.op()));
    Infos inputs;
    std::vector<DType> dtypes;
    for (const std::string& input : def.input()) {
      if (!input.starts_with('^')) dtypes.push_back(inputs.emplace_back(Find(input)).dtype);
    }
    if (std::ranges::any_of(entry.op->attrs,
                            [&](const AttrDef& attr) { return !def.attr().contains(attr.name); })) {
      entry.attrs = def.attr();
      KEEN_RETURN_IF_ERROR(AddDefaults(*entry.op, entry.attrs));
    }
    KEEN_ASSIGN_OR_RETURN(Binding binding, BindNode(*entry.op, AttrsOf(entry), dtypes));
    binding.is_builtin = graph_.functions().Find(def.op()) == nullptr;
    KEEN_ASSIGN_OR_RETURN(Infos outputs, InferOutputs(binding, AttrsOf(entry), inputs));
    Refine(graph_, def, inputs, outputs, depth_ + 1, budget_);
    entry.outputs = std::move(outputs);
    return absl::OkStatus();
  }

  const Graph& graph_;
  int depth_;
  int& budget_;
  absl::flat_hash_map<absl::string_view, Entry> entries_;
};

}  // namespace

void InferCallResults(const Node& node, absl::Span<const ValueInfo> inputs,
                      std::vector<ValueInfo>& outputs) {
  int budget = kMaxNodes;
  BodyInference::Refine(*node.graph, node.def, inputs, outputs, 0, budget);
}

}  // namespace keen::graph
