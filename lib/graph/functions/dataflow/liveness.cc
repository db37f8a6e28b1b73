#include "lib/graph/functions/dataflow/liveness.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "lib/graph/functions/dataflow/dataflow_ops.h"
#include "lib/graph/functions/dataflow/frames.h"
#include "lib/graph/functions/dataflow/merging.h"
#include "lib/graph/functions/step_list.h"
#include "lib/host_ops/function_ops.h"

namespace keen::dataflow {
namespace {

using Task = GuardedGraph::Task;

class LivenessAnalysis {
 public:
  LivenessAnalysis(BodyGraph& graph, const Frames& frames, const OpRegistry& ops)
      : graph_(graph),
        frames_(frames),
        merger_(guarded_, BuiltinRef(*ops.Find("Const"))),
        outputs_(graph.nodes.size()),
        done_(graph.nodes.size()),
        loops_(frames.frames.size()) {
    guarded_.loops.resize(frames.frames.size());
    for (const DType dtype : graph.argument_dtypes)
      arguments_.push_back({.value = guarded_.AddValue({dtype})});
  }

  absl::StatusOr<GuardedGraph> Run() && {
    for (const int node : frames_.order)
      KEEN_RETURN_IF_ERROR(AtNode(graph_.nodes[node].name, Visit(node)));
    for (const BodyGraph::Value& result : graph_.results) {
      KEEN_ASSIGN_OR_RETURN(const Edge edge, Find(result));
      guarded_.results.push_back(edge.value);
      if (result.node == BodyGraph::kArguments) continue;
      KEEN_RETURN_IF_ERROR(merger_.RequireLive(
          kOutermostFrame, edge.guard,
          absl::StrCat("Retval[", guarded_.results.size() - 1, "] does not have value: ",
                       graph_.nodes[result.node].name, " is in a branch that was not taken")));
    }
    return std::move(guarded_);
  }

 private:
  // What is known of a loop until its end.
  struct OpenLoop {
    Task task{Task::Kind::kLoop};
    absl::flat_hash_map<int, int> entered;  // by the value outside
    int is_first_turn = kNone;
    std::vector<std::pair<int, BodyGraph::Value>> back_edges;  // a variable, and its next value
    Edge end;
  };

  absl::StatusOr<Edge> Find(BodyGraph::Value value) const {
    const bool is_argument = value.node == BodyGraph::kArguments;
    const std::vector<Edge>& edges = is_argument ? arguments_ : outputs_[value.node];
    if (value.index >= 0 && value.index < std::ssize(edges)) return edges[value.index];
    if (!is_argument && done_[value.node].guard.is_dead) return done_[value.node];
    return InvalidArgument("uses output ", value.index, " of a node that has ", edges.size());
  }

  absl::Status Visit(int index) {
    BodyGraph::Node& node = graph_.nodes[index];
    const int loop = frames_.frame_of[index];
    const int end = frames_.frames[loop].end;
    if (index == end) return EndLoop(loop);
    std::vector<Edge> inputs;
    for (const BodyGraph::Value& input : node.inputs) {
      if (IsBackEdge(graph_, input, node)) continue;
      KEEN_ASSIGN_OR_RETURN(inputs.emplace_back(), Find(input));
    }

    // These two run even if what they wait for is dead.
    const FlowRole role = FlowRoleOf(*node.op);
    const bool is_lenient = role == FlowRole::kMerge || role == FlowRole::kControlTrigger;
    Task task;
    const auto follow = [&](const Edge& edge) {
      task.after.push_back(edge.task);
      if (!is_lenient) task.guard = Both(std::move(task.guard), edge.guard);
    };
    std::ranges::for_each(inputs, follow);
    for (const int source : node.control_inputs) {
      if (source == end) continue;
      follow(done_[source]);
      if (is_lenient && done_[source].guard.side == Side::kBody) task.guard.side = Side::kBody;
    }
    if (task.guard.tests.size() > kMaxNesting) {
      return Error(absl::StatusCode::kResourceExhausted, "branches are nested over ", kMaxNesting,
                   " deep");
    }
    if (role == FlowRole::kMerge) return Merge(index, std::move(task), inputs);
    if (task.guard.is_dead) {
      if (role == FlowRole::kEnter) loops_[loop].task.guard.is_dead = true;
      done_[index].guard.is_dead = true;
      return absl::OkStatus();
    }
    return VisitLive(index, std::move(task), inputs);
  }

