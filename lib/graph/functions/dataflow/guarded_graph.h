// A graph of TensorFlow 1 without its routing nodes: each task has a guard instead.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GUARDED_GRAPH_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GUARDED_GRAPH_H_

#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "lib/graph/functions/body_graph.h"
#include "lib/graph/functions/dataflow/guard.h"

namespace keen::dataflow {

inline constexpr int kNone = -1;

// Values, tasks, loops and nodes are named by their positions.
struct GuardedGraph {
  struct Value {
    DType dtype;
    int task = kNone;      // the one that gives it
    int constant = kNone;  // a node, which is copied to wherever the value is used
  };

  struct Task {
    enum class Kind : uint8_t {
      kWait,    // only keeps other tasks in order
      kCall,    // of the node `index`
      kCopy,    // gives its operand
      kChoice,  // gives the first operand if the guard's last test passes, and else the second
      kLoop,    // runs the loop `index`
    };

    Kind kind = Kind::kWait;
    Guard guard;
    int index = kNone;
    std::vector<int> operands;
    std::vector<int> results;
    std::vector<int> after;  // earlier tasks of the same loop
  };

  struct Loop {
    struct Variable {
      int value;
      int initial;
      int next;
    };

    std::vector<int> tasks;
    std::vector<int> entered;  // what its task's operands are called inside
    std::vector<int> exited;   // likewise for the results
    std::vector<Variable> variables;
    int predicate = kNone;  // unless the header runs only once
  };

  // These return the task, which also comes after those that give its operands and predicates.
  int AddCall(int loop, Task task, BodyGraph::Node node, absl::Span<const DType> result_dtypes);
  int AddTask(int loop, Task task, absl::Span<const DType> result_dtypes = {});
  int AddValue(Value value) {
    values.push_back(value);
    return static_cast<int>(values.size()) - 1;
  }
  int AddConstant(BodyGraph::Node node, DType dtype);

  std::vector<BodyGraph::Node> nodes;  // without their edges
  std::vector<Value> values;           // The arguments come first.
  std::vector<Task> tasks;
  std::vector<Loop> loops;  // The first is the graph itself.
  std::vector<int> results;
};

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_GUARDED_GRAPH_H_
