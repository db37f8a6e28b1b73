#include "keen/saved_model.h"

#include "lib/c_api/graph/objects.h"
#include "lib/graph/export/export.h"
#include "lib/graph/session/served_model.h"

struct KEEN_SavedModel {
  keen::session::ServedModel value;
};

using namespace keen;
using namespace keen::c_api;

namespace {

absl::StatusOr<std::vector<std::string>> ReadNames(absl::string_view array,
                                                   const char* const* names, int count) {
  KEEN_RETURN_IF_ERROR(CheckArray(array, names, count));
  if (std::count(names, names + count, nullptr) != 0)
    return InvalidArgument("one of ", array, " is null");
  return std::vector<std::string>(names, names + count);
}

absl::StatusOr<saved_model::NamedFunction> ReadSignature(const KEEN_Signature& signature) {
  KEEN_REQUIRE_NON_NULL(signature.name);
  KEEN_REQUIRE_NON_NULL(signature.function);
  saved_model::NamedFunction named{signature.name,
                                   KEEN_AbstractFunctionGetFunction(signature.function)->traced};
  KEEN_ASSIGN_OR_RETURN(named.input_names,
                        ReadNames("input_names", signature.input_names, signature.num_inputs));
  KEEN_ASSIGN_OR_RETURN(named.output_names,
                        ReadNames("output_names", signature.output_names, signature.num_outputs));
  return named;
}

absl::StatusOr<const proto::SignatureDef*> FindSignature(KEEN_SavedModel* model,
                                                         const char* signature) {
  KEEN_REQUIRE_NON_NULL(model);
  KEEN_REQUIRE_NON_NULL(signature);
  return model->value.FindSignature(signature);
}

absl::StatusOr<std::map<std::string, HostTensor>> ReadInputs(const char* const* input_names,
                                                             TFE_TensorHandle* const* inputs,
                                                             int count) {
  KEEN_ASSIGN_OR_RETURN(const Handles handles, ShareHandles("inputs", inputs, count));
  KEEN_ASSIGN_OR_RETURN(const auto names, ReadNames("input_names", input_names, count));
  std::map<std::string, HostTensor> values;
  for (int i = 0; i < count; ++i) {
    if (values.contains(names[i]))
      return InvalidArgument("input \"", names[i], "\" is given twice");
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, AwaitForReading(*handles[i]));
    KEEN_ASSIGN_OR_RETURN(values[names[i]], tensor->Evaluate());
  }
  return values;
}

}  // namespace

void KEEN_ExportSavedModel(TFE_Context* context, const char* folder,
                           const KEEN_Signature* signatures, int num_signatures,
                           const char* const* variable_names, TFE_TensorHandle* const* variables,
                           int num_variables, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(folder);
    Context& self = *Unwrap(context);
    if (self.tracer() != nullptr)
      return InvalidArgument("a model cannot be exported while a function is traced");
    KEEN_RETURN_IF_ERROR(CheckArray("signatures", signatures, num_signatures));
    std::vector<saved_model::NamedFunction> functions;
    for (int i = 0; i < num_signatures; ++i) {
      KEEN_ASSIGN_OR_RETURN(functions.emplace_back(), ReadSignature(signatures[i]));
    }
    KEEN_ASSIGN_OR_RETURN(const Handles handles,
                          ShareHandles("variables", variables, num_variables));
    KEEN_ASSIGN_OR_RETURN(const auto names,
                          ReadNames("variable_names", variable_names, num_variables));
    std::vector<saved_model::NamedVariable> named;
    named.reserve(num_variables);
    for (int i = 0; i < num_variables; ++i) named.push_back({names[i], handles[i]});
    KEEN_RETURN_IF_ERROR(self.executor_for_thread()->Wait());
    return WithContext("ExportSavedModel",
                       saved_model::Export(self.ops(), folder, functions, named));
  });
}

KEEN_SavedModel* KEEN_LoadSavedModel(const char* folder, TF_Status* status) {
  return Guard<KEEN_SavedModel*>(status, nullptr, [&]() -> absl::StatusOr<KEEN_SavedModel*> {
    KEEN_REQUIRE_NON_NULL(folder);
    const std::unique_ptr<TFE_ContextOptions, decltype(&TFE_DeleteContextOptions)> options(
        TFE_NewContextOptions(), TFE_DeleteContextOptions);
    TF_Status outcome;
    auto context = Ref<Context>::Adopt(Unwrap(TFE_NewContext(options.get(), &outcome)));
    KEEN_RETURN_IF_ERROR(ToStatus(outcome));
    std::unique_ptr<KEEN_SavedModel> model(
        new KEEN_SavedModel{session::ServedModel(std::move(context))});
    KEEN_RETURN_IF_ERROR(model->value.Load(folder));
    return model.release();
  });
}

void KEEN_DeleteSavedModel(KEEN_SavedModel* model) { delete model; }

int KEEN_SavedModelNumOutputs(KEEN_SavedModel* model, const char* signature, TF_Status* status) {
  return Guard<int>(status, 0, [&]() -> absl::StatusOr<int> {
    KEEN_ASSIGN_OR_RETURN(const proto::SignatureDef* def, FindSignature(model, signature));
    return def->outputs_size();
  });
}

void KEEN_SavedModelRun(KEEN_SavedModel* model, const char* signature,
                        const char* const* input_names, TFE_TensorHandle* const* inputs,
                        int num_inputs, const char** output_names, TFE_TensorHandle** outputs,
                        int num_outputs, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const proto::SignatureDef* def, FindSignature(model, signature));
    if (num_outputs != def->outputs_size())
      return InvalidArgument("num_outputs is ", num_outputs, "; expected ", def->outputs_size());
    KEEN_RETURN_IF_ERROR(CheckArray("output_names", output_names, num_outputs));
    KEEN_RETURN_IF_ERROR(CheckArray("outputs", outputs, num_outputs));
    KEEN_ASSIGN_OR_RETURN(const auto feeds, ReadInputs(input_names, inputs, num_inputs));
    absl::StatusOr<session::Session::Values> values = model->value.Run(*def, feeds);
    KEEN_RETURN_IF_ERROR(WithContext(signature, values.status()));
    Handles results;
    for (HostTensor& value : *values) results.push_back(HandleFromHost(std::move(value)));
    for (int i = 0; const auto& output : def->outputs()) {
      output_names[i] = output.first.c_str();
      outputs[i] = Wrap(results[i].release());
      ++i;
    }
    return absl::OkStatus();
  });
}
