#include "lib/graph/evaluation.h"

#include <algorithm>

#include "lib/graph/call_inference.h"
#include "lib/graph/inference.h"

namespace keen::graph {
namespace {

constexpr int64_t kMaxEvaluatedElements = int64_t{1} << 24;
constexpr size_t kMaxEvaluatedBytes = size_t{1} << 30;

std::vector<const Node*> UnknownSources(const Node& node) {
  std::vector<const Node*> sources;
  if (!node.op || !node.op->expand) return sources;
  for (Port input : node.inputs) {
    if (!InfoOf(input).is_constant()) sources.push_back(input.node);
  }
  return sources;
}

}  // namespace

absl::StatusOr<std::vector<ValueInfo>> Infer(const Node& node, std::vector<ValueInfo> inputs,
                                             int64_t max_elements) {
  if (!node.op) return Error(absl::StatusCode::kNotFound, "there is no op ", node.def.op());
  std::vector<DType> dtypes;
  dtypes.reserve(inputs.size());
  for (const ValueInfo& input : inputs) dtypes.push_back(input.dtype);
  KEEN_ASSIGN_OR_RETURN(Binding binding, BindNode(*node.op, node.def.attr(), dtypes));
  binding.is_builtin = !node.is_call;
  if (!node.is_call && node.op->FindAttr("f") == kNoAttr)
    return InferOutputs(binding, node.def.attr(), std::move(inputs), max_elements);
  KEEN_ASSIGN_OR_RETURN(auto outputs, InferOutputs(binding, node.def.attr(), inputs, max_elements));
  InferCallResults(node, inputs, outputs);
  return outputs;
}

absl::StatusOr<std::optional<HostTensor>> EvaluateConstant(const Graph& graph, Port output) {
  const auto lock = graph.Lock();
  KEEN_RETURN_IF_ERROR(graph.CheckOutput(output));
  absl::flat_hash_map<Port, ValueInfo> evaluated;
  const auto best_known = [&](Port port) -> const ValueInfo& {
    const auto found = evaluated.find(port);
    return found == evaluated.end() ? InfoOf(port) : found->second;
  };
  size_t bytes = 0;
  for (const Node* node : PostOrder({output.node}, UnknownSources)) {
    std::vector<ValueInfo> inputs;
    inputs.reserve(node->inputs.size());
    for (Port input : node->inputs) inputs.push_back(best_known(input));
    auto outputs = Infer(*node, std::move(inputs), kMaxEvaluatedElements);
    for (int i = 0; outputs.ok() && i < outputs->size(); ++i) {
      ValueInfo& info = (*outputs)[i];
      if (!info.value) continue;
      bytes += info.value->type.byte_size();
      evaluated[{node, i}] = std::move(info);
    }
    if (bytes > kMaxEvaluatedBytes) break;
  }
  const ValueInfo& info = best_known(output);
  return info.is_constant() ? info.value : std::nullopt;
}

}  // namespace keen::graph
