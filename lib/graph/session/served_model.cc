#include "lib/graph/session/served_model.h"

#include <set>

#include "absl/strings/str_join.h"
#include "lib/formats/serialization/tensor_proto.h"

namespace keen::session {
namespace {

template <typename Map>
std::set<std::string> KeysOf(const Map& map) {
  std::set<std::string> keys;
  for (const auto& entry : map) keys.insert(entry.first);
  return keys;
}

template <typename Map>
std::string ListKeys(const Map& map) {
  return absl::StrCat("{", absl::StrJoin(KeysOf(map), ", "), "}");
}

absl::StatusOr<Port> FindTensor(const graph::Graph& graph, const std::string& name,
                                const proto::TensorInfo& info) {
  if (!info.name().empty()) return FindOutput(graph, info.name());
  return Error(absl::StatusCode::kUnimplemented, "\"", name,
               "\" is sparse or composite; run its parts with TF_SessionRun");
}

absl::Status CheckInput(const std::string& name, const proto::TensorInfo& info,
                        const TensorType& given) {
  PartialShape shape;
  if (info.has_tensor_shape()) {
    KEEN_ASSIGN_OR_RETURN(shape, FromProto(info.tensor_shape()));
  }
  const auto dtype = static_cast<DType>(info.dtype());
  if (given.dtype == dtype && Merge(shape, {true, given.shape}).ok()) return absl::OkStatus();
  return InvalidArgument("input \"", name, "\" is ", ToString(given), "; expected ", Name(dtype),
                         ToString(shape));
}

}  // namespace

absl::Status ServedModel::Load(const std::string& folder) {
  KEEN_ASSIGN_OR_RETURN(proto::SavedModel model, ReadSavedModel(folder));
  KEEN_ASSIGN_OR_RETURN(proto::MetaGraphDef meta_graph, TakeMetaGraph(std::move(model), {"serve"}));
  for (const auto& [name, signature] : meta_graph.signature_def()) {
    if (!name.starts_with("__saved_model")) signatures_[name] = signature;
  }
  return WithContext(folder, LoadMetaGraph(std::move(meta_graph), folder, *graph_, session_, {}));
}

absl::StatusOr<const proto::SignatureDef*> ServedModel::FindSignature(
    const std::string& name) const {
  if (const auto found = signatures_.find(name); found != signatures_.end()) return &found->second;
  return Error(absl::StatusCode::kNotFound, "the model has no signature \"", name, "\"; it has ",
               ListKeys(signatures_));
}

absl::StatusOr<Session::Values> ServedModel::Run(const proto::SignatureDef& signature,
                                                 const std::map<std::string, HostTensor>& inputs) {
  if (KeysOf(inputs) != KeysOf(signature.inputs())) {
    return InvalidArgument("got the inputs ", ListKeys(inputs), "; expected ",
                           ListKeys(signature.inputs()));
  }
  RunSignature run;
  Session::Values feeds;
  for (const auto& [name, value] : inputs) {
    const proto::TensorInfo& info = signature.inputs().at(name);
    KEEN_ASSIGN_OR_RETURN(run.feeds.emplace_back(), FindTensor(*graph_, name, info));
    KEEN_RETURN_IF_ERROR(CheckInput(name, info, value.type));
    feeds.push_back(value);
  }
  for (const auto& [name, info] : signature.outputs()) {
    KEEN_ASSIGN_OR_RETURN(run.fetches.emplace_back(), FindTensor(*graph_, name, info));
  }
  return session_.Run(run, feeds);
}

}  // namespace keen::session
