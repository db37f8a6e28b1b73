// Additions to tensorflow/c/c_api.h that TensorFlow does not promise to keep stable.
#ifndef TENSORFLOW_C_C_API_EXPERIMENTAL_H_
#define TENSORFLOW_C_C_API_EXPERIMENTAL_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Process and configuration ----

// No client needs to call this.
TF_CAPI_EXPORT extern void TF_InitMain(const char* usage, int* argc, char*** argv);

// A port that was free a moment ago, for tests, or -1.
TF_CAPI_EXPORT extern int TF_PickUnusedPortOrDie(void);

// Sets `status` to INTERNAL.
TF_CAPI_EXPORT extern void TF_MakeInternalErrorStatus(TF_Status* status, const char* message);

// These three return a ConfigProto, a RunOptions and a ServerDef, which the caller deletes.
TF_CAPI_EXPORT extern TF_Buffer* TF_CreateConfig(unsigned char enable_xla_compilation,
                                                 unsigned char gpu_memory_allow_growth,
                                                 unsigned int num_cpu_devices);
TF_CAPI_EXPORT extern TF_Buffer* TF_CreateRunOptions(unsigned char enable_full_trace);
TF_CAPI_EXPORT extern TF_Buffer* TFE_GetServerDef(const char* text_proto, TF_Status* status);

