#include "lib/graph/functions/dataflow/structuring.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "lib/graph/functions/dataflow/array_reads.h"
#include "lib/graph/functions/dataflow/dataflow_ops.h"
#include "lib/graph/functions/dataflow/frames.h"
#include "lib/graph/functions/dataflow/grouping.h"
#include "lib/graph/functions/dataflow/liveness.h"
#include "lib/graph/functions/dataflow/lowered_ops.h"

namespace keen::dataflow {
namespace {

using Task = GuardedGraph::Task;
using Loop = GuardedGraph::Loop;

// A loop's header is written twice, so loops in the conditions of loops would grow without bound.
constexpr size_t kMaxCopiesOfLoop = 16;

// A body that is being written. Its nodes run in the order in which they are added.
class Scope {
 public:
  Scope(const GuardedGraph& guarded, int nesting) : nesting(nesting), guarded_(guarded) {}

  void Bind(int value, BodyGraph::Value local) { locals_[value] = local; }
  BodyGraph::Value AddArgument(int value) {
    graph.argument_dtypes.push_back(guarded_.values[value].dtype);
    arguments.push_back(value);
    return locals_[value] = {BodyGraph::kArguments, static_cast<int>(arguments.size()) - 1};
  }

  // What it has not seen becomes an argument.
  BodyGraph::Value Use(int value) {
    if (const auto found = locals_.find(value); found != locals_.end()) return found->second;
    const auto& [dtype, task, constant] = guarded_.values[value];
    if (constant != kNone) return locals_[value] = {Add(guarded_.nodes[constant])};
    if (!skipped.contains(task)) return AddArgument(value);
    const auto [dead, is_new] = dead_values_.try_emplace(dtype);
    if (is_new) dead->second = Add({.op = MakeDeadValue(dtype)});
    return {dead->second};
  }
  std::vector<BodyGraph::Value> Use(absl::Span<const int> values) {
    std::vector<BodyGraph::Value> locals;
    for (const int value : values) locals.push_back(Use(value));
    return locals;
  }
  // All at once, since one's source may be another.
  void Assign(absl::Span<const int> values, absl::Span<const int> sources) {
    const std::vector<BodyGraph::Value> locals = Use(sources);
    for (size_t i = 0; i < values.size(); ++i) Bind(values[i], locals[i]);
  }

  int Add(BodyGraph::Node node, absl::Span<const int> operands = {},
          absl::Span<const int> results = {}) {
    node.inputs = Use(operands);
    const int index = static_cast<int>(graph.nodes.size());
    if (index > 0) node.control_inputs = {index - 1};
    node.is_target = true;
    graph.nodes.push_back(std::move(node));
    for (int i = 0; i < std::ssize(results); ++i) Bind(results[i], {index, i});
    return index;
  }

  const int nesting;
  BodyGraph graph;
  std::vector<int> arguments;
  // For a branch: the outcome of its test, and the tasks of the other branch.
  bool holds = true;
  absl::flat_hash_set<int> skipped;

 private:
  const GuardedGraph& guarded_;
  absl::flat_hash_map<int, BodyGraph::Value> locals_;
  absl::flat_hash_map<DType, int> dead_values_;
};

template <typename Function>
void ForEachUse(const Task& task, Function function) {
  if (task.kind == Task::Kind::kWait) return;
  std::ranges::for_each(task.operands, function);
  std::ranges::for_each(task.guard.tests, function, &Test::predicate);
}

class Structurer {
 public:
  explicit Structurer(GuardedGraph graph)
      : graph_(std::move(graph)), uses_(graph_.values.size()), copies_(graph_.tasks.size()) {
    CountUses();
  }

  absl::StatusOr<BodyGraph> Run(size_t argument_count) {
    Scope scope(graph_, /*nesting=*/0);
    for (int value = 0; value < argument_count; ++value) scope.AddArgument(value);
    KEEN_RETURN_IF_ERROR(Write(graph_.loops[kOutermostFrame].tasks, 0, scope));
    scope.graph.results = scope.Use(graph_.results);
    if (scope.arguments.size() == argument_count) return std::move(scope.graph);
    return InvalidArgument("a loop uses a value before its turn has computed it");
  }

 private:
  // Also drops the choices that nothing reads.
  void CountUses() {
    const auto count = [&](int value) { ++uses_[value]; };
    std::ranges::for_each(graph_.results, count);
    for (const Loop& loop : graph_.loops) {
      std::ranges::for_each(loop.exited, count);
      for (const Loop::Variable& variable : loop.variables) {
        if (variable.next != kNone) count(variable.next);
      }
    }
    for (Task& task : std::views::reverse(graph_.tasks)) {
      if (task.kind == Task::Kind::kChoice && uses_[task.results[0]] == 0)
        task.kind = Task::Kind::kWait;
      ForEachUse(task, count);
    }
  }

  // Those of `values` and of the tasks' results that anything else uses.
  std::vector<int> UsedOutside(absl::Span<const int> tasks, std::vector<int> values = {}) const {
    absl::flat_hash_map<int, int> inside;
    for (const int index : tasks) {
      const Task& task = graph_.tasks[index];
      ForEachUse(task, [&](int value) { ++inside[value]; });
      values.insert(values.end(), task.results.begin(), task.results.end());
    }
    std::erase_if(values, [&](int value) { return uses_[value] == inside[value]; });
    return values;
  }

