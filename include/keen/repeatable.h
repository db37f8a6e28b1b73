// Making a loop's results independent of how long the process has run it, as resuming a training
// bit for bit needs. docs/compilation.md explains why they otherwise differ in their last bits.
#ifndef KEEN_REPEATABLE_H_
#define KEEN_REPEATABLE_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// Between these two calls, every trace of the process is fused before its first run. Compiling
// stays in the background. They nest, and any thread may call them.
TF_CAPI_EXPORT extern void KEEN_BeginRepeatable(void);
TF_CAPI_EXPORT extern void KEEN_EndRepeatable(void);

// Runs the ops that the calling thread has pending under a synchronous executor, and does not wait
// for a GPU. How the later ops are grouped into traces then does not depend on the earlier ones.
TF_CAPI_EXPORT extern void KEEN_StartStep(TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_REPEATABLE_H_
