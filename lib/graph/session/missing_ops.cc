#include <set>

#include "absl/strings/str_join.h"
#include "lib/graph/session/subgraph.h"

namespace keen::session {

absl::Status CheckOpsExist(const graph::Graph& graph, absl::Span<const Node* const> nodes) {
  std::vector<const proto::NodeDef*> unvisited;
  for (const Node* node : nodes) unvisited.push_back(&node->def);
  absl::flat_hash_set<absl::string_view> seen;
  std::set<absl::string_view> missing;
  const auto need = [&](absl::string_view name) {
    if (!seen.insert(name).second || FindBuiltinOp(graph.ops(), name) != nullptr) return;
    if (const auto function = graph.functions().Find(name)) {
      for (const proto::NodeDef& node : function->def.node_def()) unvisited.push_back(&node);
    } else {
      missing.insert(name);
    }
  };
  while (!unvisited.empty()) {
    const proto::NodeDef& node = *unvisited.back();
    unvisited.pop_back();
    need(node.op());
    for (const char* attr : {"f", "cond", "body", "predicate", "dataset_factory"}) {
      const auto found = node.attr().find(attr);
      if (found != node.attr().end() && found->second.has_func()) need(found->second.func().name());
    }
  }
  if (missing.empty()) return absl::OkStatus();
  return Error(absl::StatusCode::kNotFound,
               "the run needs ops or functions that Keen lacks: ", absl::StrJoin(missing, ", "));
}

}  // namespace keen::session
