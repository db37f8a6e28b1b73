#include "lib/graph/session/subgraph.h"

#include <algorithm>

#include "lib/formats/serialization/attr_proto.h"
#include "lib/graph/functions/dataflow/structuring.h"
#include "lib/graph/session/references.h"
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/variables/reference_ops.h"
#include "lib/runtime/context/context.h"

namespace keen::session {

std::string ToString(Port output) { return absl::StrCat(output.node->name(), ":", output.index); }

std::vector<const Node*> NeededNodes(const RunSignature& run, const NodeSet& done) {
  const PortSet fed(run.feeds.begin(), run.feeds.end());
  std::vector<const Node*> needed;
  NodeSet seen;
  const auto need_node = [&](const Node* node) {
    // Waiting for a placeholder means waiting for its value.
    const std::string& op = node->def.op();
    if ((op == "Placeholder" || op == "PlaceholderV2") && fed.contains({node, 0})) return;
    if (!done.contains(node) && seen.insert(node).second) needed.push_back(node);
  };
  const auto need_value = [&](Port output) {
    if (!fed.contains(output)) need_node(output.node);
  };
  std::ranges::for_each(run.fetches, need_value);
  std::ranges::for_each(run.targets, need_node);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (size_t i = 0; i < needed.size(); ++i) {
    const Node* node = needed[i];
    std::ranges::for_each(node->inputs, need_value);
    std::ranges::for_each(node->control_inputs, need_node);
  }
  std::ranges::sort(needed, {}, &Node::id);
  return needed;
}

absl::StatusOr<BodyGraph::Node> BodyMaker::Convert(const CallSite& site, const Node& node) {
  BodyGraph::Node converted{.name = node.name(), .device = node.def.device(), .is_target = true};
  KEEN_ASSIGN_OR_RETURN(converted.op, FindOp(site, node.def.op()));
  if (const auto found = constants_.find(&node); found != constants_.end()) {
    converted.attrs = found->second;
    return converted;
  }
  KEEN_ASSIGN_OR_RETURN(converted.attrs, FromProto(*converted.op, node.def.attr()));
  // A table or a reference variable without a name is its node's, in every run.
  const OpDef& op = *converted.op;
  if (const int attr = op.FindAttr("shared_name");
      attr != kNoAttr &&
      (op.FindAttr("use_node_name_sharing") != kNoAttr || ResourceFormOf(op) != nullptr)) {
    const auto* name = std::get_if<std::string>(&converted.attrs[attr]);
    if (name == nullptr || name->empty()) converted.attrs[attr] = node.name();
  }
  if (IsConstantOp(op)) constants_[&node] = converted.attrs;
  return converted;
}

absl::StatusOr<std::shared_ptr<const Body>> BodyMaker::Make(const CallSite& site,
                                                            absl::Span<const Node* const> nodes,
                                                            const RunSignature& run,
                                                            std::vector<DType> feed_dtypes) {
  absl::flat_hash_map<Port, int> arguments;
  for (Port feed : run.feeds) arguments.emplace(feed, arguments.size());
  absl::flat_hash_map<const Node*, int> positions;
  for (const Node* node : nodes) positions.emplace(node, positions.size());
  const auto append = [&](absl::Span<const Port> outputs, std::vector<BodyGraph::Value>& values) {
    for (Port output : outputs) {
      if (const auto fed = arguments.find(output); fed != arguments.end()) {
        values.push_back({BodyGraph::kArguments, fed->second});
      } else if (const auto source = positions.find(output.node); source != positions.end()) {
        values.push_back({source->second, output.index});
      } else {
        return InvalidArgument(ToString(output), " is needed, but has not been fed");
      }
    }
    return absl::OkStatus();
  };

  BodyGraph body{.argument_dtypes = std::move(feed_dtypes)};
  for (const Node* node : nodes) {
    absl::StatusOr<BodyGraph::Node> converted = Convert(site, *node);
    if (!converted.ok()) return AtNode(node->name(), converted.status());
    KEEN_RETURN_IF_ERROR(append(node->inputs, converted->inputs));
    for (const Node* source : node->control_inputs) {
      if (const auto found = positions.find(source); found != positions.end())
        converted->control_inputs.push_back(found->second);
    }
    body.nodes.push_back(*std::move(converted));
  }
  KEEN_RETURN_IF_ERROR(append(run.fetches, body.results));
  KEEN_ASSIGN_OR_RETURN(body, WithoutReferences(std::move(body), site.context->ops()));
  KEEN_ASSIGN_OR_RETURN(body, dataflow::Structured(std::move(body), site.context->ops()));
  return Body::Create(std::move(body));
}

}  // namespace keen::session
