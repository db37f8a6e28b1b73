// A run of bytes, most often a serialized protocol buffer.
#ifndef TENSORFLOW_C_TF_BUFFER_H_
#define TENSORFLOW_C_TF_BUFFER_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Buffer {
  const void* data;
  size_t length;
  // TF_DeleteBuffer calls this. Null means that the buffer does not own `data`.
  void (*data_deallocator)(void* data, size_t length);
} TF_Buffer;

// An empty buffer, which is what functions with a TF_Buffer* result parameter expect.
TF_CAPI_EXPORT extern TF_Buffer* TF_NewBuffer(void);

// A buffer that owns a copy of the bytes.
TF_CAPI_EXPORT extern TF_Buffer* TF_NewBufferFromString(const void* data, size_t length);
TF_CAPI_EXPORT extern void TF_DeleteBuffer(TF_Buffer* buffer);

// Returns `*buffer`, for bindings that cannot dereference it. The bytes stay with `buffer`.
TF_CAPI_EXPORT extern TF_Buffer TF_GetBuffer(TF_Buffer* buffer);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_BUFFER_H_
