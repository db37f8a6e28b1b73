// Functions: named graphs with a signature. Once a graph or a context has one, its name is an op.
#ifndef TENSORFLOW_C_TF_FUNCTION_H_
#define TENSORFLOW_C_TF_FUNCTION_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Function TF_Function;

// Nothing creates one; pass null.
typedef struct TF_FunctionOptions TF_FunctionOptions;

// Copies `opers` out of `graph` as a function, which does not depend on the graph afterwards. A
// `num_opers` of -1 takes every node but those of `inputs`. Each edge into the body must come from
// the body or from `inputs`. `append_hash` adds a hash of the definition to `name`. `output_names`
// and `description` may be null.
//
// A repeated input is INVALID_ARGUMENT, and an output index that is too large OUT_OF_RANGE.
TF_CAPI_EXPORT extern TF_Function* TF_GraphToFunction(
    const TF_Graph* graph, const char* name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, const TF_FunctionOptions* options,
    const char* description, TF_Status* status);

// The same, with nodes that every call must run. `control_output_names` may be null.
TF_CAPI_EXPORT extern TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* graph, const char* name, unsigned char append_hash, int num_opers,
    const TF_Operation* const* opers, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, int num_control_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* options, const char* description, TF_Status* status);

TF_CAPI_EXPORT extern TF_Function* TF_FunctionImportFunctionDef(const void* proto,
                                                                size_t proto_length,
                                                                TF_Status* status);
TF_CAPI_EXPORT extern void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def,
                                                    TF_Status* status);

// Graphs and contexts keep their own copies.
TF_CAPI_EXPORT extern void TF_DeleteFunction(TF_Function* function);

// Valid until `function` changes or is deleted.
TF_CAPI_EXPORT extern const char* TF_FunctionName(TF_Function* function);

// Values are AttrValue messages. Setting replaces an earlier value; getting an absent one fails.
TF_CAPI_EXPORT extern void TF_FunctionSetAttrValueProto(TF_Function* function,
                                                        const char* attr_name, const void* proto,
                                                        size_t proto_length, TF_Status* status);
TF_CAPI_EXPORT extern void TF_FunctionGetAttrValueProto(TF_Function* function,
                                                        const char* attr_name, TF_Buffer* value,
                                                        TF_Status* status);

// Adds `function`, and `gradient` as its gradient unless that is null. Adding the same again does
// nothing; another body for a name, or another gradient, fails and leaves the graph unchanged.
TF_CAPI_EXPORT extern void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function,
                                                const TF_Function* gradient, TF_Status* status);
TF_CAPI_EXPORT extern int TF_GraphNumFunctions(TF_Graph* graph);

// Writes up to `max_functions` copies, which the caller deletes, and returns how many.
TF_CAPI_EXPORT extern int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions,
                                               int max_functions, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_FUNCTION_H_
