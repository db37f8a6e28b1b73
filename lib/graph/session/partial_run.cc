#include "lib/graph/session/partial_run.h"

#include <algorithm>

#include "lib/graph/functions/dataflow/dataflow_ops.h"

namespace keen::session {
namespace {

// How many branches and loops the node's outputs are in, beyond its inputs. A loop counts twice:
// for its Enters, and for its Switches.
int NestingAddedBy(const Node& node) {
  const auto role_of = [](const Node& of) { return of.op ? FlowRoleOf(*of.op) : FlowRole::kNone; };
  const auto is_back_edge = [&](Port in) { return role_of(*in.node) == FlowRole::kNextIteration; };
  const FlowRole role = role_of(node);
  if (role == FlowRole::kSwitch || role == FlowRole::kEnter) return 1;
  if (role == FlowRole::kMerge) return std::ranges::any_of(node.inputs, is_back_edge) ? 0 : -1;
  return role == FlowRole::kExit ? -2 : 0;
}

// Those whose results a later call can use. A value of TensorFlow 1's branches may be dead, one of
// its loops changes, and stacks and TensorArrays end with the call.
NodeSet LastingNodes(absl::Span<const Node* const> nodes) {
  absl::flat_hash_map<const Node*, int> depths;
  NodeSet lasting;
  for (const Node* node : nodes) {
    int depth = 0;
    for (Port input : node->inputs) depth = std::max(depth, depths[input.node]);
    for (const Node* source : node->control_inputs) depth = std::max(depth, depths[source]);
    depth = depths[node] = depth + NestingAddedBy(*node);
    const std::string& op = node->def.op();
    if (depth <= 0 && !op.starts_with("Stack") && !op.starts_with("TensorArray"))
      lasting.insert(node);
  }
  return lasting;
}

}  // namespace

PartialRun::PartialRun(RunSignature declared)
    : declared_(std::move(declared)),
      unfed_(declared_.feeds.begin(), declared_.feeds.end()),
      unfetched_(declared_.fetches.begin(), declared_.fetches.end()) {}

absl::StatusOr<PartialRun::Stage> PartialRun::Begin(const RunSignature& call,
                                                    HandleSpan feed_values) {
  for (size_t i = 0; i < call.feeds.size(); ++i) {
    if (unfed_.erase(call.feeds[i]) == 0)
      return InvalidArgument(ToString(call.feeds[i]),
                             " was not declared as a feed, or was fed before");
    values_[call.feeds[i]] = feed_values[i];
  }
  for (Port fetch : call.fetches) {
    if (unfetched_.erase(fetch) == 0)
      return InvalidArgument(ToString(fetch),
                             " was not declared as a fetch, or was fetched before");
  }
  for (const Node* target : call.targets) {
    if (std::ranges::count(declared_.targets, target) == 0)
      return InvalidArgument(target->name(), " was not declared as a target");
  }

  Stage stage;
  stage.nodes = NeededNodes(
      {declared_.feeds, call.fetches, is_finished() ? declared_.targets : call.targets}, done_);
  done_.merge(LastingNodes(stage.nodes));
  for (const auto& [output, value] : values_) {
    stage.run.feeds.push_back(output);
    stage.arguments.push_back(value);
  }
  for (const Node* node : stage.nodes) {
    const auto unfed =
        std::ranges::find_if(node->inputs, [&](Port in) { return unfed_.contains(in); });
    if (unfed != node->inputs.end())
      return InvalidArgument(ToString(*unfed), " is needed, but has not been fed");
  }
  stage.run.fetches = call.fetches;
  AddLaterNeeds(stage);
  return stage;
}

void PartialRun::AddLaterNeeds(Stage& stage) const {
  PortSet kept;
  const auto keep = [&](Port output) {
    const bool is_computed_now =
        done_.contains(output.node) && !values_.contains(output) && !unfed_.contains(output);
    if (is_computed_now && kept.insert(output).second) stage.run.fetches.push_back(output);
  };
  for (Port fetch : declared_.fetches) {
    if (unfetched_.contains(fetch)) keep(fetch);
  }
  for (const Node* node : NeededNodes(declared_, done_)) std::ranges::for_each(node->inputs, keep);
}

void PartialRun::End(const Stage& stage, HandleSpan results) {
  for (size_t i = 0; i < results.size(); ++i) values_[stage.run.fetches[i]] = results[i];
}

}  // namespace keen::session
