// Records a context's calls as nodes of a graph.
#ifndef KEEN_LIB_GRAPH_CAPTURE_GRAPH_TRACER_H_
#define KEEN_LIB_GRAPH_CAPTURE_GRAPH_TRACER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lib/graph/graph.h"
#include "lib/runtime/context/context.h"

namespace keen {

// An output of a node.
class TracedValue : public IndirectValue {
 public:
  TracedValue(std::shared_ptr<graph::Graph> graph, graph::Port port)
      : graph_(std::move(graph)), port_(port) {}

  graph::Port port() const { return port_; }

  absl::StatusOr<const Tensor*> Await() const override;
  absl::StatusOr<PartialShape> Shape() const override;

 private:
  const std::shared_ptr<graph::Graph> graph_;
  const graph::Port port_;
};

class GraphTracer : public Tracer {
 public:
  // A context that traces into `graph`. The nodes' names start with `prefix`.
  static absl::StatusOr<Ref<Context>> NewContext(std::shared_ptr<graph::Graph> graph,
                                                 std::string prefix);
  // Null unless the context is one of those.
  static GraphTracer* Of(const Context& context) {
    return dynamic_cast<GraphTracer*>(context.tracer());
  }

  GraphTracer(std::shared_ptr<graph::Graph> graph, std::string prefix)
      : graph_(std::move(graph)), prefix_(std::move(prefix)) {}

  graph::Graph& graph() const { return *graph_; }
  // Nodes that touch state are chained by control edges. This is the last of them, or null.
  const graph::Node* last_stateful() const { return last_stateful_; }

  // A new handle each time.
  Ref<Handle> HandleOf(graph::Port port) const;
  // A handle that is not traced becomes a Const node.
  absl::StatusOr<graph::Port> PortOf(const Handle& value);
  // What to call the node of the next call, instead of after its op.
  void NameNext(std::string name);

  absl::Status Record(const CallSite& site, const OpCall& call, Handles& outputs) override;

 protected:
  // Gives the graph the functions among `names`, and those that they call in turn.
  absl::Status ShareFunctions(Context& context, std::vector<std::string> names);
  const std::map<std::string, std::shared_ptr<const Function>>& callees() const { return callees_; }

 private:
  absl::Status AddNode(const CallSite& site, const OpCall& call, absl::string_view name,
                       Handles& outputs);

  const std::shared_ptr<graph::Graph> graph_;
  const std::string prefix_;
  // Under the graph's lock.
  std::string next_name_;
  const graph::Node* last_stateful_ = nullptr;
  std::map<std::string, std::shared_ptr<const Function>> callees_;
};

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_CAPTURE_GRAPH_TRACER_H_
