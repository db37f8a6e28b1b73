#include "lib/graph/export/export.h"

#include <set>

#include "absl/strings/match.h"
#include "lib/formats/checkpoint/writer.h"
#include "lib/formats/serialization/wire.h"
#include "lib/graph/export/model.h"
#include "lib/graph/export/model_folder.h"
#include "lib/graph/export/portable_functions.h"
#include "lib/runtime/eager/variable.h"
#include "lib/support/file.h"
#include "lib/support/string_elements.h"
#include "llvm/Support/JSON.h"

namespace keen::saved_model {
namespace {

using Names = std::set<std::string>;

// Python cannot load a function that has an argument with one of these names.
Names PythonKeywords() {
  return {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
          "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
          "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
          "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
}

absl::Status AddName(absl::string_view kind, const std::string& name, Names& names) {
  if (name.empty() || !llvm::json::isUTF8(name))
    return InvalidArgument("the name of ", kind, " ", names.size(), " is empty or not UTF-8");
  if (absl::StrContains(name, ".ATTRIBUTES") || name.starts_with("__saved_model"))
    return InvalidArgument("TensorFlow reserves the ", kind, " name \"", name, "\"");
  if (!names.insert(name).second)
    return InvalidArgument("two ", kind, "s are called \"", name, "\"");
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Model::Argument>> ReadArguments(absl::string_view kind,
                                                           const std::vector<std::string>& names,
                                                           const std::vector<ValueInfo>& infos) {
  if (names.size() != infos.size()) {
    return InvalidArgument("has ", names.size(), " ", kind, " names; expected ", infos.size(),
                           ", one for each ", kind, " of its function");
  }
  std::vector<Model::Argument> arguments;
  Names seen;
  for (int i = 0; i < std::ssize(names); ++i) {
    KEEN_RETURN_IF_ERROR(AddName(kind, names[i], seen));
    if (IsObjectType(infos[i].dtype)) {
      return InvalidArgument(kind, " \"", names[i], "\" is a ", Name(infos[i].dtype),
                             "; expected a tensor");
    }
    arguments.push_back({names[i], names[i], infos[i].dtype, infos[i].shape, i});
  }
  return arguments;
}

// An input whose name is an identifier keeps it as its key.
void MakeKeysIdentifiers(std::vector<Model::Argument>& inputs) {
  Names taken = PythonKeywords();
  std::vector<Model::Argument*> odd;
  for (Model::Argument& input : inputs) {
    input.key = ToIdentifier(input.name);
    if (input.key != input.name || !taken.insert(input.key).second) odd.push_back(&input);
  }
  for (Model::Argument* input : odd) {
    while (!taken.insert(input->key).second) input->key += '_';
  }
}

// What a variable holds now, or a captured tensor itself.
absl::StatusOr<Tensor> ValueOf(const Capture& capture) {
  Tensor value;
  if (capture.variable == nullptr) {
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, capture.value->Await());
    value = *tensor;
  } else {
    const std::scoped_lock lock(capture.variable->mutex);
    if (!capture.variable->value())
      return Error(absl::StatusCode::kFailedPrecondition, "the variable has no value");
    value = *capture.variable->value();
  }
  if (!IsObjectType(value.type.dtype)) return value;
  return Error(absl::StatusCode::kUnimplemented, "it is a ", Name(value.type.dtype),
               ", such as a table or a list; only tensors and their variables can be exported");
}

class ModelBuilder {
 public:
  explicit ModelBuilder(const OpRegistry& ops) : ops_(ops) {}

  absl::Status AddVariable(const NamedVariable& variable) {
    const Capture capture = Capture::Of(variable.handle);
    if (capture.variable == nullptr)
      return InvalidArgument("the handle is not that of a variable in this process");
    KEEN_ASSIGN_OR_RETURN(const int index, FindOrAdd(capture, variable.name));
    model.weights[index].paths.push_back(variable.name);
    return absl::OkStatus();
  }

  absl::Status AddSignature(const NamedFunction& named) {
    const TracedFunction& function = *named.function;
    Model::Signature signature{named.name};
    KEEN_ASSIGN_OR_RETURN(signature.inputs,
                          ReadArguments("input", named.input_names, function.parameters));
    KEEN_ASSIGN_OR_RETURN(signature.outputs,
                          ReadArguments("output", named.output_names, function.results));
    if (signature.outputs.empty())
      return InvalidArgument("has no output, so a session could not run it");
    MakeKeysIdentifiers(signature.inputs);
    std::ranges::sort(signature.inputs, {}, &Model::Argument::key);
    std::ranges::sort(signature.outputs, {}, &Model::Argument::key);
    for (const Capture& capture : function.captures) {
      const absl::StatusOr<int> index = FindOrAdd(capture, NewName(capture));
      KEEN_RETURN_IF_ERROR(
          WithContext(absl::StrCat("capture ", signature.weights.size()), index.status()));
      KEEN_RETURN_IF_ERROR(capture.CheckUnchanged());
      signature.weights.push_back(*index);
    }
    KEEN_ASSIGN_OR_RETURN(signature.traced_function,
                          AddPortableFunctions(ops_, function, model.library));
    signature.serving_function = signature.traced_function + "_serving";
    model.signatures.push_back(std::move(signature));
    return absl::OkStatus();
  }

  Model model;

 private:
  std::string NewName(const Capture& capture) const {
    std::string name =
        absl::StrCat(capture.variable != nullptr ? "variable_" : "constant_", model.weights.size());
    while (names_.contains(name)) name += '_';
    return name;
  }

  absl::StatusOr<int> FindOrAdd(const Capture& capture, const std::string& name) {
    if (const auto known = indices_.find(capture.identity()); known != indices_.end())
      return known->second;
    KEEN_ASSIGN_OR_RETURN(Tensor value, ValueOf(capture));
    model.weights.push_back({name, {}, std::move(value), capture.variable != nullptr});
    names_.insert(name);
    return indices_[capture.identity()] = static_cast<int>(model.weights.size()) - 1;
  }

  const OpRegistry& ops_;
  Names names_;
  absl::flat_hash_map<const void*, int> indices_;  // of the weights, by Capture::identity
};

absl::StatusOr<Model> MakeModel(const OpRegistry& ops, absl::Span<const NamedFunction> signatures,
                                absl::Span<const NamedVariable> variables) {
  if (signatures.empty()) return InvalidArgument("there are no signatures");
  ModelBuilder builder(ops);
  Names names;
  for (const NamedVariable& variable : variables) {
    KEEN_RETURN_IF_ERROR(AddName("variable", variable.name, names));
    KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat("variable \"", variable.name, "\""),
                                     builder.AddVariable(variable)));
  }
  names.clear();
  for (const NamedFunction& signature : signatures) {
    KEEN_RETURN_IF_ERROR(AddName("signature", signature.name, names));
    KEEN_RETURN_IF_ERROR(WithContext(absl::StrCat("signature \"", signature.name, "\""),
                                     builder.AddSignature(signature)));
  }
  return std::move(builder.model);
}

absl::StatusOr<std::string> Encode(const OpRegistry& ops, const Model& model,
                                   const proto::SavedObjectGraph& objects) {
  proto::SavedModel saved;
  proto::MetaGraphDef& meta_graph = *saved.add_meta_graphs();
  KEEN_ASSIGN_OR_RETURN(meta_graph, MakeServingGraph(ops, model));
  proto::MetaGraphDefForPython for_python;
  *for_python.mutable_object_graph_def() = objects;
  KEEN_ASSIGN_OR_RETURN(*meta_graph.mutable_unknown_fields(), Serialize(for_python));
  proto::SavedModelVersion version;
  version.set_saved_model_schema_version(1);
  KEEN_ASSIGN_OR_RETURN(*saved.mutable_unknown_fields(), Serialize(version));
  return Serialize(saved);
}

absl::Status SaveWeights(const std::string& prefix, const Model& model,
                         const proto::TrackableObjectGraph& objects) {
  const int count = static_cast<int>(model.weights.size());
  return checkpoint::Save(prefix, count + 1, [&](int i) -> absl::StatusOr<checkpoint::Saved> {
    if (i < count) {
      KEEN_ASSIGN_OR_RETURN(HostTensor value, model.weights[i].value.Evaluate());
      return checkpoint::Saved{model.weights[i].checkpoint_key(), std::move(value)};
    }
    KEEN_ASSIGN_OR_RETURN(const std::string bytes, Serialize(objects));
    KEEN_ASSIGN_OR_RETURN(HostTensor text, HostTensor::Allocate({DType::kString, {}}));
    SetString(text, 0, bytes);
    return checkpoint::Saved{"_CHECKPOINTABLE_OBJECT_GRAPH", std::move(text)};
  });
}

}  // namespace

absl::Status Export(const OpRegistry& ops, const std::string& folder,
                    absl::Span<const NamedFunction> signatures,
                    absl::Span<const NamedVariable> variables) {
  KEEN_ASSIGN_OR_RETURN(const Model model, MakeModel(ops, signatures, variables));
  const ObjectGraphs objects = MakeObjectGraphs(model);
  KEEN_ASSIGN_OR_RETURN(const std::string bytes, Encode(ops, model, objects.saved));
  return ReplaceFolder(folder, [&](const std::string& draft) -> absl::Status {
    KEEN_RETURN_IF_ERROR(SaveWeights(draft + "/variables/variables", model, objects.trackable));
    KEEN_ASSIGN_OR_RETURN(File file, File::Create(draft + "/saved_model.pb"));
    KEEN_RETURN_IF_ERROR(file.Append(bytes));
    return file.Sync();
  });
}

}  // namespace keen::saved_model
