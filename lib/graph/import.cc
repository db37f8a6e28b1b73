#include "lib/graph/import.h"

#include <algorithm>
#include <queue>
#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/graph/graph_def.h"

namespace keen::graph {
namespace {

constexpr int kMaxUnknownOutputs = 4096;
constexpr absl::string_view kColocationPrefix = "loc:@";

bool IsValidName(absl::string_view name) {
  const auto may_start = [](char c) { return absl::ascii_isalnum(c) || c == '.'; };
  return !name.empty() && may_start(name[0]) && std::ranges::all_of(name, [&](char c) {
    return may_start(c) || absl::StrContains("_-/>", c);
  });
}

NamedPort ParseInput(absl::string_view text) {
  if (absl::ConsumePrefix(&text, "^")) return {std::string(text), kControlIndex};
  const size_t colon = text.rfind(':');
  int index = 0;
  if (colon == absl::string_view::npos || !absl::SimpleAtoi(text.substr(colon + 1), &index) ||
      index < 0) {
    return {std::string(text), 0};
  }
  return {std::string(text.substr(0, colon)), index};
}

// Whether the node's op is `op`, or its form for references.
bool Is(const proto::NodeDef& node, absl::string_view op) {
  return absl::StripPrefix(node.op(), "Ref") == op;
}

absl::Status CheckVersions(const proto::VersionDef& versions) {
  if (versions.producer() >= 0 && versions.min_consumer() <= kGraphDefVersion &&
      std::ranges::count(versions.bad_consumers(), kGraphDefVersion) == 0) {
    return absl::OkStatus();
  }
  return InvalidArgument("a GraphDef of producer ", versions.producer(), " and min_consumer ",
                         versions.min_consumer(), " cannot be read by version ", kGraphDefVersion);
}

// Up to producer 21, which includes a GraphDef without versions, a Placeholder with the shape of a
// scalar could have any shape.
void UpgradePlaceholders(proto::GraphDef& def) {
  constexpr int kLastAmbiguousProducer = 21;
  if (def.versions().producer() > kLastAmbiguousProducer) return;
  for (proto::NodeDef& node : *def.mutable_node()) {
    const auto found = node.mutable_attr()->find("shape");
    if (node.op() == "Placeholder" && found != node.mutable_attr()->end() &&
        found->second.has_shape() && found->second.shape().dim().empty()) {
      found->second.mutable_shape()->set_unknown_rank(true);
    }
  }
}

class Importer {
 public:
  Importer(proto::GraphDef& def, const ImportOptions& options, Graph& graph)
      : def_(def), options_(options), graph_(graph), entries_(def.node_size()) {}

  absl::StatusOr<ImportResults> Run() {
    KEEN_RETURN_IF_ERROR(CheckVersions(def_.versions()));
    KEEN_RETURN_IF_ERROR(CheckOptions());
    KEEN_RETURN_IF_ERROR(IndexNodes());
    KEEN_RETURN_IF_ERROR(ChooseNames());
    for (int id = 0; id < entries_.size(); ++id) KEEN_RETURN_IF_ERROR(ReadInputs(id));
    for (const NamedPort& wanted : options_.return_outputs) NoteUse(wanted);
    KEEN_RETURN_IF_ERROR(graph_.functions().Add(def_.library()));
    KEEN_RETURN_IF_ERROR(AddNodesInOrder());
    KEEN_RETURN_IF_ERROR(AddBackEdges());
    return Results();
  }

 private:
  struct Entry {
    std::string name;  // in the graph
    std::vector<NamedPort> inputs;
    std::vector<int> back_edges;  // positions of inputs
    std::vector<int> dependents;
    int waiting_for = 0;
    int outputs_read = 1;
    const Node* node = nullptr;
  };

  Entry* Find(absl::string_view name) {
    const auto found = ids_.find(name);
    return found == ids_.end() ? nullptr : &entries_[found->second];
  }

  absl::Status CheckOptions() const {
    for (const auto& [key, target] : options_.input_map) {
      if ((key.index == kControlIndex) != (target.index == kControlIndex)) {
        return InvalidArgument("the mapping of \"", key.node, "\" mixes a control and a data edge");
      }
      const absl::Status status =
          key.index == kControlIndex ? graph_.CheckNode(target.node) : graph_.CheckOutput(target);
      if (!status.ok()) return InvalidArgument("the mapping of ", key.node, ": ", status.message());
    }
    for (const Node* node : options_.control_dependencies) {
      KEEN_RETURN_IF_ERROR(WithContext("a control dependency", graph_.CheckNode(node)));
    }
    return absl::OkStatus();
  }

  absl::Status IndexNodes() {
    for (int id = 0; id < entries_.size(); ++id) {
      const std::string& name = def_.node(id).name();
      if (!IsValidName(name)) return InvalidArgument("\"", name, "\" is not a valid node name");
      if (def_.node(id).op().empty()) return InvalidArgument("node \"", name, "\" has no op");
      if (!ids_.emplace(name, id).second) return InvalidArgument("two nodes are called ", name);
    }
    return absl::OkStatus();
  }

