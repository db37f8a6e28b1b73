#include "lib/graph/functions/dataflow/guarded_graph.h"

namespace keen::dataflow {

int GuardedGraph::AddCall(int loop, Task task, BodyGraph::Node node,
                          absl::Span<const DType> result_dtypes) {
  task.kind = Task::Kind::kCall;
  task.index = static_cast<int>(nodes.size());
  nodes.push_back(std::move(node));
  return AddTask(loop, std::move(task), result_dtypes);
}

int GuardedGraph::AddTask(int loop, Task task, absl::Span<const DType> result_dtypes) {
  const int index = static_cast<int>(tasks.size());
  for (const int operand : task.operands) task.after.push_back(values[operand].task);
  for (const Test test : task.guard.tests) task.after.push_back(values[test.predicate].task);
  std::erase(task.after, kNone);
  for (const DType dtype : result_dtypes) task.results.push_back(AddValue({dtype, index}));
  tasks.push_back(std::move(task));
  loops[loop].tasks.push_back(index);
  return index;
}

int GuardedGraph::AddConstant(BodyGraph::Node node, DType dtype) {
  nodes.push_back(std::move(node));
  return AddValue({dtype, kNone, static_cast<int>(nodes.size()) - 1});
}

}  // namespace keen::dataflow
