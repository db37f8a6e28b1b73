#include "lib/graph/functions/dataflow/frames.h"

#include <map>

#include "lib/graph/functions/dataflow/dataflow_ops.h"

namespace keen::dataflow {
namespace {

class FrameFinder {
 public:
  explicit FrameFinder(BodyGraph& graph) : graph_(graph) {
    found_.frames.emplace_back();
    found_.frame_of.resize(graph.nodes.size(), kOutermostFrame);
  }

  absl::StatusOr<Frames> Run(const OpRef& no_op) && {
    KEEN_ASSIGN_OR_RETURN(const std::vector<int> needed, OrderNodes(graph_));
    for (const int node : needed)
      KEEN_RETURN_IF_ERROR(AtNode(graph_.nodes[node].name, Place(node)));
    for (const auto& [source, merge] : back_edges_) {
      const int frame = found_.frame_of[merge];
      KEEN_RETURN_IF_ERROR(AtNode(graph_.nodes[merge].name, CheckSame(frame, FrameAfter(source))));
      found_.frames[frame].repeats = true;
    }
    for (const BodyGraph::Value& result : graph_.results) {
      if (FrameAfter(result.node) == kOutermostFrame) continue;
      return AtNode(graph_.nodes[result.node].name,
                    InvalidArgument("is ", Describe(FrameAfter(result.node)),
                                    ", so it has no one value to give"));
    }
    AddEnds(needed, no_op);
    KEEN_ASSIGN_OR_RETURN(found_.order, OrderNodes(graph_));
    return std::move(found_);
  }

 private:
  FlowRole RoleOf(int node) const { return FlowRoleOf(*graph_.nodes[node].op); }

  // The frame of the node's outputs.
  int FrameAfter(int node) const {
    if (node == BodyGraph::kArguments) return kOutermostFrame;
    const int frame = found_.frame_of[node];
    return RoleOf(node) == FlowRole::kExit ? found_.frames[frame].parent : frame;
  }

  std::string Describe(int frame) const {
    if (frame == kOutermostFrame) return "outside all loops";
    return absl::StrCat("in the loop \"", found_.frames[frame].name, "\"");
  }

  absl::Status CheckSame(int frame, int other) const {
    if (frame == other) return absl::OkStatus();
    return InvalidArgument("has inputs from different frames: one is ", Describe(frame),
                           ", and another is ", Describe(other));
  }

  absl::Status Place(int index) {
    const BodyGraph::Node& node = graph_.nodes[index];
    std::vector<int> sources = node.control_inputs;
    for (const BodyGraph::Value& input : node.inputs) {
      if (IsBackEdge(graph_, input, node)) {
        back_edges_.emplace_back(input.node, index);
      } else {
        sources.push_back(input.node);
      }
    }
    int& frame = found_.frame_of[index];
    if (!sources.empty()) frame = FrameAfter(sources[0]);
    for (const int source : sources) {
      if (source != BodyGraph::kArguments && RoleOf(source) == FlowRole::kNextIteration)
        return InvalidArgument("follows a NextIteration, which only a Merge may read");
      KEEN_RETURN_IF_ERROR(CheckSame(frame, FrameAfter(source)));
    }
    const FlowRole role = RoleOf(index);
    if (frame == kOutermostFrame && (role == FlowRole::kExit || role == FlowRole::kNextIteration))
      return InvalidArgument(node.op->name, ": is outside all loops; expected it after an Enter");
    if (role == FlowRole::kEnter) {
      KEEN_ASSIGN_OR_RETURN(frame, Enter(frame, node));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<int> Enter(int parent, const BodyGraph::Node& enter) {
    const auto* name = std::get_if<std::string>(&enter.attrs[enter.op->FindAttr("frame_name")]);
    if (name == nullptr) return InvalidArgument(enter.op->name, ": lacks its frame_name");
    const int depth = found_.frames[parent].depth + 1;
    if (depth > kMaxNesting) {
      return Error(absl::StatusCode::kResourceExhausted, "loops are nested over ", kMaxNesting,
                   " deep");
    }
    const auto [entry, is_new] = children_.try_emplace({parent, *name}, found_.frames.size());
    if (is_new) found_.frames.push_back({*name, parent, depth});
    return entry->second;
  }

  void AddEnds(const std::vector<int>& needed, const OpRef& no_op) {
    const auto precede_end = [&](int node, int frame) {
      if (frame != kOutermostFrame)
        graph_.nodes[found_.frames[frame].end].control_inputs.push_back(node);
    };
    for (int frame = kOutermostFrame + 1; frame < std::ssize(found_.frames); ++frame) {
      Frames::Frame& loop = found_.frames[frame];
      loop.end = static_cast<int>(graph_.nodes.size());
      graph_.nodes.push_back({.name = loop.name, .op = no_op, .is_target = true});
      found_.frame_of.push_back(frame);
      precede_end(loop.end, loop.parent);
    }
    for (const int node : needed) {
      precede_end(node, FrameAfter(node));
      if (RoleOf(node) == FlowRole::kExit)
        graph_.nodes[node].control_inputs.push_back(found_.frames[found_.frame_of[node]].end);
    }
  }

  BodyGraph& graph_;
  Frames found_;
  std::map<std::pair<int, std::string>, int> children_;  // by parent and name
  std::vector<std::pair<int, int>> back_edges_;
};

}  // namespace

absl::StatusOr<Frames> FindFrames(BodyGraph& graph, const OpRef& no_op) {
  return FrameFinder(graph).Run(no_op);
}

}  // namespace keen::dataflow
