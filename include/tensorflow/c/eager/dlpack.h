// Sharing tensors with other libraries through DLPack. Each void* is an unversioned
// DLManagedTensor*. These functions have C++ linkage, so C sees none of them.
#ifndef TENSORFLOW_C_EAGER_DLPACK_H_
#define TENSORFLOW_C_EAGER_DLPACK_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
namespace tensorflow {

// The name that Python gives a capsule holding such a tensor.
const char* const kDlTensorCapsuleName = "dltensor";

// Blocks until the value is computed. The result is row-major, and keeps the memory alive until its
// deleter runs. A resource, remote or packed handle is INVALID_ARGUMENT.
TF_CAPI_EXPORT extern void* TFE_HandleToDLPack(TFE_TensorHandle* handle, TF_Status* status);

// Takes over `managed` and calls its deleter once, when done with the memory. Strides that are not
// compact row-major, an offset, a negative dimension, or an unknown type or device are
// INVALID_ARGUMENT, and the caller then still owns it.
TF_CAPI_EXPORT extern TFE_TensorHandle* TFE_HandleFromDLPack(void* managed, TF_Status* status,
                                                             TFE_Context* context);

TF_CAPI_EXPORT extern void TFE_CallDLManagedTensorDeleter(void* managed);

}  // namespace tensorflow
#endif

#endif  // TENSORFLOW_C_EAGER_DLPACK_H_