  absl::Status VisitLive(int index, Task task, absl::Span<const Edge> inputs) {
    BodyGraph::Node& node = graph_.nodes[index];
    const int loop = frames_.frame_of[index];
    std::vector<int> operands;
    std::vector<DType> dtypes;
    for (const Edge& input : inputs) {
      operands.push_back(input.value);
      dtypes.push_back(guarded_.values[input.value].dtype);
    }
    if (!dtypes.empty() && dtypes[0] == DType::kVariant) UseVariantForm(node);
    KEEN_ASSIGN_OR_RETURN(const Signature signature, Bind(*node.op, node.attrs, dtypes));
    const FlowRole role = FlowRoleOf(*node.op);
    if (role == FlowRole::kEnter)
      return Enter(index, task, operands[0], signature.attr<bool>("is_constant"));
    if (role == FlowRole::kExit) return Exit(index, task.guard, operands[0]);
    if (role == FlowRole::kLoopCond && frames_.frames[loop].repeats)
      return LoopCond(index, std::move(task), operands[0]);

    if (IsConstantOp(*node.op)) {
      Finish(index, std::move(task),
             {guarded_.AddConstant(Bare(node), signature.output_dtypes[0])});
    } else if (role == FlowRole::kSwitch) {
      Finish(index, std::move(task), {operands[0], operands[0]});
      for (const bool holds : {false, true})
        Branch(loop, {operands[1], holds}, outputs_[index][holds ? 1 : 0].guard);
    } else if (role != FlowRole::kNone || OnlyForwards(node, dtypes)) {
      Finish(index, std::move(task), operands);
    } else {
      task.operands = std::move(operands);
      const int call = guarded_.AddCall(loop, task, Bare(node), signature.output_dtypes);
      Publish(index, {task.guard, kNone, call}, guarded_.tasks[call].results);
    }
    return absl::OkStatus();
  }

  static BodyGraph::Node Bare(const BodyGraph::Node& node) {
    return {node.name, node.op, node.attrs, node.device};
  }

  // A predicate has to be recognised behind these, on whichever device.
  static bool OnlyForwards(const BodyGraph::Node& node, absl::Span<const DType> dtypes) {
    const std::string& op = node.op->name;
    return op == "NoOp" || ((op == "Identity" || op == "PlaceholderWithDefault") &&
                            (node.device.empty() || dtypes[0] == DType::kBool));
  }

  void Publish(int index, const Edge& done, absl::Span<const int> values) {
    done_[index] = done;
    for (const int value : values) outputs_[index].push_back({done.guard, value, done.task});
  }

  // For a node that computes nothing.
  void Finish(int index, Task wait, absl::Span<const int> values) {
    const Guard guard = wait.guard;
    Publish(index, {guard, kNone, guarded_.AddTask(frames_.frame_of[index], std::move(wait))},
            values);
  }

  void Branch(int loop, Test test, Guard& guard) const {
    if (test.predicate == guarded_.loops[loop].predicate) {
      guard.Require(test.holds ? Side::kBody : Side::kExit);
    } else if (const std::optional<bool> known = ValueIfConstant(test.predicate)) {
      guard.is_dead = *known != test.holds;
    } else {
      guard.Require(test);
    }
  }

  std::optional<bool> ValueIfConstant(int predicate) const {
    const int constant = guarded_.values[predicate].constant;
    if (constant == kNone) return std::nullopt;
    const BodyGraph::Node& node = guarded_.nodes[constant];
    const auto& value = std::get<HostTensor>(node.attrs[node.op->FindAttr("value")]);
    if (value.type != TensorType{DType::kBool, {}}) return std::nullopt;
    return value.At<int>(0) != 0;
  }

