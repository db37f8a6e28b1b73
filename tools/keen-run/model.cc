#include "tools/keen-run/model.h"

#include <algorithm>
#include <filesystem>

#include "lib/catalog/builtin_ops.h"
#include "lib/formats/serialization/tensor_proto.h"
#include "lib/formats/serialization/wire.h"
#include "lib/formats/text/text_format.h"
#include "lib/graph/import.h"
#include "lib/support/file.h"

namespace keen::tools {
namespace {

namespace fs = std::filesystem;

Endpoint EndpointAt(std::string key, graph::Port port) {
  return {std::move(key), port, InfoOf(port).dtype, InfoOf(port).shape};
}

void Sort(std::vector<Endpoint>& endpoints) { std::ranges::sort(endpoints, {}, &Endpoint::key); }

}  // namespace

bool Model::IsAt(const std::string& path) {
  std::error_code ignored;
  return path.ends_with(".pb") || path.ends_with(".pbtxt") ||
         fs::exists(fs::path(path) / "saved_model.pb", ignored) ||
         fs::exists(fs::path(path) / "saved_model.pbtxt", ignored);
}

absl::StatusOr<Model> Model::Open(const std::string& path, const std::vector<std::string>& tags) {
  Model model;
  model.graph_ = std::make_shared<graph::Graph>(BuiltinOps());
  if (fs::path(path).stem() == "saved_model" && fs::path(path).has_extension()) {
    model.folder_ = fs::path(path).remove_filename() / ".";
  } else if (std::error_code ignored; fs::is_directory(path, ignored)) {
    model.folder_ = path;
  }
  if (model.folder_.empty() && !tags.empty())
    return InvalidArgument(path, " is no SavedModel, so it has no tags");
  KEEN_RETURN_IF_ERROR(model.folder_.empty() ? model.ReadFrozenGraph(path)
                                             : model.ReadSavedModel(tags));
  return model;
}

absl::Status Model::ReadFrozenGraph(const std::string& path) {
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(path, INT32_MAX));
  absl::StatusOr<proto::GraphDef> def =
      path.ends_with(".pbtxt") ? ParseText<proto::GraphDef>(bytes) : Parse<proto::GraphDef>(bytes);
  KEEN_RETURN_IF_ERROR(WithContext(path, def.status()));
  if (def->node().empty()) return InvalidArgument(path, " has no nodes; expected a GraphDef");
  KEEN_RETURN_IF_ERROR(WithContext(path, graph::Import(*std::move(def), {}, *graph_).status()));
  ModelSignature& signature = signatures_["graph"];
  for (int id = 0; id < graph_->node_count(); ++id) {
    const graph::Node& node = graph_->node(id);
    const auto is_read = [](const graph::Node::Output& output) {
      return !output.consumers.empty();
    };
    if (node.def.op() == "Placeholder") {
      signature.inputs.push_back(EndpointAt(node.name(), {&node, 0}));
    } else if (!node.inputs.empty() && !node.outputs.empty() &&
               std::ranges::none_of(node.outputs, is_read)) {
      signature.outputs.push_back(EndpointAt(node.name(), {&node, 0}));
    }
  }
  Sort(signature.inputs);
  Sort(signature.outputs);
  return absl::OkStatus();
}

absl::Status Model::ReadSavedModel(const std::vector<std::string>& tags) {
  KEEN_ASSIGN_OR_RETURN(proto::SavedModel model, session::ReadSavedModel(folder_));
  if (tags.empty() && model.meta_graphs_size() == 1) {
    meta_graph_ = std::move(*model.mutable_meta_graphs(0));
  } else {
    KEEN_ASSIGN_OR_RETURN(
        meta_graph_,
        session::TakeMetaGraph(std::move(model),
                               tags.empty() ? std::vector<std::string>{"serve"} : tags));
  }
  KEEN_RETURN_IF_ERROR(
      graph::Import(std::move(*meta_graph_.mutable_graph_def()), {}, *graph_).status());
  const auto convert = [&](const auto& infos, std::vector<Endpoint>& endpoints) -> absl::Status {
    for (const auto& [key, info] : infos) {
      // A sparse or ragged tensor has no name, and is fed and fetched in its parts.
      if (info.name().empty()) continue;
      KEEN_ASSIGN_OR_RETURN(Endpoint endpoint, FindTensor(info.name()));
      endpoint.key = key;
      endpoint.dtype = DType{info.dtype()};
      if (info.has_tensor_shape()) {
        KEEN_ASSIGN_OR_RETURN(endpoint.shape, FromProto(info.tensor_shape()));
      }
      endpoints.push_back(std::move(endpoint));
    }
    Sort(endpoints);
    return absl::OkStatus();
  };
  for (const auto& [key, signature] : meta_graph_.signature_def()) {
    if (key.starts_with("__saved_model_")) continue;
    KEEN_RETURN_IF_ERROR(convert(signature.inputs(), signatures_[key].inputs));
    KEEN_RETURN_IF_ERROR(convert(signature.outputs(), signatures_[key].outputs));
  }
  return absl::OkStatus();
}

absl::StatusOr<Endpoint> Model::FindTensor(const std::string& name) const {
  KEEN_ASSIGN_OR_RETURN(const graph::Port port, session::FindOutput(*graph_, name));
  KEEN_RETURN_IF_ERROR(graph_->CheckOutput(port));
  return EndpointAt(name, port);
}

absl::Status Model::CheckOps(const ModelSignature& signature) const {
  return session::CheckOpsExist(*graph_, session::NeededNodes(RunOf(signature)));
}

absl::StatusOr<std::unique_ptr<session::Session>> Model::StartSession(
    const ContextOptions& options) const {
  KEEN_ASSIGN_OR_RETURN(Ref<Context> context, Context::Create(BuiltinOps(), options));
  auto session = std::make_unique<session::Session>(graph_, std::move(context));
  if (!folder_.empty())
    KEEN_RETURN_IF_ERROR(session::Initialize(meta_graph_, folder_, *graph_, *session));
  return session;
}

session::RunSignature RunOf(const ModelSignature& signature) {
  session::RunSignature run;
  for (const Endpoint& input : signature.inputs) run.feeds.push_back(input.port);
  for (const Endpoint& output : signature.outputs) run.fetches.push_back(output.port);
  return run;
}

}  // namespace keen::tools
