// Bridges from the unified API of c_api_unified_experimental.h to the eager one, so that every
// TFE_ call on ops, and the gradient tape, also work while a function is being traced.
#ifndef KEEN_TRACING_H_
#define KEEN_TRACING_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api_unified_experimental.h"

#ifdef __cplusplus
extern "C" {
#endif

// Borrowed, from either kind of context. On one that traces, TFE_Execute adds a node and returns
// traced handles, which have a dtype and perhaps a shape but no value. An ordinary handle of up to
// 1,024 elements among its inputs becomes a constant of the function. The function captures a
// larger one or a variable: it keeps the handle, and has a parameter for it after its own. A call
// passes those by itself, also from If, Case, While and For. Making an anonymous variable is
// FAILED_PRECONDITION, and so is a call after the shape of a captured variable has changed.
TF_CAPI_EXPORT extern TFE_Context* KEEN_ExecutionContextGetContext(TF_ExecutionContext* context);

// Whether the context's ops add nodes to a function. False for null.
TF_CAPI_EXPORT extern unsigned char KEEN_ContextIsTracing(TFE_Context* context);

// As TF_CreateFunction, but the body knows the functions of `context` by name. If `context` traces
// too, the body can also capture its traced tensors.
TF_CAPI_EXPORT extern TF_ExecutionContext* KEEN_CreateFunction(TFE_Context* context,
                                                               const char* name, TF_Status* status);

// Borrowed, from either kind of tensor. TF_CreateAbstractTensorFromEagerTensor goes the other way,
// for traced handles too.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_AbstractTensorGetHandle(TF_AbstractTensor* tensor);

// Borrowed. For TFE_ContextAddFunction, TF_GraphCopyFunction and TF_FunctionToFunctionDef.
TF_CAPI_EXPORT extern TF_Function* KEEN_AbstractFunctionGetFunction(TF_AbstractFunction* function);

// As TFE_ContextAddFunction, which also adds the functions that the body calls. But adding it again
// does nothing and is quick, and deleting a function that has captures removes it, which frees
// them.
TF_CAPI_EXPORT extern void KEEN_AbstractFunctionAddTo(TF_AbstractFunction* function,
                                                      TFE_Context* context, TF_Status* status);

// How many values the function has captured.
TF_CAPI_EXPORT extern int KEEN_AbstractFunctionNumCaptures(TF_AbstractFunction* function);

// Borrowed, and null for a bad index. In a TF_Graph and in IR, the captures are ordinary arguments,
// which follow the function's own in this order.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_AbstractFunctionGetCapture(
    TF_AbstractFunction* function, int index);

// The function in the `keen` dialect, as text that keen-opt and keen-run read. Borrowed.
// FAILED_PRECONDITION unless the "mlir" engine traced it. The dialect has static shapes and no
// state or control flow; a function that needs those still runs, and this says why it has no IR. A
// captured variable that is only read is an argument that takes its value.
TF_CAPI_EXPORT extern const char* KEEN_AbstractFunctionGetIR(TF_AbstractFunction* function,
                                                             TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_TRACING_H_
