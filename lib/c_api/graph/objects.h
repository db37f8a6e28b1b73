// The objects behind the C types of graphs and functions.
#ifndef KEEN_LIB_C_API_GRAPH_OBJECTS_H_
#define KEEN_LIB_C_API_GRAPH_OBJECTS_H_

#include <memory>
#include <vector>

#include "lib/c_api/boundary.h"
#include "lib/graph/graph.h"

namespace keen {
struct TracedFunction;
}  // namespace keen

// A session shares the graph, and so keeps it alive.
struct TF_Graph {
  std::shared_ptr<keen::graph::Graph> value;
};

struct TF_Function {
  keen::proto::FunctionDef def;
  std::shared_ptr<const keen::TracedFunction> traced;  // null unless a trace made it
};

namespace keen::c_api {

inline const graph::Node* Unwrap(const TF_Operation* oper) {
  return reinterpret_cast<const graph::Node*>(oper);
}
inline TF_Operation* Wrap(const graph::Node* node) {
  return reinterpret_cast<TF_Operation*>(const_cast<graph::Node*>(node));
}
inline graph::Port Unwrap(TF_Output output) { return {Unwrap(output.oper), output.index}; }
inline graph::Port Unwrap(TF_Input input) { return {Unwrap(input.oper), input.index}; }
inline TF_Output Wrap(graph::Port output) { return {Wrap(output.node), output.index}; }

// INVALID_ARGUMENT for a negative count, or a null array that should have elements.
template <typename T>
absl::Status CheckArray(absl::string_view name, const T* items, int64_t count) {
  if (count < 0) return InvalidArgument(name, " has length ", count);
  if (count > 0 && items == nullptr) return InvalidArgument(name, " is null");
  return absl::OkStatus();
}

// A client's array of TF_Output or TF_Operation*. Graph::CheckOutput and CheckNode check each.
template <typename T>
auto UnwrapEach(absl::string_view name, const T* items, int count)
    -> absl::StatusOr<std::vector<decltype(Unwrap(*items))>> {
  KEEN_RETURN_IF_ERROR(CheckArray(name, items, count));
  std::vector<decltype(Unwrap(*items))> unwrapped;
  unwrapped.reserve(count);
  for (int i = 0; i < count; ++i) unwrapped.push_back(Unwrap(items[i]));
  return unwrapped;
}

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_GRAPH_OBJECTS_H_