  std::string FreshName(const std::string& base, absl::string_view prefix) {
    for (int64_t suffix = 1;; ++suffix) {
      std::string name = absl::StrCat(base, "_", suffix);
      if (!graph_.IsNameUsed(absl::StrCat(prefix, name)) && !ids_.contains(name)) return name;
    }
  }

  absl::Status ChooseNames() {
    std::string prefix(absl::StripSuffix(options_.prefix, "/"));
    if (!options_.prefix.empty()) {
      if (!IsValidName(prefix)) return InvalidArgument("\"", prefix, "\" is not a valid prefix");
      if (options_.uniquify_prefix && graph_.IsNameUsed(prefix)) prefix = FreshName(prefix, "");
      prefix += '/';
    }
    for (int id = 0; id < entries_.size(); ++id) {
      std::string& name = entries_[id].name = prefix + def_.node(id).name();
      if (!graph_.IsNameUsed(name)) continue;
      if (!options_.uniquify_names) return InvalidArgument("the name \"", name, "\" is in use");
      name = prefix + FreshName(def_.node(id).name(), prefix);
    }
    return absl::OkStatus();
  }

  void NoteUse(const NamedPort& port) {
    if (Entry* source = Find(port.node); source != nullptr && port.index < kMaxUnknownOutputs) {
      source->outputs_read = std::max(source->outputs_read, port.index + 1);
    }
  }

  absl::Status ReadInputs(int id) {
    const proto::NodeDef& def = def_.node(id);
    Entry& entry = entries_[id];
    bool has_control_input = false;
    for (const std::string& text : def.input()) {
      const NamedPort input = ParseInput(text);
      if (has_control_input && input.index != kControlIndex) {
        return InvalidArgument("node \"", def.name(), "\": ", text, " follows a control input");
      }
      has_control_input = input.index == kControlIndex;
      if (options_.input_map.contains(input)) {
        used_mappings_.insert(input);
        entry.inputs.push_back(input);
        continue;
      }
      Entry* source = Find(input.node);
      if (source == nullptr) {
        return InvalidArgument("node \"", def.name(), "\": there is no input \"", text, "\"");
      }
      NoteUse(input);
      entry.inputs.push_back(input);
      // The one kind of cycle that a GraphDef may have: a loop in the style of TensorFlow 1.
      if (Is(def, "Merge") && Is(def_.node(ids_[input.node]), "NextIteration") &&
          !has_control_input) {
        entry.back_edges.push_back(static_cast<int>(entry.inputs.size()) - 1);
        continue;
      }
      source->dependents.push_back(id);
      ++entry.waiting_for;
    }
    return absl::OkStatus();
  }

  // The node is null if the GraphDef has none of that name.
  Port Resolve(const NamedPort& port) {
    const auto mapped = options_.input_map.find(port);
    if (mapped != options_.input_map.end()) return mapped->second;
    const Entry* source = Find(port.node);
    return {source != nullptr ? source->node : nullptr, port.index};
  }

  absl::Status RenameColocations(proto::NodeDef& def) {
    const auto found = def.mutable_attr()->find("_class");
    if (found == def.mutable_attr()->end() || !found->second.has_list()) return absl::OkStatus();
    for (std::string& group : *found->second.mutable_list()->mutable_s()) {
      if (!absl::StartsWith(group, kColocationPrefix)) continue;
      if (const Entry* other = Find(absl::StripPrefix(group, kColocationPrefix))) {
        group = absl::StrCat(kColocationPrefix, other->name);
      } else if (options_.validate_colocation) {
        return InvalidArgument("node \"", def.name(), "\": there is no node for ", group);
      }
    }
    return absl::OkStatus();
  }

  absl::Status DeclareShapes(const Node* node, const proto::AttrValue& shapes) {
    const int count = std::min(shapes.list().shape_size(), static_cast<int>(node->outputs.size()));
    for (int i = 0; i < count; ++i) {
      KEEN_ASSIGN_OR_RETURN(const PartialShape shape, FromProto(shapes.list().shape(i)));
      KEEN_RETURN_IF_ERROR(graph_.DeclareShape({node, i}, shape));
    }
    return absl::OkStatus();
  }

  // Until their sources exist, back edges come from another of the node's inputs.
  static absl::Status StandInForBackEdges(const Entry& entry, NodeSpec& spec) {
    if (entry.back_edges.empty()) return absl::OkStatus();
    spec.back_edges = entry.back_edges;
    for (const int position : entry.back_edges) spec.inputs[position] = {};
    const auto other =
        std::ranges::find_if(spec.inputs, [](Port in) { return in.node != nullptr; });
    if (other == spec.inputs.end())
      return InvalidArgument("node \"", entry.name, "\" has no input from outside its loop");
    for (const int position : entry.back_edges) spec.inputs[position] = *other;
    return absl::OkStatus();
  }

