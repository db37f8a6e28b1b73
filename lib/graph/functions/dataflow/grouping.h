// Brings together the tasks that one If can run.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GROUPING_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GROUPING_H_

#include <vector>

#include "lib/graph/functions/dataflow/guarded_graph.h"

namespace keen::dataflow {

// `tasks` have passed their first `depth` tests. Each group is a task that has no more tests, or
// tasks whose next tests have the same predicate. It needs only the groups before it. Few groups
// share a predicate, and tasks with state keep their order unless they are in one.
std::vector<std::vector<int>> GroupTasks(const GuardedGraph& graph, absl::Span<const int> tasks,
                                         size_t depth);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GROUPING_H_