  absl::Status Merge(int index, Task wait, absl::Span<const Edge> inputs) {
    const BodyGraph::Node& node = graph_.nodes[index];
    if (inputs.empty()) return InvalidArgument("Merge: has no input for its loop's first turn");
    std::vector<DType> dtypes;
    for (const Edge& input : inputs) {
      if (!input.guard.is_dead) dtypes.push_back(guarded_.values[input.value].dtype);
    }
    if (!dtypes.empty()) {
      dtypes.resize(node.inputs.size(), dtypes[0]);
      KEEN_RETURN_IF_ERROR(Bind(*node.op, node.attrs, dtypes).status());
      if (inputs.size() < node.inputs.size()) return MergeTurns(index, std::move(wait), inputs);
    }

    KEEN_ASSIGN_OR_RETURN(Merger::Merged merged, merger_.Merge(frames_.frame_of[index], inputs));
    merged.guard.Require(wait.guard.side);
    wait.guard = std::move(merged.guard);
    if (wait.guard.is_dead) {
      done_[index].guard.is_dead = true;
    } else {
      Finish(index, std::move(wait), {merged.value, merged.index});
    }
    return absl::OkStatus();
  }

  int AddVariable(int loop, int initial, int next) {
    const int value = guarded_.AddValue({guarded_.values[initial].dtype});
    guarded_.loops[loop].variables.push_back({value, initial, next});
    return value;
  }

  // A Merge that has a back edge is a variable of its loop.
  absl::Status MergeTurns(int index, Task wait, absl::Span<const Edge> inputs) {
    const BodyGraph::Node& node = graph_.nodes[index];
    const int loop = frames_.frame_of[index];
    const int next = IsBackEdge(graph_, node.inputs[0], node) ? 0 : 1;
    const int source = node.inputs[1 - next].node;
    if (node.inputs.size() != 2 || wait.guard.side != Side::kHeader ||
        source == BodyGraph::kArguments ||
        FlowRoleOf(*graph_.nodes[source].op) != FlowRole::kEnter) {
      return Error(absl::StatusCode::kUnimplemented,
                   "Merge: closes a loop, so expected one Enter and one NextIteration");
    }
    loops_[loop].back_edges.emplace_back(guarded_.loops[loop].variables.size(), node.inputs[next]);
    const int value = AddVariable(loop, inputs[0].value, kNone);
    KEEN_ASSIGN_OR_RETURN(const int first_index, merger_.Scalar(DType::kI32, 1 - next));
    KEEN_ASSIGN_OR_RETURN(const int later_index, merger_.Scalar(DType::kI32, next));
    Finish(index, std::move(wait), {value, AddVariable(loop, first_index, later_index)});
    return absl::OkStatus();
  }

  // A loop runs if all its Enters are live.
  absl::Status Enter(int index, const Task& outside, int value, bool is_constant) {
    const int loop = frames_.frame_of[index];
    OpenLoop& open = loops_[loop];
    open.task.guard = Both(std::move(open.task.guard), outside.guard);
    open.task.after.insert(open.task.after.end(), outside.after.begin(), outside.after.end());
    if (guarded_.values[value].constant == kNone) {
      const auto [entry, is_new] = open.entered.try_emplace(value);
      if (is_new) {
        entry->second = guarded_.AddValue({guarded_.values[value].dtype});
        open.task.operands.push_back(value);
        guarded_.loops[loop].entered.push_back(entry->second);
      }
      value = entry->second;
    }
    Edge inside;
    if (!is_constant && frames_.frames[loop].repeats) {
      KEEN_ASSIGN_OR_RETURN(const int yes, merger_.Scalar(DType::kBool, 1));
      KEEN_ASSIGN_OR_RETURN(const int no, merger_.Scalar(DType::kBool, 0));
      if (open.is_first_turn == kNone) open.is_first_turn = AddVariable(loop, yes, no);
      inside.guard.Require(Test{open.is_first_turn, true});
    }
    Publish(index, inside, {value});
    return absl::OkStatus();
  }

