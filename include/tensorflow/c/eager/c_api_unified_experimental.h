// One set of calls that either runs ops or records them as a function, depending on the context.
#ifndef TENSORFLOW_C_EAGER_C_API_UNIFIED_EXPERIMENTAL_H_
#define TENSORFLOW_C_EAGER_C_API_UNIFIED_EXPERIMENTAL_H_

#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_ExecutionContext TF_ExecutionContext;
typedef struct TF_AbstractTensor TF_AbstractTensor;
typedef struct TF_AbstractOp TF_AbstractOp;
typedef struct TF_AbstractFunction TF_AbstractFunction;

// Does not own its tensors: the caller deletes each of them.
typedef struct TF_OutputList TF_OutputList;

// May be partial. `dim_sizes` is borrowed.
typedef struct TF_Shape {
  int num_dims;
  int64_t* dim_sizes;
} TF_Shape;

// ---- Eager contexts ----

TF_CAPI_EXPORT extern TF_ExecutionContext* TF_NewEagerExecutionContext(TFE_ContextOptions* options,
                                                                       TF_Status* status);

// For either kind of context.
TF_CAPI_EXPORT extern void TF_DeleteExecutionContext(TF_ExecutionContext* context);

// Borrowed. A tracing context is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern TFE_Context* TF_ExecutionContextGetTFEContext(TF_ExecutionContext* context,
                                                                    TF_Status* status);

// ---- Tracing contexts ----

// Picks the engine for later traces. The default is "graphdef"; an unknown name is
// INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void TF_SetTracingImplementation(const char* name, TF_Status* status);

// Starts to trace a function called `name`.
TF_CAPI_EXPORT extern TF_ExecutionContext* TF_CreateFunction(const char* name, TF_Status* status);

// Appends a parameter, whose tensor the caller deletes. An eager context is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern TF_AbstractTensor* TF_AddFunctionParameter(TF_ExecutionContext* context,
                                                                 TF_DataType dtype, TF_Shape shape,
                                                                 TF_Status* status);

// Ends the trace and deletes `context`. The caller deletes the function.
TF_CAPI_EXPORT extern TF_AbstractFunction* TF_FinalizeFunction(TF_ExecutionContext* context,
                                                               TF_OutputList* outputs,
                                                               TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteAbstractFunction(TF_AbstractFunction* function);

// Makes the function's name an op type in `context`. The caller keeps `function`.
TF_CAPI_EXPORT extern void TF_ExecutionContextRegisterFunction(TF_ExecutionContext* context,
                                                               TF_AbstractFunction* function,
                                                               TF_Status* status);

// ---- Tensors ----

// Takes over `handle`.
TF_CAPI_EXPORT extern TF_AbstractTensor* TF_CreateAbstractTensorFromEagerTensor(
    TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteAbstractTensor(TF_AbstractTensor* tensor);

// Borrowed from `tensor`. A traced tensor is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern TFE_TensorHandle* TF_AbstractTensorGetEagerTensor(TF_AbstractTensor* tensor,
                                                                        TF_Status* status);

TF_CAPI_EXPORT extern TF_OutputList* TF_NewOutputList(void);
TF_CAPI_EXPORT extern void TF_DeleteOutputList(TF_OutputList* list);
TF_CAPI_EXPORT extern void TF_OutputListSetNumOutputs(TF_OutputList* list, int num_outputs,
                                                      TF_Status* status);
TF_CAPI_EXPORT extern void TF_OutputListPushBack(TF_OutputList* list, TF_AbstractTensor* tensor,
                                                 TF_Status* status);
TF_CAPI_EXPORT extern int TF_OutputListNumOutputs(TF_OutputList* list);
TF_CAPI_EXPORT extern TF_AbstractTensor* TF_OutputListGet(TF_OutputList* list, int index);

// ---- Ops ----

TF_CAPI_EXPORT extern TF_AbstractOp* TF_NewAbstractOp(TF_ExecutionContext* context);
TF_CAPI_EXPORT extern void TF_DeleteAbstractOp(TF_AbstractOp* op);

// A traced op needs its type and then its name, once each; anything else is FAILED_PRECONDITION. A
// name that is taken is made unique.
TF_CAPI_EXPORT extern void TF_AbstractOpSetOpType(TF_AbstractOp* op, const char* op_type,
                                                  TF_Status* status);
TF_CAPI_EXPORT extern void TF_AbstractOpSetOpName(TF_AbstractOp* op, const char* name,
                                                  TF_Status* status);
TF_CAPI_EXPORT extern void TF_AbstractOpSetAttrType(TF_AbstractOp* op, const char* attr_name,
                                                    TF_DataType value, TF_Status* status);

// Runs or records the op, and puts new tensors in `outputs`. To run, TF_OutputListSetNumOutputs
// must come first. Omitting that, or mixing eager and traced tensors, is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void TF_ExecuteOperation(TF_AbstractOp* op, int num_inputs,
                                               TF_AbstractTensor* const* inputs,
                                               TF_OutputList* outputs, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_EAGER_C_API_UNIFIED_EXPERIMENTAL_H_
