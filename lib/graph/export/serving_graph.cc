// The graph that sessions load: a call for each signature, the variables and their saver.
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/graph/export/model.h"
#include "lib/graph/graph_def.h"
#include "lib/graph/to_function.h"
#include "lib/ops/named_attrs.h"
#include "lib/support/string_elements.h"

namespace keen::saved_model {
namespace {

using graph::Graph;
using graph::Node;
using graph::Port;
using Ports = std::vector<Port>;

absl::StatusOr<Port> Add(Graph& graph, absl::string_view op_name, absl::string_view name,
                         const Ports& inputs, decltype(NamedAttrs::attrs) attrs = {}) {
  const OpDef& op = *graph.ops().Find(op_name);
  KEEN_ASSIGN_OR_RETURN(const Node* node, graph.Add(op, PositionAttrs(op, {"", std::move(attrs)}),
                                                    inputs, ToIdentifier(name)));
  return Port{node, 0};
}

absl::StatusOr<Port> AddPlaceholder(Graph& graph, absl::string_view name, DType dtype,
                                    const PartialShape& shape) {
  return Add(graph, "Placeholder", name, {}, {{"dtype", dtype}, {"shape", shape}});
}

absl::StatusOr<Port> AddRead(Graph& graph, Port handle, const Model::Weight& weight) {
  return Add(graph, "ReadVariableOp", "read", {handle}, {{"dtype", weight.value.type.dtype}});
}

absl::StatusOr<Port> AddStrings(Graph& graph, absl::string_view name, const Dims& shape,
                                absl::Span<const std::string> texts) {
  KEEN_ASSIGN_OR_RETURN(HostTensor value, HostTensor::Allocate({DType::kString, shape}));
  for (int64_t i = 0; i < std::ssize(texts); ++i) SetString(value, i, texts[i]);
  return Add(graph, "Const", name, {}, {{"dtype", DType::kString}, {"value", std::move(value)}});
}

// `outputs` are in the order of the function's results.
absl::StatusOr<const Node*> AddCall(Graph& graph, absl::string_view name,
                                    const std::string& function, const Ports& inputs,
                                    absl::Span<const Model::Argument> outputs) {
  std::vector<DType> input_dtypes;
  for (const Port input : inputs) input_dtypes.push_back(InfoOf(input).dtype);
  std::vector<DType> output_dtypes;
  proto::AttrValue shapes;
  for (const Model::Argument& output : outputs) {
    output_dtypes.push_back(output.dtype);
    *shapes.mutable_list()->add_shape() = ToProto(output.shape);
  }
  KEEN_ASSIGN_OR_RETURN(const Port call,
                        Add(graph, "StatefulPartitionedCall", name, inputs,
                            {{"f", std::make_shared<const NamedAttrs>(NamedAttrs{function, {}})},
                             {"Tin", input_dtypes},
                             {"Tout", output_dtypes}}));
  KEEN_RETURN_IF_ERROR(graph.SetAttr(call.node, "_output_shapes", &shapes));
  return call.node;
}

absl::StatusOr<proto::FunctionDef> MakeServingFunction(const OpRegistry& ops, const Model& model,
                                                       const Model::Signature& signature) {
  Graph graph(ops);
  graph::FunctionSpec spec{.name = signature.serving_function};
  Ports arguments(signature.inputs.size());
  for (const Model::Argument& input : signature.inputs) {
    KEEN_ASSIGN_OR_RETURN(arguments[input.position],
                          AddPlaceholder(graph, input.key, input.dtype, input.shape));
    spec.inputs.push_back(arguments[input.position]);
  }
  for (const int index : signature.weights) {
    const Model::Weight& weight = model.weights[index];
    KEEN_ASSIGN_OR_RETURN(const Port handle,
                          AddPlaceholder(graph, "weight", DType::kResource, {true, {}}));
    spec.inputs.push_back(handle);
    KEEN_ASSIGN_OR_RETURN(arguments.emplace_back(),
                          weight.is_variable ? handle : AddRead(graph, handle, weight));
  }
  std::vector<Model::Argument> results = signature.outputs;
  std::ranges::sort(results, {}, &Model::Argument::position);
  KEEN_ASSIGN_OR_RETURN(const Node* call,
                        AddCall(graph, "call", signature.traced_function, arguments, results));
  for (const Model::Argument& output : signature.outputs) {
    KEEN_ASSIGN_OR_RETURN(spec.outputs.emplace_back(),
                          Add(graph, "Identity", "output", {{call, output.position}}));
  }
  spec.control_outputs = {call};
  return ToFunction(graph, spec);
}

std::string NameOf(Port port) { return absl::StrCat(port.node->name(), ":", port.index); }

proto::TensorInfo Describe(const Model::Argument& argument, Port port) {
  proto::TensorInfo info;
  info.set_name(NameOf(port));
  info.set_dtype(static_cast<int>(argument.dtype));
  *info.mutable_tensor_shape() = ToProto(argument.shape);
  return info;
}

absl::StatusOr<proto::SignatureDef> AddSignature(Graph& graph, const Model::Signature& signature,
                                                 const Ports& handles) {
  proto::SignatureDef def;
  def.set_method_name("tensorflow/serving/predict");
  Ports inputs;
  for (const Model::Argument& input : signature.inputs) {
    KEEN_ASSIGN_OR_RETURN(
        inputs.emplace_back(),
        AddPlaceholder(graph, signature.name + "_" + input.name, input.dtype, input.shape));
    (*def.mutable_inputs())[input.name] = Describe(input, inputs.back());
  }
  for (const int weight : signature.weights) inputs.push_back(handles[weight]);
  KEEN_ASSIGN_OR_RETURN(const Node* call,
                        AddCall(graph, "StatefulPartitionedCall", signature.serving_function,
                                inputs, signature.outputs));
  for (int i = 0; i < std::ssize(signature.outputs); ++i)
    (*def.mutable_outputs())[signature.outputs[i].name] = Describe(signature.outputs[i], {call, i});
  return def;
}

absl::StatusOr<proto::MetaGraphDef::SaverDef> AddSaver(Graph& graph, const Model& model,
                                                       const Ports& handles) {
  std::vector<std::string> keys;
  std::vector<DType> dtypes;
  for (const Model::Weight& weight : model.weights) {
    keys.push_back(weight.checkpoint_key());
    dtypes.push_back(weight.value.type.dtype);
  }
  const Dims count = {std::ssize(keys)};
  KEEN_ASSIGN_OR_RETURN(const Port prefix,
                        AddPlaceholder(graph, "saver_filename", DType::kString, {true, {}}));
  KEEN_ASSIGN_OR_RETURN(const Port names, AddStrings(graph, "saver_names", count, keys));
  KEEN_ASSIGN_OR_RETURN(const Port slices, AddStrings(graph, "saver_slices", count, {}));
  Ports saved = {prefix, names, slices};
  KEEN_ASSIGN_OR_RETURN(const Port restored,
                        Add(graph, "RestoreV2", "saver_values", saved, {{"dtypes", dtypes}}));
  KEEN_ASSIGN_OR_RETURN(const Port restore, Add(graph, "NoOp", "saver_restore", {}));
  for (int i = 0; i < std::ssize(handles); ++i) {
    KEEN_ASSIGN_OR_RETURN(const Port assign, Add(graph, "AssignVariableOp", "saver_assign",
                                                 {handles[i], {restored.node, i}}));
    KEEN_RETURN_IF_ERROR(graph.AddControlInput(restore.node, assign.node));
    KEEN_ASSIGN_OR_RETURN(saved.emplace_back(), AddRead(graph, handles[i], model.weights[i]));
  }
  KEEN_ASSIGN_OR_RETURN(const Port write,
                        Add(graph, "SaveV2", "saver_write", saved, {{"dtypes", dtypes}}));
  KEEN_ASSIGN_OR_RETURN(const Port save, Add(graph, "Identity", "saver_save", {prefix}));
  KEEN_RETURN_IF_ERROR(graph.AddControlInput(save.node, write.node));

  proto::MetaGraphDef::SaverDef saver;
  saver.set_filename_tensor_name(NameOf(prefix));
  saver.set_save_tensor_name(NameOf(save));
  saver.set_restore_op_name(restore.node->name());
  saver.set_version(proto::MetaGraphDef::SaverDef::V2);
  return saver;
}

}  // namespace

absl::StatusOr<proto::MetaGraphDef> MakeServingGraph(const OpRegistry& ops, const Model& model) {
  proto::MetaGraphDef meta_graph;
  meta_graph.mutable_meta_info_def()->add_tags("serve");
  Graph graph(ops);
  Ports handles;
  for (const Model::Weight& weight : model.weights) {
    const std::string name = graph.UniqueName(ToIdentifier(weight.name));
    const TensorType& type = weight.value.type;
    KEEN_ASSIGN_OR_RETURN(handles.emplace_back(), Add(graph, "VarHandleOp", name, {},
                                                      {{"shared_name", name},
                                                       {"dtype", type.dtype},
                                                       {"shape", PartialShape{true, type.shape}}}));
  }
  proto::FunctionDefLibrary library = model.library;
  for (const Model::Signature& signature : model.signatures) {
    KEEN_ASSIGN_OR_RETURN(*library.add_function(), MakeServingFunction(ops, model, signature));
    KEEN_ASSIGN_OR_RETURN((*meta_graph.mutable_signature_def())[signature.name],
                          AddSignature(graph, signature, handles));
  }
  if (!handles.empty()) {
    KEEN_ASSIGN_OR_RETURN(*meta_graph.mutable_saver_def(), AddSaver(graph, model, handles));
  }
  *meta_graph.mutable_graph_def() = ToGraphDef(graph);
  *meta_graph.mutable_graph_def()->mutable_library() = std::move(library);
  return meta_graph;
}

}  // namespace keen::saved_model
