// The state behind a context's random ops. docs/random.md is the guide.
//
// These calls take effect after the ops that the thread has issued, and compute none of them. On a
// context that traces they are FAILED_PRECONDITION: a function draws from the context that runs it.
#ifndef KEEN_RANDOM_H_
#define KEEN_RANDOM_H_

#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// From now on, ops whose `seed` and `seed2` are both 0 draw numbers that follow from this seed and
// from the order of the draws. Ops that have seeds of their own start their streams again.
TF_CAPI_EXPORT extern void KEEN_SetSeed(TFE_Context* context, int64_t seed, TF_Status* status);

// A short int64 vector that holds the position of every stream. The caller deletes it.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_GetRandomState(TFE_Context* context,
                                                            TF_Status* status);

// Repeats the draws that followed KEEN_GetRandomState, in this or any other process. A tensor that
// is no such state is INVALID_ARGUMENT, and changes nothing.
TF_CAPI_EXPORT extern void KEEN_SetRandomState(TFE_Context* context, TFE_TensorHandle* state,
                                               TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_RANDOM_H_
