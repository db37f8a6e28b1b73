// Sessions, which run graphs and hold their variables.
#ifndef TENSORFLOW_C_TF_SESSION_H_
#define TENSORFLOW_C_TF_SESSION_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_device_list.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_SessionOptions TF_SessionOptions;
typedef struct TF_Session TF_Session;

TF_CAPI_EXPORT extern TF_SessionOptions* TF_NewSessionOptions(void);
TF_CAPI_EXPORT extern void TF_DeleteSessionOptions(TF_SessionOptions* options);

// Sessions run only in this process: with any target but "", TF_NewSession is NOT_FOUND.
TF_CAPI_EXPORT extern void TF_SetTarget(TF_SessionOptions* options, const char* target);

// `proto` is a ConfigProto.
TF_CAPI_EXPORT extern void TF_SetConfig(TF_SessionOptions* options, const void* proto,
                                        size_t proto_length, TF_Status* status);

// The session keeps `graph` alive, and sees nodes that are added later.
TF_CAPI_EXPORT extern TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options,
                                                TF_Status* status);

// Loads the meta graph that has `tags` into the empty `graph` and restores its variables.
// `run_options` (a RunOptions) and `meta_graph_def` (which receives the MetaGraphDef) may be null.
TF_CAPI_EXPORT extern TF_Session* TF_LoadSessionFromSavedModel(
    const TF_SessionOptions* options, const TF_Buffer* run_options, const char* export_dir,
    const char* const* tags, int num_tags, TF_Graph* graph, TF_Buffer* meta_graph_def,
    TF_Status* status);

// A closed session refuses to run, and must still be deleted.
TF_CAPI_EXPORT extern void TF_CloseSession(TF_Session* session, TF_Status* status);

// Frees the session whatever the status. No other call on it may be in progress.
TF_CAPI_EXPORT extern void TF_DeleteSession(TF_Session* session, TF_Status* status);

// The caller deletes the list.
TF_CAPI_EXPORT extern TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status);

// Takes in the graph's new nodes now. Runs do that by themselves only until the first such call,
// which lets a client finish editing nodes while other threads run.
TF_CAPI_EXPORT extern void TF_ExtendSession(TF_Session* session, TF_Status* status);

// Feeds `inputs`, runs `targets`, and blocks until `outputs` are computed. The caller keeps
// `input_values` and deletes `output_values`, which are all null after a failure. `run_options` (a
// RunOptions) and `run_metadata` may be null. The latter must be empty. If the options have a
// trace_level, the nodes run one at a time, and it receives a RunMetadata with their step_stats.
TF_CAPI_EXPORT extern void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options,
                                         const TF_Output* inputs, TF_Tensor* const* input_values,
                                         int num_inputs, const TF_Output* outputs,
                                         TF_Tensor** output_values, int num_outputs,
                                         const TF_Operation* const* targets, int num_targets,
                                         TF_Buffer* run_metadata, TF_Status* status);

// A partial run is one run spread over several calls. Setup declares all that they will feed and
// fetch, and stores a handle for TF_DeletePRunHandle, or null on failure.
TF_CAPI_EXPORT extern void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs,
                                               int num_inputs, const TF_Output* outputs,
                                               int num_outputs, const TF_Operation* const* targets,
                                               int num_targets, const char** handle,
                                               TF_Status* status);
TF_CAPI_EXPORT extern void TF_SessionPRun(TF_Session* session, const char* handle,
                                          const TF_Output* inputs, TF_Tensor* const* input_values,
                                          int num_inputs, const TF_Output* outputs,
                                          TF_Tensor** output_values, int num_outputs,
                                          const TF_Operation* const* targets, int num_targets,
                                          TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeletePRunHandle(const char* handle);

// ---- The older session API ----
//
// Not supported: each of these gives UNIMPLEMENTED.

typedef struct TF_DeprecatedSession TF_DeprecatedSession;

TF_CAPI_EXPORT extern TF_DeprecatedSession* TF_NewDeprecatedSession(
    const TF_SessionOptions* options, TF_Status* status);
TF_CAPI_EXPORT extern void TF_CloseDeprecatedSession(TF_DeprecatedSession* session,
                                                     TF_Status* status);
TF_CAPI_EXPORT extern void TF_DeleteDeprecatedSession(TF_DeprecatedSession* session,
                                                      TF_Status* status);
TF_CAPI_EXPORT extern TF_DeviceList* TF_DeprecatedSessionListDevices(TF_DeprecatedSession* session,
                                                                     TF_Status* status);

TF_CAPI_EXPORT extern void TF_ExtendGraph(TF_DeprecatedSession* session, const void* proto,
                                          size_t proto_length, TF_Status* status);
TF_CAPI_EXPORT extern void TF_Run(TF_DeprecatedSession* session, const TF_Buffer* run_options,
                                  const char** input_names, TF_Tensor** input_values,
                                  int num_inputs, const char** output_names,
                                  TF_Tensor** output_values, int num_outputs,
                                  const char** target_names, int num_targets,
                                  TF_Buffer* run_metadata, TF_Status* status);
TF_CAPI_EXPORT extern void TF_PRunSetup(TF_DeprecatedSession* session, const char** input_names,
                                        int num_inputs, const char** output_names, int num_outputs,
                                        const char** target_names, int num_targets,
                                        const char** handle, TF_Status* status);
TF_CAPI_EXPORT extern void TF_PRun(TF_DeprecatedSession* session, const char* handle,
                                   const char** input_names, TF_Tensor** input_values,
                                   int num_inputs, const char** output_names,
                                   TF_Tensor** output_values, int num_outputs,
                                   const char** target_names, int num_targets, TF_Status* status);
TF_CAPI_EXPORT extern void TF_Reset(const TF_SessionOptions* options, const char** containers,
                                    int num_containers, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_SESSION_H_
