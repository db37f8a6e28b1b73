// The tasks that choose among values which may be dead.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_MERGING_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_MERGING_H_

#include <map>
#include <string>

#include "lib/graph/functions/dataflow/guarded_graph.h"

namespace keen::dataflow {

// What an edge of the original graph carries. A control edge has no value.
struct Edge {
  Guard guard;
  int value = kNone;
  int task = kNone;  // to wait for
};

class Merger {
 public:
  Merger(GuardedGraph& graph, OpRef constant_op)
      : graph_(graph), constant_op_(std::move(constant_op)) {}

  // A constant of bool or i32.
  absl::StatusOr<int> Scalar(DType dtype, int number);

  struct Merged {
    Guard guard;
    int value = kNone;
    int index = kNone;
  };
  // One of `inputs` that is live, and its position.
  absl::StatusOr<Merged> Merge(int loop, absl::Span<const Edge> inputs);

  // A value that says whether the guard's tests pass.
  absl::StatusOr<int> Passes(int loop, const Guard& guard);
  // Makes a run fail with `message` if it is at the guard's side, and the tests do not pass.
  absl::Status RequireLive(int loop, const Guard& guard, std::string message);

 private:
  // Under `common`: the value of the first of `options` that is live, or else `otherwise`.
  int Choose(int loop, const Guard& common, absl::Span<const Edge> options, int otherwise);
  absl::StatusOr<int> AnyPasses(int loop, const Guard& common, std::vector<Edge> options);

  GuardedGraph& graph_;
  const OpRef constant_op_;
  std::map<std::pair<DType, int>, int> scalars_;
};

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_MERGING_H_
