// TensorFlow's C API: tensors, graphs, functions and sessions. Running ops one by one is in
// tensorflow/c/eager/c_api.h. These rules hold in every header unless a comment says otherwise:
//
// - A call that takes a status sets it, to OK on success. On failure a returned pointer is null.
// - Bad input is an error, never an abort. A null argument is INVALID_ARGUMENT, or a harmless
//   return where there is no status. Deleting null does nothing.
// - The caller deletes, once, each object that a call creates. Returned strings are borrowed from
//   the object that was asked.
// - Arguments are copied or retained as needed, and may be freed when the call returns.
// - A TF_Buffer* that receives a result comes empty from TF_NewBuffer, and then owns its bytes.
// - `proto` and `proto_length` are a protocol buffer in the binary encoding.
// - A few entry points are there only so that bindings load; docs/compatibility.md lists them.
// - In a shape that may be partial, -1 is an unknown dimension, and a `num_dims` of -1 an unknown
//   rank.
#ifndef TENSORFLOW_C_C_API_H_
#define TENSORFLOW_C_C_API_H_

#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_attrtype.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_device_list.h"
#include "tensorflow/c/tf_function.h"
#include "tensorflow/c/tf_graph.h"
#include "tensorflow/c/tf_graph_import.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/c/tf_registry.h"
#include "tensorflow/c/tf_server.h"
#include "tensorflow/c/tf_session.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/c/tf_tstring.h"

#ifdef __cplusplus
extern "C" {
#endif

// Borrowed bytes, not necessarily followed by a NUL.
typedef struct TF_StringView {
  const char* data;
  size_t len;
} TF_StringView;

// The TensorFlow release whose API this is, as "major.minor.patch". The string is static.
TF_CAPI_EXPORT extern const char* TF_Version(void);

// Gives the existing tensor `to` the value of the TensorProto in `from`.
TF_CAPI_EXPORT extern void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to,
                                              TF_Status* status);

// From now on PrintV2 calls the listeners, on the thread that runs it, instead of writing to
// standard output or standard error. A listener cannot be removed.
TF_CAPI_EXPORT extern void TF_RegisterLogListener(void (*listener)(const char* message));

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_C_API_H_
