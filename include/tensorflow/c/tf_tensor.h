// Dense row-major arrays in host memory.
#ifndef TENSORFLOW_C_TF_TENSOR_H_
#define TENSORFLOW_C_TF_TENSOR_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Tensor TF_Tensor;

typedef struct TF_AllocatorAttributes {
  size_t struct_size;  // TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE
  TF_Bool on_host;
} TF_AllocatorAttributes;

#define TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE TF_OFFSET_OF_END(TF_AllocatorAttributes, on_host)

// Takes over `length` bytes at `data` and calls `deallocator` exactly once. Memory aligned to
// TF_TensorDefaultAlignment() is shared, and released after the last tensor or handle that uses it;
// other memory is copied and released at once. Returns null, having released the memory, if the
// shape is invalid or needs more than `length` bytes.
//
// The deallocator runs inside one of the client's own API calls, never on a thread of the library.
TF_CAPI_EXPORT extern TF_Tensor* TF_NewTensor(
    TF_DataType dtype, const int64_t* dims, int num_dims, void* data, size_t length,
    void (*deallocator)(void* data, size_t length, void* arg), void* deallocator_arg);

// A tensor over `length` aligned, uninitialized bytes. Returns null for a negative dimension, a
// rank or size that is too large, or memory that cannot be had.
TF_CAPI_EXPORT extern TF_Tensor* TF_AllocateTensor(TF_DataType dtype, const int64_t* dims,
                                                   int num_dims, size_t length);
TF_CAPI_EXPORT extern void TF_DeleteTensor(TF_Tensor* tensor);

// If nothing else uses the memory of `tensor`, consumes it and returns a tensor with its contents.
// Otherwise returns null, and the caller still owns `tensor`.
TF_CAPI_EXPORT extern TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor);

TF_CAPI_EXPORT extern TF_DataType TF_TensorType(const TF_Tensor* tensor);
TF_CAPI_EXPORT extern int TF_NumDims(const TF_Tensor* tensor);
TF_CAPI_EXPORT extern int64_t TF_Dim(const TF_Tensor* tensor, int dim_index);
TF_CAPI_EXPORT extern int64_t TF_TensorElementCount(const TF_Tensor* tensor);
TF_CAPI_EXPORT extern size_t TF_TensorByteSize(const TF_Tensor* tensor);

// Borrowed from `tensor`. Handles made from it, or resolved into it, may share this memory.
TF_CAPI_EXPORT extern void* TF_TensorData(const TF_Tensor* tensor);

// In bytes: 64.
TF_CAPI_EXPORT extern size_t TF_TensorDefaultAlignment(void);
TF_CAPI_EXPORT extern bool TF_TensorIsAligned(const TF_Tensor* tensor);

// Changes the shape and leaves the memory as it is, so the new shape must fit in it.
TF_CAPI_EXPORT extern void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims);

// Makes the existing tensor `to` share the memory of `from`, under another type and shape. It is
// INVALID_ARGUMENT if the byte counts differ or either type has a TF_DataTypeSize of 0.
TF_CAPI_EXPORT extern void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType dtype,
                                                TF_Tensor* to, const int64_t* dims, int num_dims,
                                                TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_TENSOR_H_