// Not supported: TensorFlow's plug-ins need its C++ library.
TF_CAPI_EXPORT extern TF_Library* TF_LoadPluggableDeviceLibrary(const char* filename,
                                                                TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeletePluggableDeviceLibraryHandle(TF_Library* library);

// ---- XLA's switches ----

// Not supported: these do nothing, and return 0.
TF_CAPI_EXPORT extern void TF_EnableXLACompilation(TF_SessionOptions* options,
                                                   unsigned char enable);
TF_CAPI_EXPORT extern unsigned char TF_SetXlaEnableLazyCompilation(unsigned char enable);
TF_CAPI_EXPORT extern unsigned char TF_SetTfXlaCpuGlobalJit(unsigned char enable);
TF_CAPI_EXPORT extern void TF_SetXlaAutoJitMode(const char* mode);
TF_CAPI_EXPORT extern unsigned char TF_GetXlaAutoJitEnabled(void);
TF_CAPI_EXPORT extern void TF_SetXlaMinClusterSize(int size);
TF_CAPI_EXPORT extern void TF_SetXlaConstantFoldingDisabled(unsigned char disabled);
TF_CAPI_EXPORT extern unsigned char TF_GetXlaConstantFoldingDisabled(void);

// ---- Graphs and sessions ----

// Text for people, in no fixed format. The caller releases it with free().
TF_CAPI_EXPORT extern const char* TF_GraphDebugString(TF_Graph* graph, size_t* length);
TF_CAPI_EXPORT extern char* TF_FunctionDebugString(TF_Function* function, size_t* length);

// A name that the graph lacks is an error.
TF_CAPI_EXPORT extern void TF_GraphRemoveFunction(TF_Graph* graph, const char* name,
                                                  TF_Status* status);

// Whether a node colocated with one that does not exist fails the import.
TF_CAPI_EXPORT extern void TF_ImportGraphDefOptionsSetValidateColocationConstraints(
    TF_ImportGraphDefOptions* options, unsigned char enable);

// Not supported: Keen has no queues.
TF_CAPI_EXPORT extern void TF_EnqueueNamedTensor(TF_Session* session, int tensor_id,
                                                 TF_Tensor* tensor, TF_Status* status);
TF_CAPI_EXPORT extern TF_Tensor* TF_DequeueNamedTensor(TF_Session* session, int tensor_id,
                                                       TF_Status* status);

// ---- Checkpoints ----

typedef struct TF_CheckpointReader TF_CheckpointReader;

// `prefix` is the checkpoint's path without ".index".
TF_CAPI_EXPORT extern TF_CheckpointReader* TF_NewCheckpointReader(const char* prefix,
                                                                  TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteCheckpointReader(TF_CheckpointReader* reader);

// The number of variables, and their names in sorted order.
TF_CAPI_EXPORT extern int TF_CheckpointReaderSize(TF_CheckpointReader* reader);
TF_CAPI_EXPORT extern const char* TF_CheckpointReaderGetVariable(TF_CheckpointReader* reader,
                                                                 int index);

TF_CAPI_EXPORT extern int TF_CheckpointReaderHasTensor(TF_CheckpointReader* reader,
                                                       const char* name);
TF_CAPI_EXPORT extern TF_DataType TF_CheckpointReaderGetVariableDataType(
    TF_CheckpointReader* reader, const char* name);
TF_CAPI_EXPORT extern int TF_CheckpointReaderGetVariableNumDims(TF_CheckpointReader* reader,
                                                                const char* name);

// `num_dims` must be the variable's rank.
TF_CAPI_EXPORT extern void TF_CheckpointReaderGetVariableShape(TF_CheckpointReader* reader,
                                                               const char* name, int64_t* dims,
                                                               int num_dims, TF_Status* status);

// Reads the value into a new tensor.
TF_CAPI_EXPORT extern TF_Tensor* TF_CheckpointReaderGetTensor(TF_CheckpointReader* reader,
                                                              const char* name, TF_Status* status);

// ---- Questions about an op ----

// 1 or 0; meaningless unless the status is OK.
TF_CAPI_EXPORT extern int TF_OpIsStateful(const char* op_name, TF_Status* status);

// The attribute, such as "N", that holds the length of a list argument. The string is static.
TF_CAPI_EXPORT extern const char* TF_GetNumberAttrForOpListInput(const char* op_name,
                                                                 int input_index,
                                                                 TF_Status* status);

// Not supported: Keen has no list of kernels to ask. TF_GetAllOpList gives each op's dtypes.
typedef struct TF_AttrBuilder TF_AttrBuilder;

TF_CAPI_EXPORT extern TF_AttrBuilder* TF_NewAttrBuilder(const char* op_name);
TF_CAPI_EXPORT extern void TF_DeleteAttrBuilder(TF_AttrBuilder* builder);
TF_CAPI_EXPORT extern void TF_AttrBuilderSetType(TF_AttrBuilder* builder, const char* attr_name,
                                                 TF_DataType value);
TF_CAPI_EXPORT extern void TF_AttrBuilderSetTypeList(TF_AttrBuilder* builder, const char* attr_name,
                                                     const TF_DataType* values, int num_values);
TF_CAPI_EXPORT extern void TF_AttrBuilderCheckCanRunOnDevice(TF_AttrBuilder* builder,
                                                             const char* device_type,
                                                             TF_Status* status);

// ---- Shape inference ----

// A shape that may be partial. A `dtype` of 0 is unknown.
typedef struct TF_ShapeAndType {
  int num_dims;
  int64_t* dims;
  TF_DataType dtype;
} TF_ShapeAndType;

// Owns `items` and their `dims`.
typedef struct TF_ShapeAndTypeList {
  int num_items;
  TF_ShapeAndType* items;
} TF_ShapeAndTypeList;

TF_CAPI_EXPORT extern TF_ShapeAndTypeList* TF_NewShapeAndTypeList(int num_items);
TF_CAPI_EXPORT extern void TF_DeleteShapeAndTypeList(TF_ShapeAndTypeList* list);

// Deletes each list and the array, which must have come from TFE_InferShapes.
TF_CAPI_EXPORT extern void TF_DeleteShapeAndTypeListArray(TF_ShapeAndTypeList** lists,
                                                          int num_lists);

TF_CAPI_EXPORT extern void TF_ShapeAndTypeListSetShape(TF_ShapeAndTypeList* list, int index,
                                                       const int64_t* dims, int num_dims);
TF_CAPI_EXPORT extern void TF_ShapeAndTypeListSetUnknownShape(TF_ShapeAndTypeList* list, int index);
TF_CAPI_EXPORT extern void TF_ShapeAndTypeListSetDtype(TF_ShapeAndTypeList* list, int index,
                                                       TF_DataType dtype);

// Infers the output shapes from the attributes of `op` and from `input_shapes`; the op's own inputs
// play no part. `input_tensors`, unless null, has a value or null for each input. The caller
// deletes what is stored in the two output parameters.
TF_CAPI_EXPORT extern void TFE_InferShapes(TFE_Op* op, TF_ShapeAndTypeList* input_shapes,
                                           TF_Tensor** input_tensors,
                                           TF_ShapeAndTypeList* input_tensors_as_shapes,
                                           TF_ShapeAndTypeList** input_resource_shapes_and_types,
                                           TF_ShapeAndTypeList** output_shapes,
                                           TF_ShapeAndTypeList*** output_resource_shapes_and_types,
                                           TF_Status* status);

// ---- Handles ----

// Copies one element of `length` bytes into a new handle of rank 0.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_NewTensorHandleFromScalar(TF_DataType dtype, void* data,
                                                                      size_t length,
                                                                      TF_Status* status);

// ---- Collectives across processes ----

// Joins the cluster of the ServerDef in `proto` for collectives only, not for remote ops. Every
// process names its own task and the same `collective_group_leader`.
TF_CAPI_EXPORT extern void TFE_EnableCollectiveOps(TFE_Context* context, const void* proto,
                                                   size_t proto_length, TF_Status* status);

// Reads `status` instead of setting it. The context's waiting collectives, and all later ones, fail
// with its code and message; OK counts as ABORTED. Other ops go on.
TF_CAPI_EXPORT extern void TFE_AbortCollectiveOps(TFE_Context* context, TF_Status* status);

// Blocks for up to the timeout. OK if `task` is alive, UNAVAILABLE if not, and INTERNAL if there is
// no cluster.
TF_CAPI_EXPORT extern void TFE_CollectiveOpsCheckPeerHealth(TFE_Context* context, const char* task,
                                                            int64_t timeout_in_ms,
                                                            TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_C_API_EXPERIMENTAL_H_