  // `tasks` have passed their first `depth` tests.
  absl::Status Write(absl::Span<const int> tasks, size_t depth, Scope& scope) {
    if (scope.nesting > kMaxNesting) {
      return Error(absl::StatusCode::kResourceExhausted, "loops and branches are nested over ",
                   kMaxNesting, " deep");
    }
    for (const std::vector<int>& group : GroupTasks(graph_, tasks, depth)) {
      const bool has_test = graph_.tasks[group[0]].guard.tests.size() > depth;
      KEEN_RETURN_IF_ERROR(has_test ? WriteIf(group, depth, scope) : WriteTask(group[0], scope));
    }
    return absl::OkStatus();
  }

  absl::Status WriteTask(int index, Scope& scope) {
    const Task& task = graph_.tasks[index];
    switch (task.kind) {
      case Task::Kind::kWait:
        break;
      case Task::Kind::kCall:
        scope.Add(graph_.nodes[task.index], task.operands, task.results);
        break;
      case Task::Kind::kCopy:
        scope.Assign(task.results, task.operands);
        break;
      case Task::Kind::kChoice:
        scope.Assign(task.results,
                     {task.operands[task.guard.tests.back().holds == scope.holds ? 0 : 1]});
        break;
      case Task::Kind::kLoop:
        if (++copies_[index] > kMaxCopiesOfLoop) {
          return Error(absl::StatusCode::kResourceExhausted,
                       "loops are nested too deep in the conditions of loops");
        }
        scope.Assign(graph_.loops[task.index].entered, task.operands);
        KEEN_RETURN_IF_ERROR(WriteLoop(graph_.loops[task.index], scope));
        scope.Assign(task.results, graph_.loops[task.index].exited);
        break;
    }
    return absl::OkStatus();
  }

  absl::Status WriteIf(absl::Span<const int> group, size_t depth, Scope& scope) {
    const auto waits = [&](int task) { return graph_.tasks[task].kind == Task::Kind::kWait; };
    if (std::ranges::all_of(group, waits)) return absl::OkStatus();
    const std::vector<int> results = UsedOutside(group);
    std::vector<int> operands = {graph_.tasks[group[0]].guard.tests[depth].predicate};
    std::vector<BodyGraph> branches;
    for (const bool holds : {true, false}) {
      Scope branch(graph_, scope.nesting + 1);
      branch.holds = holds;
      std::vector<int> taken;
      for (const int index : group) {
        const Task& task = graph_.tasks[index];
        const bool chooses_here =
            task.kind == Task::Kind::kChoice && task.guard.tests.size() == depth + 1;
        if (chooses_here || task.guard.tests[depth].holds == holds) {
          taken.push_back(index);
        } else {
          branch.skipped.insert(index);
        }
      }
      KEEN_RETURN_IF_ERROR(Write(taken, depth + 1, branch));
      branch.graph.results = branch.Use(results);
      operands.insert(operands.end(), branch.arguments.begin(), branch.arguments.end());
      branches.push_back(std::move(branch.graph));
    }
    KEEN_ASSIGN_OR_RETURN(OpRef op, MakeIf(std::move(branches[0]), std::move(branches[1])));
    scope.Add({.op = std::move(op)}, operands, results);
    return absl::OkStatus();
  }

  // The header runs once before the While. Each turn is the body, and then the header again.
  absl::Status WriteLoop(const Loop& loop, Scope& scope) {
    std::array<std::vector<int>, 3> sides;
    for (const int task : loop.tasks)
      sides[static_cast<int>(graph_.tasks[task].guard.side)].push_back(task);
    const auto& [header, body, exit] = sides;
    std::vector<int> variables;
    std::vector<int> initial;
    std::vector<int> next;
    for (const Loop::Variable& variable : loop.variables) {
      if (uses_[variable.value] == 0) continue;
      variables.push_back(variable.value);
      initial.push_back(variable.initial);
      next.push_back(variable.next);
    }
    scope.Assign(variables, initial);
    KEEN_RETURN_IF_ERROR(Write(header, 0, scope));
    if (loop.predicate == kNone) return absl::OkStatus();

    Scope turn(graph_, scope.nesting + 1);
    for (const int value : UsedOutside(header, variables)) turn.AddArgument(value);
    const size_t carried = turn.arguments.size();
    KEEN_RETURN_IF_ERROR(Write(body, 0, turn));
    turn.Assign(variables, next);
    KEEN_RETURN_IF_ERROR(Write(header, 0, turn));
    std::vector<int> state = turn.arguments;
    state.push_back(loop.predicate);
    turn.graph.results = turn.Use(state);
    KEEN_ASSIGN_OR_RETURN(OpRef op, MakeWhile(std::move(turn.graph)));
    scope.Add({.op = std::move(op)}, state, absl::MakeSpan(state).first(carried));
    return Write(exit, 0, scope);
  }

  GuardedGraph graph_;
  std::vector<int> uses_;       // by value
  std::vector<size_t> copies_;  // by task
};

}  // namespace

absl::StatusOr<BodyGraph> Structured(BodyGraph graph, const OpRegistry& ops) {
  const auto routes = [](const BodyGraph::Node& node) {
    return FlowRoleOf(*node.op) != FlowRole::kNone;
  };
  if (std::ranges::none_of(graph.nodes, routes)) return graph;
  std::vector<OpRef> consulted = graph.consulted;
  for (const BodyGraph::Node& node : graph.nodes) {
    if (IsFunction(node.op)) consulted.push_back(node.op);
  }
  const size_t argument_count = graph.argument_dtypes.size();
  KEEN_RETURN_IF_ERROR(ReadArraysAsLists(graph, ops));
  KEEN_ASSIGN_OR_RETURN(GuardedGraph guarded, GuardNodes(std::move(graph), ops));
  KEEN_ASSIGN_OR_RETURN(graph, Structurer(std::move(guarded)).Run(argument_count));
  graph.consulted = std::move(consulted);
  return graph;
}

}  // namespace keen::dataflow
