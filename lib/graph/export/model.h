// A model that is being exported, and the parts that are made of it.
#ifndef KEEN_LIB_GRAPH_EXPORT_MODEL_H_
#define KEEN_LIB_GRAPH_EXPORT_MODEL_H_

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "lib/formats/protos/graph.pb.h"
#include "lib/formats/protos/object_graph.pb.h"
#include "lib/formats/protos/saved_model.pb.h"
#include "lib/ops/registry.h"
#include "lib/runtime/trace/tensor.h"

namespace keen::saved_model {

struct Model {
  // A variable or a captured tensor. Both are variables in the SavedModel.
  struct Weight {
    std::string checkpoint_key() const { return name + "/.ATTRIBUTES/VARIABLE_VALUE"; }

    std::string name;
    std::vector<std::string> paths;  // the names that the client gave it
    Tensor value;
    bool is_variable;
  };

  // An input or an output.
  struct Argument {
    std::string name;
    std::string key;  // what Python knows it as
    DType dtype;
    PartialShape shape;
    int position;  // in the traced function
  };

  struct Signature {
    std::string name;
    std::string traced_function;
    // It takes `inputs` and then the handles of `weights`, and gives `outputs`.
    std::string serving_function;
    std::vector<Argument> inputs;  // sorted by key, as Python passes them
    std::vector<Argument> outputs;
    std::vector<int> weights;  // one for each capture
  };

  std::vector<Weight> weights;
  std::vector<Signature> signatures;
  proto::FunctionDefLibrary library;
};

// A name that a node, a function and a Python argument may all have.
inline std::string ToIdentifier(absl::string_view text) {
  std::string name = !text.empty() && absl::ascii_isalpha(text[0]) ? "" : "arg_";
  for (const char c : text) name += absl::ascii_isalnum(c) ? c : '_';
  return name;
}

// With the signatures, the saver and the library.
absl::StatusOr<proto::MetaGraphDef> MakeServingGraph(const OpRegistry& ops, const Model& model);

struct ObjectGraphs {
  proto::SavedObjectGraph saved;
  proto::TrackableObjectGraph trackable;
};

ObjectGraphs MakeObjectGraphs(const Model& model);

}  // namespace keen::saved_model

#endif  // KEEN_LIB_GRAPH_EXPORT_MODEL_H_