  absl::Status AddNode(int id) {
    Entry& entry = entries_[id];
    NodeSpec spec{.def = std::move(*def_.mutable_node(id))};
    spec.def.set_name(entry.name);
    if (spec.def.device().empty()) spec.def.set_device(options_.default_device);
    KEEN_RETURN_IF_ERROR(RenameColocations(spec.def));
    bool follows_imported_node = false;
    for (const NamedPort& input : entry.inputs) {
      follows_imported_node |= !options_.input_map.contains(input);
      if (input.index == kControlIndex) {
        spec.control_inputs.push_back(Resolve(input).node);
      } else {
        spec.inputs.push_back(Resolve(input));
      }
    }
    KEEN_RETURN_IF_ERROR(StandInForBackEdges(entry, spec));
    if (!follows_imported_node) {
      std::ranges::copy(options_.control_dependencies, std::back_inserter(spec.control_inputs));
    }
    const proto::AttrValue shapes = std::move((*spec.def.mutable_attr())["_output_shapes"]);
    spec.def.mutable_attr()->erase("_output_shapes");
    spec.outputs_if_unknown = std::max(entry.outputs_read, shapes.list().shape_size());

    const absl::StatusOr<const Node*> node = graph_.Add(std::move(spec));
    if (!node.ok()) return InvalidArgument(node.status().message());
    entry.node = *node;
    return WithContext("_output_shapes of " + entry.name, DeclareShapes(*node, shapes));
  }

  // Of the nodes that are ready, takes the first in the GraphDef.
  absl::Status AddNodesInOrder() {
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int id = 0; id < entries_.size(); ++id) {
      if (entries_[id].waiting_for == 0) ready.push(id);
    }
    while (!ready.empty()) {
      const int id = ready.top();
      ready.pop();
      KEEN_RETURN_IF_ERROR(AddNode(id));
      for (int dependent : entries_[id].dependents) {
        if (--entries_[dependent].waiting_for == 0) ready.push(dependent);
      }
    }
    const auto left = std::ranges::find(entries_, nullptr, &Entry::node);
    if (left == entries_.end()) return absl::OkStatus();
    return InvalidArgument("node \"", left->name, "\" is in a cycle, or depends on one");
  }

  absl::Status AddBackEdges() {
    for (const Entry& entry : entries_) {
      for (const int position : entry.back_edges) {
        const absl::Status status =
            graph_.SetBackEdge({entry.node, position}, Resolve(entry.inputs[position]));
        if (!status.ok()) return InvalidArgument(status.message());
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<ImportResults> Results() {
    ImportResults results;
    for (const NamedPort& wanted : options_.return_outputs) {
      const Port port = results.outputs.emplace_back(Resolve(wanted));
      if (port.node != nullptr && (port.index == kControlIndex || graph_.CheckOutput(port).ok())) {
        continue;
      }
      return InvalidArgument("there is no output ", wanted.node, ":", wanted.index, " to return");
    }
    for (const std::string& name : options_.return_nodes) {
      const Entry* entry = Find(name);
      if (entry == nullptr) return InvalidArgument("there is no node \"", name, "\" to return");
      results.nodes.push_back(entry->node);
    }
    for (const auto& [key, target] : options_.input_map) {
      const Entry* entry = Find(key.node);
      const bool exists = entry != nullptr && key.index < std::ssize(entry->node->outputs);
      if (!exists && !used_mappings_.contains(key)) results.missing_unused_mappings.push_back(key);
    }
    return results;
  }

  proto::GraphDef& def_;
  const ImportOptions& options_;
  Graph& graph_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::string, int> ids_;
  std::set<NamedPort> used_mappings_;
};

// A graph has the oldest producer of its parts, and suits the consumers that all of them do.
void MergeVersions(const proto::VersionDef& imported, proto::VersionDef& versions) {
  versions.set_producer(std::min(versions.producer(), imported.producer()));
  if (imported.min_consumer() > versions.min_consumer()) {
    versions.set_min_consumer(imported.min_consumer());
  }
  std::set<int> bad(versions.bad_consumers().begin(), versions.bad_consumers().end());
  bad.insert(imported.bad_consumers().begin(), imported.bad_consumers().end());
  versions.mutable_bad_consumers()->Assign(bad.begin(), bad.end());
}

}  // namespace

absl::StatusOr<ImportResults> Import(proto::GraphDef def, const ImportOptions& options,
                                     Graph& graph) {
  UpgradePlaceholders(def);
  const auto lock = graph.Lock();
  const int node_count = graph.node_count();
  GraphFunctions functions = graph.functions();
  absl::Cleanup undo = [&] {
    graph.Truncate(node_count);
    graph.functions() = std::move(functions);
  };
  KEEN_ASSIGN_OR_RETURN(ImportResults results, Importer(def, options, graph).Run());
  MergeVersions(def.versions(), graph.versions());
  std::move(undo).Cancel();
  return results;
}

}  // namespace keen::graph
