// Exporting a model as a SavedModel, which TensorFlow runs too, and running one.
//
//   ExportSavedModel("out", {"ids", TF_INT32, {-1, 64}}, "logits", model, model.Variables());
//   Tensor logits = SavedModel("out")({{"ids", ids}}).at("logits");
#ifndef KEEN_CPP_EXPORT_HPP_
#define KEEN_CPP_EXPORT_HPP_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "keen/cpp/function.hpp"
#include "keen/cpp/mode.hpp"
#include "keen/cpp/variable.hpp"
#include "keen/saved_model.h"

namespace keen {
inline namespace v1 {

// An input of an exported model.
struct TensorSpec {
  std::string name;
  TF_DataType dtype;
  Shape shape;  // -1 for a size that each call chooses
};

// One way to call an exported model. `body` gets the inputs in this order, and returns a tensor for
// each of `outputs`.
struct Signature {
  std::string name;
  std::vector<TensorSpec> inputs;
  std::vector<std::string> outputs;
  Function::Body body;
};

// Traces each body once, and writes them with the variables and tensors that they use. `variables`
// only gives those their names. The folder must be new, be empty or hold an earlier export, which
// is replaced in one step. See KEEN_ExportSavedModel.
inline void ExportSavedModel(const std::string& folder, const std::vector<Signature>& signatures,
                             const NamedVariables& variables = {}) {
  struct Part {
    detail::Traced traced;
    std::vector<const char*> inputs;
    std::vector<const char*> outputs;
  };
  const detail::Exporting exporting;
  std::vector<Part> parts(signatures.size());
  std::vector<KEEN_Signature> described;
  for (const Signature& signature : signatures) {
    Part& part = parts[described.size()];
    std::vector<Parameter> parameters;
    for (const TensorSpec& input : signature.inputs) {
      parameters.push_back({input.dtype, input.shape});
      part.inputs.push_back(input.name.c_str());
    }
    for (const std::string& output : signature.outputs) part.outputs.push_back(output.c_str());
    part.traced = detail::Trace(signature.name, parameters, signature.body);
    described.push_back({signature.name.c_str(), part.traced.function.get(), part.inputs.data(),
                         static_cast<int>(part.inputs.size()), part.outputs.data(),
                         static_cast<int>(part.outputs.size())});
  }
  std::vector<const char*> names;
  std::vector<TFE_TensorHandle*> handles;
  for (const auto& [name, variable] : variables) {
    names.push_back(name.c_str());
    handles.push_back(variable.resource().handle());
  }
  Checked(KEEN_ExportSavedModel, CurrentContext(), folder.c_str(), described.data(),
          static_cast<int>(described.size()), names.data(), handles.data(),
          static_cast<int>(handles.size()));
}

// The same, for a model with one input and one output, as the signature "serving_default".
inline void ExportSavedModel(const std::string& folder, const TensorSpec& input,
                             const std::string& output,
                             const std::function<Tensor(const Tensor&)>& body,
                             const NamedVariables& variables = {}) {
  const auto call = [&](const Tensors& inputs) { return Tensors{body(inputs[0])}; };
  ExportSavedModel(folder, {{"serving_default", {input}, {output}, call}}, variables);
}

// A SavedModel, from Keen or from TensorFlow, that is ready to run. Copies share its variables. Any
// number of threads may call it. Its calls cannot be traced or differentiated.
class SavedModel {
 public:
  // Loads the graph with the tag "serve".
  explicit SavedModel(const std::string& folder)
      : model_(Checked(KEEN_LoadSavedModel, folder.c_str()), KEEN_DeleteSavedModel) {}

  // Runs a signature, and returns all its outputs.
  NamedTensors operator()(const NamedTensors& inputs,
                          const std::string& signature = "serving_default") const {
    std::vector<const char*> input_names;
    std::vector<TFE_TensorHandle*> handles;
    for (const auto& [name, input] : inputs) {
      input_names.push_back(name.c_str());
      handles.push_back(input.handle());
    }
    const int count = Checked(KEEN_SavedModelNumOutputs, model_.get(), signature.c_str());
    std::vector<const char*> names(count);
    std::vector<TFE_TensorHandle*> outputs(count);
    Checked(KEEN_SavedModelRun, model_.get(), signature.c_str(), input_names.data(), handles.data(),
            static_cast<int>(handles.size()), names.data(), outputs.data(), count);
    NamedTensors results;
    for (int i = 0; i < count; ++i) results[names[i]] = Tensor::Adopt(outputs[i]);
    return results;
  }

 private:
  std::shared_ptr<KEEN_SavedModel> model_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_EXPORT_HPP_
