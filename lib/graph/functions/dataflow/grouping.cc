#include "lib/graph/functions/dataflow/grouping.h"

#include <algorithm>
#include <set>

#include "absl/container/flat_hash_map.h"

namespace keen::dataflow {
namespace {

using Task = GuardedGraph::Task;

class Grouper {
 public:
  Grouper(const GuardedGraph& graph, absl::Span<const int> tasks, size_t depth)
      : graph_(graph), depth_(depth) {
    for (const int task : tasks) states_.try_emplace(task);
    for (const int task : tasks) {
      for (const int earlier : graph.tasks[task].after) {
        const auto found = states_.find(earlier);
        if (found == states_.end()) continue;
        found->second.followers.push_back(task);
        ++states_.at(task).waiting_for;
      }
      if (states_.at(task).waiting_for == 0) MakeReady(task);
    }
  }

  std::vector<std::vector<int>> Run() {
    std::vector<std::vector<int>> groups;
    while (!ready_.empty()) {
      const int first = ready_.begin()->second;
      std::vector<int>& group = groups.emplace_back();
      const int predicate = PredicateOf(first);
      if (predicate == kNone) Take(first, group);
      while (!by_predicate_[predicate].empty()) {
        for (const int task : std::exchange(by_predicate_[predicate], {})) Take(task, group);
      }
      std::ranges::sort(group);
    }
    return groups;
  }

 private:
  struct State {
    std::vector<int> followers;
    int waiting_for = 0;
  };

  int PredicateOf(int task) const {
    const std::vector<Test>& tests = graph_.tasks[task].guard.tests;
    return tests.size() > depth_ ? tests[depth_].predicate : kNone;
  }

  // What has neither a test nor state goes first, since a branch may be waiting for it.
  std::pair<bool, int> RankOf(int index) const {
    const Task& task = graph_.tasks[index];
    const bool has_state =
        task.kind == Task::Kind::kLoop ||
        (task.kind == Task::Kind::kCall && graph_.nodes[task.index].op->is_stateful);
    return {has_state || PredicateOf(index) != kNone, index};
  }

  void MakeReady(int task) {
    ready_.insert(RankOf(task));
    if (const int predicate = PredicateOf(task); predicate != kNone)
      by_predicate_[predicate].push_back(task);
  }

  void Take(int task, std::vector<int>& group) {
    ready_.erase(RankOf(task));
    group.push_back(task);
    for (const int follower : states_.at(task).followers) {
      if (--states_.at(follower).waiting_for == 0) MakeReady(follower);
    }
  }

  const GuardedGraph& graph_;
  const size_t depth_;
  absl::flat_hash_map<int, State> states_;
  std::set<std::pair<bool, int>> ready_;
  absl::flat_hash_map<int, std::vector<int>> by_predicate_;  // those that are ready
};

}  // namespace

std::vector<std::vector<int>> GroupTasks(const GuardedGraph& graph, absl::Span<const int> tasks,
                                         size_t depth) {
  return Grouper(graph, tasks, depth).Run();
}

}  // namespace keen::dataflow
