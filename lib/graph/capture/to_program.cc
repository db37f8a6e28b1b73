#include "lib/graph/capture/to_program.h"

#include "lib/graph/binding.h"
#include "lib/graph/evaluation.h"
#include "lib/ops/builder/complex.h"
#include "lib/ops/inline_expansion.h"

namespace keen {
namespace {

using graph::Node;
using graph::Port;

template <typename... Parts>
absl::Status NotInDialect(const Parts&... parts) {
  return Error(absl::StatusCode::kUnimplemented, parts...);
}

class GraphExpander {
 public:
  explicit GraphExpander(const graph::Graph& graph) : graph_(graph) {}

  absl::Status AddParameter(Port port) {
    const ValueInfo& info = InfoOf(port);
    // A captured variable stands for its value.
    const HeldType given = info.dtype == DType::kResource && !info.contents.empty()
                               ? info.contents[0]
                               : HeldType{info.dtype, info.shape};
    const TensorType type{given.dtype, given.shape.sizes};
    if (!IsStatic(given.shape) || !(kMachineTypes | kComplexTypes).Contains(given.dtype)) {
      return NotInDialect("parameter ", program_.inputs.size(), " is ", Name(given.dtype),
                          ToString(given.shape), "; expected numbers of a static shape");
    }
    KEEN_RETURN_IF_ERROR(CheckType(type));
    values_[port] = {type, program_.value_count()};
    program_.inputs.push_back(ops::StoredType(type));
    return absl::OkStatus();
  }

  absl::Status AddNode(const Node& node) {
    if (values_.contains(Port{&node, 0})) return absl::OkStatus();
    if (node.op->name == "ReadVariableOp") {
      const Value held = values_.at(node.inputs[0]);
      values_[{&node, 0}] = held;
      return absl::OkStatus();
    }
    return node.op->name == "Const" ? AddConstant(node) : AddExpansion(node);
  }

  Program Finish(absl::Span<const Port> results) {
    for (Port result : results) program_.results.push_back(values_.at(result).id);
    program_.RemoveDeadInstructions();
    return std::move(program_);
  }

 private:
  struct Value {
    TensorType type;
    ValueId id;
  };

  absl::StatusOr<HostTensor> ConstantAt(Port port) const {
    KEEN_ASSIGN_OR_RETURN(std::optional<HostTensor> value, EvaluateConstant(graph_, port));
    if (value) return *std::move(value);
    return NotInDialect("a shape depends on \"", port.node->name(), "\", which is not a constant");
  }

  absl::Status AddConstant(const Node& node) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor tensor, ConstantAt({&node, 0}));
    KEEN_ASSIGN_OR_RETURN(const ValueId id, AppendConstant(tensor, program_));
    values_[{&node, 0}] = {tensor.type, id};
    return absl::OkStatus();
  }

  absl::Status AddExpansion(const Node& node) {
    if (!node.op->expand)
      return NotInDialect(node.op->name, " runs on the host, and has no form in the dialect");
    std::vector<DType> dtypes;
    std::vector<TensorType> types;
    std::vector<ValueId> operands;
    for (Port input : node.inputs) {
      const Value& value = values_.at(input);
      dtypes.push_back(value.type.dtype);
      types.push_back(value.type);
      operands.push_back(value.id);
    }
    KEEN_ASSIGN_OR_RETURN(const graph::Binding binding,
                          graph::BindNode(*node.op, node.def.attr(), dtypes));
    if (!binding.can_expand) return NotInDialect(node.op->name, " has no form in the dialect");
    std::vector<HostTensor> constants;
    for (int position : binding.signature.constant_inputs) {
      KEEN_ASSIGN_OR_RETURN(constants.emplace_back(), ConstantAt(node.inputs[position]));
    }
    KEEN_ASSIGN_OR_RETURN(const Expansion expansion, Expand(binding.signature, types, constants));
    KEEN_ASSIGN_OR_RETURN(const std::vector<ValueId> results,
                          InlineExpansion(expansion, operands, program_));
    for (int i = 0; i < results.size(); ++i)
      values_[{&node, i}] = {expansion.results[i].type, results[i]};
    return absl::OkStatus();
  }

  const graph::Graph& graph_;
  Program program_;
  absl::flat_hash_map<Port, Value> values_;
};

}  // namespace

absl::StatusOr<Program> ToProgram(const graph::Graph& graph, absl::Span<const Port> parameters,
                                  absl::Span<const Port> results) {
  const auto lock = graph.Lock();
  GraphExpander expander(graph);
  for (Port parameter : parameters) KEEN_RETURN_IF_ERROR(expander.AddParameter(parameter));
  // A tracer adds each node after its inputs.
  for (int id = 0; id < graph.node_count(); ++id) {
    const Node& node = graph.node(id);
    KEEN_RETURN_IF_ERROR(WithContext(node.name(), expander.AddNode(node)));
  }
  return expander.Finish(results);
}

}  // namespace keen
