// Tensors and dtypes as text.
#ifndef KEEN_PRINTING_H_
#define KEEN_PRINTING_H_

#include <stdbool.h>

#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// The name that Keen's messages use, such as "f32", or "invalid". It is never freed.
TF_CAPI_EXPORT extern const char* KEEN_DataTypeName(TF_DataType dtype);

// Replaces the contents of `text` by the elements as nested lists, with no NUL at the end. Of more
// than 1,000 elements, `summarise` keeps only the ends of each axis. Blocks until the value is
// computed. A handle without such elements is described instead, as in "<null>", "<resource[]>" and
// "<traced f32[?,3]>".
TF_CAPI_EXPORT extern void KEEN_TensorHandleToString(TFE_TensorHandle* handle, bool summarise,
                                                     TF_Buffer* text, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_PRINTING_H_
