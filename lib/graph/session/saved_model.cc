#include "lib/graph/session/saved_model.h"

#include <filesystem>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "lib/formats/serialization/wire.h"
#include "lib/formats/text/text_format.h"
#include "lib/graph/import.h"
#include "lib/support/file.h"
#include "lib/support/string_elements.h"

namespace keen::session {
namespace {

constexpr char kInitSignature[] = "__saved_model_init_op";

// A run that is fed the paths of files.
struct Feeds {
  absl::Status Add(const graph::Graph& graph, absl::string_view tensor, const std::string& path) {
    KEEN_ASSIGN_OR_RETURN(const Port port, FindOutput(graph, tensor));
    if (std::ranges::count(ports, port) != 0) return absl::OkStatus();
    ports.push_back(port);
    KEEN_ASSIGN_OR_RETURN(values.emplace_back(), HostTensor::Allocate({DType::kString, {}}));
    SetString(values.back(), 0, path);
    return absl::OkStatus();
  }

  std::vector<Port> ports;
  Session::Values values;
};

absl::StatusOr<Feeds> AssetsOf(const proto::MetaGraphDef& meta_graph, const std::string& folder,
                               const graph::Graph& graph) {
  std::vector<proto::AssetFileDef> assets(meta_graph.asset_file_def().begin(),
                                          meta_graph.asset_file_def().end());
  const auto older = meta_graph.collection_def().find("saved_model_assets");
  if (assets.empty() && older != meta_graph.collection_def().end()) {
    for (const auto& packed : older->second.any_list().value()) {
      KEEN_ASSIGN_OR_RETURN(assets.emplace_back(), Parse<proto::AssetFileDef>(packed.value()));
    }
  }
  Feeds feeds;
  for (const proto::AssetFileDef& asset : assets)
    KEEN_RETURN_IF_ERROR(feeds.Add(graph, asset.tensor_info().name(),
                                   absl::StrCat(folder, "/assets/", asset.filename())));
  return feeds;
}

// Empty if there is none.
std::string InitOpOf(const proto::MetaGraphDef& meta_graph) {
  if (const auto signature = meta_graph.signature_def().find(kInitSignature);
      signature != meta_graph.signature_def().end()) {
    const auto& outputs = signature->second.outputs();
    if (outputs.contains(kInitSignature)) return outputs.at(kInitSignature).name();
  }
  for (const char* key : {"saved_model_main_op", "legacy_init_op"}) {
    const auto collection = meta_graph.collection_def().find(key);
    if (collection != meta_graph.collection_def().end() &&
        !collection->second.node_list().value().empty())
      return collection->second.node_list().value(0);
  }
  return "";
}

// The nodes that `group` waits for, through any NoOps.
std::vector<const Node*> MembersOf(const Node& group) {
  std::vector<const Node*> members;
  std::vector<const Node*> unvisited = {&group};
  for (NodeSet seen; !unvisited.empty();) {
    const Node* node = unvisited.back();
    unvisited.pop_back();
    if (!seen.insert(node).second) continue;
    if (node->def.op() == "NoOp") {
      unvisited.insert(unvisited.end(), node->control_inputs.begin(), node->control_inputs.end());
    } else {
      members.push_back(node);
    }
  }
  std::ranges::sort(members, {}, &Node::id);
  return members;
}

// The nodes that make the tables which `initializer` is given. None if it is given a variable too.
std::vector<const Node*> TablesOf(const Node& initializer) {
  std::vector<const Node*> tables;
  for (Port input : initializer.inputs) {
    while (input.node->def.op() == "Identity") input = input.node->inputs[0];
    const std::string& op = input.node->def.op();
    if (op == "VarHandleOp") return {};
    // The older tables have strings for handles, and those that Keen lacks have no dtype.
    if (InfoOf(input).dtype == DType::kResource ||
        (input.node->inputs.empty() && absl::StrContains(op, "Table")))
      tables.push_back(input.node);
  }
  return tables;
}

// If `target` fails as a whole, its members run one by one. The error of one that fills tables is
// kept for the runs that use those.
absl::Status RunSparingTables(const Node& target, const Feeds& feeds, Session& session,
                              std::chrono::milliseconds timeout) {
  const auto run = [&](const Node* node) {
    return session.Run({feeds.ports, {}, {node}}, feeds.values, timeout).status();
  };
  absl::Status whole = run(&target);
  if (whole.ok() || absl::IsDeadlineExceeded(whole)) return whole;
  for (const Node* member : MembersOf(target)) {
    const absl::Status status = run(member);
    if (status.ok()) continue;
    const std::vector<const Node*> tables = TablesOf(*member);
    if (tables.empty() || absl::IsDeadlineExceeded(status)) return status;
    for (const Node* table : tables) {
      session.Forbid(*table,
                     WithContext(absl::StrCat("table \"", table->name(),
                                              "\" was not filled when the model was loaded"),
                                 status));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Initialize(const proto::MetaGraphDef& meta_graph, const std::string& folder,
                        const graph::Graph& graph, Session& session,
                        std::chrono::milliseconds timeout) {
  const auto run = [&](const std::string& target, const Feeds& feeds) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const Port port, FindOutput(graph, target));
    return RunSparingTables(*port.node, feeds, session, timeout);
  };
  KEEN_ASSIGN_OR_RETURN(const Feeds assets, AssetsOf(meta_graph, folder, graph));
  const std::string prefix = folder + "/variables/variables";
  // A model without variables may have no checkpoint.
  if (std::error_code error;
      meta_graph.has_saver_def() && std::filesystem::exists(prefix + ".index", error)) {
    Feeds feeds = assets;
    KEEN_RETURN_IF_ERROR(feeds.Add(graph, meta_graph.saver_def().filename_tensor_name(), prefix));
    KEEN_RETURN_IF_ERROR(WithContext("restoring the variables",
                                     run(meta_graph.saver_def().restore_op_name(), feeds)));
  }
  const std::string init_op = InitOpOf(meta_graph);
  return init_op.empty() ? absl::OkStatus()
                         : WithContext("running the init op", run(init_op, assets));
}

absl::StatusOr<Port> FindOutput(const graph::Graph& graph, absl::string_view name) {
  const size_t colon = name.rfind(':');
  Port port{graph.Find(name.substr(0, colon))};
  if (port.node != nullptr &&
      (colon == absl::string_view::npos || absl::SimpleAtoi(name.substr(colon + 1), &port.index)))
    return port;
  return Error(absl::StatusCode::kNotFound, "the graph has no \"", name, "\"");
}

absl::StatusOr<proto::SavedModel> ReadSavedModel(const std::string& folder) {
  std::string path = folder + "/saved_model.pb";
  std::error_code error;
  const bool is_text =
      !std::filesystem::exists(path, error) && std::filesystem::exists(path + "txt", error);
  if (is_text) path += "txt";
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(path, INT32_MAX));
  absl::StatusOr<proto::SavedModel> model =
      is_text ? ParseText<proto::SavedModel>(bytes) : Parse<proto::SavedModel>(bytes);
  if (!model.ok()) return Error(absl::StatusCode::kDataLoss, path, ": ", model.status().message());
  return model;
}

absl::StatusOr<proto::MetaGraphDef> TakeMetaGraph(proto::SavedModel model,
                                                  const std::vector<std::string>& tags) {
  std::vector<std::string> others;
  for (proto::MetaGraphDef& meta_graph : *model.mutable_meta_graphs()) {
    const auto& own = meta_graph.meta_info_def().tags();
    if (std::set(own.begin(), own.end()) == std::set(tags.begin(), tags.end()))
      return std::move(meta_graph);
    others.push_back(absl::StrCat("{", absl::StrJoin(own, ", "), "}"));
  }
  return Error(absl::StatusCode::kNotFound, "the model has no graph with the tags {",
               absl::StrJoin(tags, ", "), "}; it has ",
               others.empty() ? "none" : absl::StrJoin(others, ", "));
}

absl::Status LoadMetaGraph(proto::MetaGraphDef meta_graph, const std::string& folder,
                           graph::Graph& graph, Session& session,
                           std::chrono::milliseconds timeout) {
  const auto lock = graph.Lock();
  if (graph.node_count() != 0)
    return InvalidArgument("the graph has ", graph.node_count(), " nodes; expected an empty one");
  graph::GraphFunctions functions = graph.functions();
  KEEN_RETURN_IF_ERROR(
      graph::Import(std::move(*meta_graph.mutable_graph_def()), {}, graph).status());
  absl::Status status = Initialize(meta_graph, folder, graph, session, timeout);
  if (status.ok()) return status;
  graph.Truncate(0);
  graph.functions() = std::move(functions);
  return status;
}

}  // namespace keen::session
