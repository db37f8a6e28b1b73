// Graphs as a whole: lookup, shapes, edits, loops and gradients. Threads may share a graph.
#ifndef TENSORFLOW_C_TF_GRAPH_H_
#define TENSORFLOW_C_TF_GRAPH_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

TF_CAPI_EXPORT extern TF_Graph* TF_NewGraph(void);

// Sessions that use the graph keep it alive.
TF_CAPI_EXPORT extern void TF_DeleteGraph(TF_Graph* graph);

// Null if there is no such node.
TF_CAPI_EXPORT extern TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name);

// Start with `*position` at 0 and call until the result is null.
TF_CAPI_EXPORT extern TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position);

TF_CAPI_EXPORT extern void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def,
                                              TF_Status* status);
TF_CAPI_EXPORT extern void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def,
                                            TF_Status* status);

// `op_name` may also name one of the graph's functions.
TF_CAPI_EXPORT extern void TF_GraphGetOpDef(TF_Graph* graph, const char* op_name, TF_Buffer* op_def,
                                            TF_Status* status);

// ---- What is known before running ----

// -1 if the rank is unknown.
TF_CAPI_EXPORT extern int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output,
                                                   TF_Status* status);

// `num_dims` must be the rank. Writes nothing if that is unknown.
TF_CAPI_EXPORT extern void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims,
                                                  int num_dims, TF_Status* status);

// Adds to what is known of the shape; contradicting it is an error.
TF_CAPI_EXPORT extern void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output,
                                                  const int64_t* dims, int num_dims,
                                                  TF_Status* status);

// Does nothing: every op has shape inference.
TF_CAPI_EXPORT extern void TF_SetRequireShapeInferenceFns(TF_Graph* graph, bool require);

// The shapes and types of what a resource or variant output holds, as a
// CppShapeInferenceResult.HandleData. The caller deletes the buffer.
TF_CAPI_EXPORT extern TF_Buffer* TF_GetHandleShapeAndType(TF_Graph* graph, TF_Output output);
TF_CAPI_EXPORT extern void TF_SetHandleShapeAndType(TF_Graph* graph, TF_Output output,
                                                    const void* proto, size_t proto_length,
                                                    TF_Status* status);

// Returns 1 and a new tensor in `*result` if `output` can be computed without feeds. A value that
// is not constant gives 0 with an OK status.
TF_CAPI_EXPORT extern unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output,
                                                           TF_Tensor** result, TF_Status* status);

// ---- Editing finished nodes ----
//
// An edit applies to the later runs of the graph's sessions.

// Feeds `dst` from `new_src` instead.
TF_CAPI_EXPORT extern void TF_UpdateEdge(TF_Graph* graph, TF_Output new_src, TF_Input dst,
                                         TF_Status* status);

// Appends an input to the While node `dst`, whose attribute T must already list its type.
TF_CAPI_EXPORT extern void TF_AddWhileInputHack(TF_Graph* graph, TF_Output new_src,
                                                TF_Operation* dst, TF_Status* status);
TF_CAPI_EXPORT extern void TF_AddOperationControlInput(TF_Graph* graph, TF_Operation* oper,
                                                       TF_Operation* input);
TF_CAPI_EXPORT extern void TF_RemoveAllControlInputs(TF_Graph* graph, TF_Operation* oper);
TF_CAPI_EXPORT extern void TF_SetRequestedDevice(TF_Graph* graph, TF_Operation* oper,
                                                 const char* device_name);

// `attr_value` holds an AttrValue.
TF_CAPI_EXPORT extern void TF_SetAttr(TF_Graph* graph, TF_Operation* oper, const char* attr_name,
                                      TF_Buffer* attr_value, TF_Status* status);
TF_CAPI_EXPORT extern void TF_ClearAttr(TF_Graph* graph, TF_Operation* oper, const char* attr_name,
                                        TF_Status* status);

// Stores the FullTypeDef in `full_type` as the node's `experimental_type`.
TF_CAPI_EXPORT extern void TF_SetFullType(TF_Graph* graph, TF_Operation* oper,
                                          const TF_Buffer* full_type);

// ---- While loops ----

// A loop being built. The caller adds nodes to the two graphs, starting from their inputs, and sets
// `cond_output`, the elements of `body_outputs`, and `name`. Each array has `ninputs` elements.
typedef struct TF_WhileParams {
  const int ninputs;
  TF_Graph* const cond_graph;
  const TF_Output* const cond_inputs;
  TF_Output cond_output;  // a scalar bool
  TF_Graph* const body_graph;
  const TF_Output* const body_inputs;
  TF_Output* const body_outputs;
  const char* name;  // of the loop's While node, which must be unique in the outer graph
} TF_WhileParams;

// `inputs` are the first values of the loop variables. On success, and only then, pass the result
// to exactly one of TF_FinishWhile and TF_AbortWhile; either frees what it points to.
TF_CAPI_EXPORT extern TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int num_inputs,
                                                 TF_Status* status);

// Adds the loop and writes the last values of its `ninputs` variables to `outputs`.
TF_CAPI_EXPORT extern void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status,
                                          TF_Output* outputs);
TF_CAPI_EXPORT extern void TF_AbortWhile(const TF_WhileParams* params);

// ---- Gradients ----

// Adds nodes for the gradient of the sum of `y` with respect to each `x`, and writes those `num_x`
// outputs to `dy`. `dx` is the incoming gradient of each `y`, or null for ones. The nodes are named
// under "gradients/", then "gradients_1/" and so on.
TF_CAPI_EXPORT extern void TF_AddGradients(TF_Graph* graph, TF_Output* y, int num_y, TF_Output* x,
                                           int num_x, TF_Output* dx, TF_Status* status,
                                           TF_Output* dy);

// The same, under `prefix` unless that is null. A prefix that the graph already uses is an error.
TF_CAPI_EXPORT extern void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix,
                                                     TF_Output* y, int num_y, TF_Output* x,
                                                     int num_x, TF_Output* dx, TF_Status* status,
                                                     TF_Output* dy);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_GRAPH_H_
