// Writing traced functions as a SavedModel, and running a SavedModel by its signatures.
#ifndef KEEN_SAVED_MODEL_H_
#define KEEN_SAVED_MODEL_H_

#include "keen/tracing.h"

#ifdef __cplusplus
extern "C" {
#endif

// One way to call a model. TensorFlow's tools look for the name "serving_default" first.
typedef struct KEEN_Signature {
  const char* name;
  TF_AbstractFunction* function;
  const char* const* input_names;  // one for each parameter, without the captures
  int num_inputs;
  const char* const* output_names;  // one for each result, of which there must be some
  int num_outputs;
} KEEN_Signature;

// Waits for the ops of `context`, and writes a SavedModel with the tag "serve" that TensorFlow runs
// too. Its checkpoint has all that the functions have captured, and `variables`. Those get
// `variable_names` there and in Python; both arrays may be empty. Names must be UTF-8.
//
// An op that only Keen has, such as a tape's gradient, is UNIMPLEMENTED. The folder is replaced in
// one step, but only if it is empty or holds a SavedModel and no other file. Anything else is
// FAILED_PRECONDITION.
TF_CAPI_EXPORT extern void KEEN_ExportSavedModel(TFE_Context* context, const char* folder,
                                                 const KEEN_Signature* signatures,
                                                 int num_signatures,
                                                 const char* const* variable_names,
                                                 TFE_TensorHandle* const* variables,
                                                 int num_variables, TF_Status* status);

// A SavedModel in a session of its own. Any number of threads may run it.
typedef struct KEEN_SavedModel KEEN_SavedModel;

// Loads the graph with the tag "serve", whoever wrote it.
TF_CAPI_EXPORT extern KEEN_SavedModel* KEEN_LoadSavedModel(const char* folder, TF_Status* status);

// Deleting null does nothing.
TF_CAPI_EXPORT extern void KEEN_DeleteSavedModel(KEEN_SavedModel* model);

// NOT_FOUND, with the names of the model's signatures, if it lacks this one.
TF_CAPI_EXPORT extern int KEEN_SavedModelNumOutputs(KEEN_SavedModel* model, const char* signature,
                                                    TF_Status* status);

// Runs a signature on one tensor for each of its inputs, in any order. Fills `num_outputs` entries
// of `output_names`, which are borrowed, and of `outputs`, which the caller owns. An input with
// another dtype or shape than the signature states is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void KEEN_SavedModelRun(KEEN_SavedModel* model, const char* signature,
                                              const char* const* input_names,
                                              TFE_TensorHandle* const* inputs, int num_inputs,
                                              const char** output_names, TFE_TensorHandle** outputs,
                                              int num_outputs, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_SAVED_MODEL_H_
