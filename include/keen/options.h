// Process-wide options. docs/options.md lists them.
#ifndef KEEN_OPTIONS_H_
#define KEEN_OPTIONS_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// Overrides the environment variable `name`, such as "KEEN_JIT", for work that starts from now
// on. A null `value` restores the default. An unknown name or a bad value is INVALID_ARGUMENT and
// changes nothing. Any thread may call it.
TF_CAPI_EXPORT extern void KEEN_SetOption(const char* name, const char* value, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_OPTIONS_H_
