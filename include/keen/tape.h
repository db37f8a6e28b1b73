// A gradient tape: it records the ops that a thread runs on watched values, and computes gradients
// by running more ops. docs/gradients.md is the guide.
#ifndef KEEN_TAPE_H_
#define KEEN_TAPE_H_

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct KEEN_Tape KEEN_Tape;
typedef struct KEEN_GradientRegistry KEEN_GradientRegistry;

// Starts recording the ops that the calling thread runs on `context`, which may be one that traces.
// The tape holds their inputs and outputs until it has answered or is deleted. One that is not
// `persistent` answers once. Tapes nest: each records the gradient ops of the others.
TF_CAPI_EXPORT extern KEEN_Tape* KEEN_NewTape(TFE_Context* context, bool persistent,
                                              TF_Status* status);
// Any thread may delete a tape. Null does nothing.
TF_CAPI_EXPORT extern void KEEN_DeleteTape(KEEN_Tape* tape);

// From now on, records what is computed from `handle`: a tensor, or the resource handle of a
// variable, which then counts under all its handles. An integer, bool or string is ignored.
TF_CAPI_EXPORT extern void KEEN_TapeWatch(KEEN_Tape* tape, TFE_TensorHandle* handle,
                                          TF_Status* status);

// While a tape is not recording, the results of ops are constants to it.
TF_CAPI_EXPORT extern void KEEN_TapeSetRecording(KEEN_Tape* tape, bool is_recording);
TF_CAPI_EXPORT extern bool KEEN_TapeIsRecording(const KEEN_Tape* tape);

// The gradient of the sum of `targets` with respect to each of `sources`. `output_gradients` is
// null, or has for each target a tensor of its type that weighs it, or null for ones.
//
// Writes `num_sources` entries of `gradients`: a handle that the caller deletes, or null for a
// source that no target depends on. Computes nothing until a value is read. On failure all entries
// are null. An op on the way that has no gradient is NOT_FOUND, and a second call on a tape that is
// not persistent is FAILED_PRECONDITION; neither that nor a bad argument uses the tape up.
TF_CAPI_EXPORT extern void KEEN_TapeGradient(KEEN_Tape* tape, TFE_TensorHandle* const* targets,
                                             int num_targets,
                                             TFE_TensorHandle* const* output_gradients,
                                             TFE_TensorHandle* const* sources, int num_sources,
                                             TFE_TensorHandle** gradients, TF_Status* status);

// A gradient that may be sparse. The caller deletes its handles.
typedef struct KEEN_SparseGradient {
  TFE_TensorHandle* values;  // null for a source that no target depends on
  // Null if `values` is the whole gradient. Otherwise an int64 vector that says to which row of the
  // source each row of `values` is added. The rows are in the order of their use, and may repeat.
  TFE_TensorHandle* rows;
  int64_t row_count;  // of the source, if there are `rows`
} KEEN_SparseGradient;

// Like KEEN_TapeGradient, but the gradient of a source that was only gathered from, along its first
// axis, is sparse: it costs as much as the rows that were gathered.
TF_CAPI_EXPORT extern void KEEN_TapeSparseGradient(
    KEEN_Tape* tape, TFE_TensorHandle* const* targets, int num_targets,
    TFE_TensorHandle* const* output_gradients, TFE_TensorHandle* const* sources, int num_sources,
    KEEN_SparseGradient* gradients, TF_Status* status);

// ---- Recomputation ----

// Runs ops, and reports failure through `status`.
typedef void (*KEEN_RecomputeBody)(void* user_data, TF_Status* status);

// Calls `body` once, before it returns. The thread's tapes record its ops on `context` as usual,
// but do not keep the results whose handles it has deleted. A backward pass computes those again,
// with the same random numbers and without repeating any effect. Calls nest.
//
// If a tape has recorded any of the ops, the pending ops run at the end of this call, and again
// when the backward pass comes to them. On a context that traces, it only calls `body`.
TF_CAPI_EXPORT extern void KEEN_Recompute(TFE_Context* context, KEEN_RecomputeBody body,
                                          void* user_data, TF_Status* status);

// ---- Gradients of your own ----

// One recorded call. Everything in it is borrowed for the time of the callback.
typedef struct KEEN_GradientCall {
  const TFE_Op* op;  // for its context, name, attributes and flat inputs
  int num_inputs;
  int num_outputs;
  TFE_TensorHandle* const* outputs;
  TFE_TensorHandle* const* output_gradients;  // null for an output that no target depends on
  const bool* is_wanted;                      // for each input
} KEEN_GradientCall;

// Computes with ordinary ops, and hands over in `input_gradients[i]` a tensor of input i's type. An
// entry that it leaves null means no gradient. It reports failure through `status`.
typedef void (*KEEN_GradientFunction)(const KEEN_GradientCall* call,
                                      TFE_TensorHandle** input_gradients, void* user_data,
                                      TF_Status* status);

// A registry maps the names of ops and functions to gradients that replace Keen's own. Any thread
// may use it. Tapes that use it keep it alive.
TF_CAPI_EXPORT extern KEEN_GradientRegistry* KEEN_NewGradientRegistry(void);
TF_CAPI_EXPORT extern void KEEN_DeleteGradientRegistry(KEEN_GradientRegistry* registry);

// A second entry for a name is ALREADY_EXISTS. With a null `function`, differentiating through the
// op is INVALID_ARGUMENT. `user_data` must last as long as the tapes that use the registry.
TF_CAPI_EXPORT extern void KEEN_RegisterGradient(KEEN_GradientRegistry* registry,
                                                 const char* op_name,
                                                 KEEN_GradientFunction function, void* user_data,
                                                 TF_Status* status);
// No gradient flows through the op.
TF_CAPI_EXPORT extern void KEEN_RegisterNotDifferentiable(KEEN_GradientRegistry* registry,
                                                          const char* op_name, TF_Status* status);
// OK if the registry has an entry for the name, else NOT_FOUND.
TF_CAPI_EXPORT extern void KEEN_LookUpGradient(const KEEN_GradientRegistry* registry,
                                               const char* op_name, TF_Status* status);

// For the ops that the tape records from now on. Null goes back to Keen's own gradients alone.
TF_CAPI_EXPORT extern void KEEN_TapeUseRegistry(KEEN_Tape* tape,
                                                const KEEN_GradientRegistry* registry);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_TAPE_H_
