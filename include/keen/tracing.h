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
// traced handles, which have a dtype and perhaps a shape but no value. An ordinary handle among its
// inputs becomes a constant of the function; a resource has to be a parameter.
TF_CAPI_EXPORT extern TFE_Context* KEEN_ExecutionContextGetContext(TF_ExecutionContext* context);

// Whether the context's ops add nodes to a function. False for null.
TF_CAPI_EXPORT extern unsigned char KEEN_ContextIsTracing(TFE_Context* context);

// Borrowed, from either kind of tensor. TF_CreateAbstractTensorFromEagerTensor goes the other way,
// for traced handles too.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_AbstractTensorGetHandle(TF_AbstractTensor* tensor);

// Borrowed. For TFE_ContextAddFunction, TF_GraphCopyFunction and TF_FunctionToFunctionDef.
TF_CAPI_EXPORT extern TF_Function* KEEN_AbstractFunctionGetFunction(TF_AbstractFunction* function);

// The function in the `keen` dialect, as text that keen-opt and keen-run read. Borrowed.
// FAILED_PRECONDITION unless the "mlir" engine traced it. The dialect has static shapes and no
// state or control flow; a function that needs those still runs, and this says why it has no IR.
TF_CAPI_EXPORT extern const char* KEEN_AbstractFunctionGetIR(TF_AbstractFunction* function,
                                                             TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_TRACING_H_