  absl::Status LoopCond(int index, Task wait, int condition) {
    const int loop = frames_.frame_of[index];
    if (guarded_.loops[loop].predicate != kNone)
      return InvalidArgument("is the second LoopCond of \"", frames_.frames[loop].name, "\"");
    KEEN_RETURN_IF_ERROR(merger_.RequireLive(loop, wait.guard, "a loop's condition is dead"));
    // A value of its own, so that no other Switch on the same condition is taken for the loop's.
    const int copy =
        guarded_.AddTask(loop, {Task::Kind::kCopy, {}, kNone, {condition}}, {DType::kBool});
    guarded_.loops[loop].predicate = guarded_.tasks[copy].results[0];
    wait.guard = {};
    wait.after.push_back(copy);
    Finish(index, std::move(wait), {guarded_.loops[loop].predicate});
    return absl::OkStatus();
  }

  absl::Status EndLoop(int loop) {
    OpenLoop& open = loops_[loop];
    open.end.guard = open.task.guard;
    if (open.end.guard.is_dead) return absl::OkStatus();
    if (frames_.frames[loop].repeats && guarded_.loops[loop].predicate == kNone)
      return InvalidArgument("the loop has no LoopCond that is live");
    for (const auto& [position, source] : open.back_edges) {
      KEEN_ASSIGN_OR_RETURN(Edge next, Find(source));
      const std::string& name = graph_.nodes[source.node].name;
      next.guard.Require(Side::kBody);
      KEEN_RETURN_IF_ERROR(merger_.RequireLive(
          loop, next.guard, absl::StrCat(name, " is dead, but its loop goes on")));
      GuardedGraph::Loop::Variable& variable = guarded_.loops[loop].variables[position];
      const DType dtype = guarded_.values[variable.value].dtype;
      if (guarded_.values[next.value].dtype != dtype)
        return InvalidArgument(name, " is not ", Name(dtype), ", as its loop variable is");
      variable.next = next.value;
    }
    open.task.index = loop;
    open.end.task = guarded_.AddTask(frames_.frames[loop].parent, std::move(open.task));
    return absl::OkStatus();
  }

  absl::Status Exit(int index, const Guard& inside, int value) {
    const int loop = frames_.frame_of[index];
    if (inside.side == Side::kBody)
      return Error(absl::StatusCode::kUnimplemented, "Exit: leaves a loop whose condition holds");
    Edge outside = loops_[loop].end;
    if (outside.guard.is_dead) {
      done_[index] = outside;
      return absl::OkStatus();
    }
    const auto hand_out = [&](int inner) {
      guarded_.loops[loop].exited.push_back(inner);
      return guarded_.tasks[outside.task].results.emplace_back(
          guarded_.AddValue({guarded_.values[inner].dtype, outside.task}));
    };
    if (!inside.tests.empty()) {
      KEEN_ASSIGN_OR_RETURN(const int is_live, merger_.Passes(loop, inside));
      outside.guard.Require(Test{hand_out(is_live), true});
    }
    Publish(index, outside, {hand_out(value)});
    return absl::OkStatus();
  }

  BodyGraph& graph_;
  const Frames& frames_;
  GuardedGraph guarded_;
  Merger merger_;
  std::vector<Edge> arguments_;
  std::vector<std::vector<Edge>> outputs_;  // by node; a dead one has none
  std::vector<Edge> done_;                  // by node, for control edges
  std::vector<OpenLoop> loops_;
};

}  // namespace

absl::StatusOr<GuardedGraph> GuardNodes(BodyGraph graph, const OpRegistry& ops) {
  KEEN_ASSIGN_OR_RETURN(const Frames frames, FindFrames(graph, BuiltinRef(*ops.Find("NoOp"))));
  return LivenessAnalysis(graph, frames, ops).Run();
}

}  // namespace keen::dataflow
