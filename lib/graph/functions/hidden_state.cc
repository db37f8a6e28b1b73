#include "lib/graph/functions/hidden_state.h"

#include "absl/container/flat_hash_set.h"
#include "lib/formats/protos/graph.pb.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/formats/serialization/wire.h"

namespace keen {
namespace {

void AppendCallees(const AttrMap& attrs, std::vector<std::string>& names) {
  for (const auto& [name, value] : attrs) {
    if (value.has_func()) names.push_back(value.func().name());
    for (const proto::NameAttrList& function : value.list().func())
      names.push_back(function.name());
  }
}

// An op that is absent counts as stateful, so that calling it fails.
absl::StatusOr<bool> ReachesState(const CallSite& site, std::vector<std::string> names,
                                  std::vector<OpRef>& consulted) {
  absl::flat_hash_set<std::string> seen;
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    if (!seen.insert(name).second) continue;
    const absl::StatusOr<OpRef> op = FindOp(site, name);
    if (!op.ok() || (*op)->is_stateful) return true;
    if (!IsFunction(*op)) continue;
    consulted.push_back(*op);
    KEEN_ASSIGN_OR_RETURN(const auto definition,
                          Parse<proto::FunctionDef>(site.functions->Find(name)->definition));
    std::ranges::move(CalledNames(definition), std::back_inserter(names));
  }
  return false;
}

}  // namespace

std::vector<std::string> CalledNames(const proto::FunctionDef& definition) {
  std::vector<std::string> names;
  for (const proto::NodeDef& node : definition.node_def()) {
    names.push_back(node.op());
    AppendCallees(node.attr(), names);
  }
  return names;
}

absl::Status KeepCallsWithState(const CallSite& site, BodyGraph& graph) {
  KEEN_ASSIGN_OR_RETURN(const std::vector<int> needed, OrderNodes(graph));
  std::vector<bool> is_needed(graph.nodes.size());
  for (int node : needed) is_needed[node] = true;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    BodyGraph::Node& node = graph.nodes[i];
    if (is_needed[i] || !node.op->may_block) continue;
    std::vector<std::string> names = {node.op->name};
    if (const absl::StatusOr<AttrMap> attrs = ToProto(*node.op, node.attrs); attrs.ok())
      AppendCallees(*attrs, names);
    KEEN_ASSIGN_OR_RETURN(node.is_target, ReachesState(site, std::move(names), graph.consulted));
  }
  return absl::OkStatus();
}

}  // namespace keen
