// The functions of a graph. Their bodies are checked when they are first called.
#ifndef KEEN_LIB_GRAPH_GRAPH_FUNCTIONS_H_
#define KEEN_LIB_GRAPH_GRAPH_FUNCTIONS_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "lib/formats/protos/graph.pb.h"
#include "lib/ops/registry.h"

namespace keen::graph {

struct GraphFunction {
  proto::FunctionDef def;
  OpDef op;  // the signature alone
};

// A copy shares the definitions, and so is a cheap way to undo changes.
class GraphFunctions {
 public:
  using Map = std::map<std::string, std::shared_ptr<const GraphFunction>>;

  explicit GraphFunctions(const OpRegistry& ops) : ops_(&ops) {}

  // Adding the same again does nothing. Another body or gradient for a name, or the name of an op,
  // is INVALID_ARGUMENT.
  absl::Status Add(const proto::FunctionDef& def);
  // Adds all, or nothing.
  absl::Status Add(const proto::FunctionDefLibrary& library);
  // INVALID_ARGUMENT if there is none. Nodes that call it keep its signature.
  absl::Status Remove(const std::string& name);

  // Null if there is none.
  std::shared_ptr<const GraphFunction> Find(absl::string_view name) const;
  const Map& by_name() const { return functions_; }
  // The name of each function's gradient function, where it has one.
  const std::map<std::string, std::string>& gradients() const { return gradients_; }
  proto::FunctionDefLibrary ToLibrary() const;

 private:
  absl::Status SetGradient(const std::string& function, const std::string& gradient);

  const OpRegistry* ops_;
  Map functions_;
  std::map<std::string, std::string> gradients_;
};

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_GRAPH_FUNCTIONS_H_
