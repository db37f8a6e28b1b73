// Tensors in files: safetensors, whole or in shards, and NumPy's .npz and .npy. A file that is
// damaged gives INVALID_ARGUMENT, and one that is too large RESOURCE_EXHAUSTED. See
// docs/weights.md.
#ifndef KEEN_TENSOR_FILES_H_
#define KEEN_TENSOR_FILES_H_

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// An open file of named tensors. Any thread may use it.
typedef struct KEEN_TensorFile KEEN_TensorFile;

// Reads and checks the names and the metadata. `path` is a safetensors file, a .npz file, an index
// of shards (*.json), or a folder with model.safetensors or model.safetensors.index.json.
TF_CAPI_EXPORT extern KEEN_TensorFile* KEEN_OpenTensorFile(const char* path, TF_Status* status);
// The tensors that were read from it stay valid.
TF_CAPI_EXPORT extern void KEEN_DeleteTensorFile(KEEN_TensorFile* file);

// The number of tensors.
TF_CAPI_EXPORT extern int KEEN_TensorFileSize(const KEEN_TensorFile* file);
// Borrowed. The names are in sorted order. Null if `index` is out of range.
TF_CAPI_EXPORT extern const char* KEEN_TensorFileName(const KEEN_TensorFile* file, int index);

// A new handle on the CPU, or NOT_FOUND. Unless `copy` is set, a tensor of a safetensors file is
// mapped: nothing done to it changes the file, but nobody may truncate the file or write into it
// while the value is in use. Removing the file, or replacing it as KEEN_SaveTensors does, is safe.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_TensorFileRead(const KEEN_TensorFile* file,
                                                            const char* name, bool copy,
                                                            TF_Status* status);

// The number of keys in the metadata. A .npz file has none.
TF_CAPI_EXPORT extern int KEEN_TensorFileMetadataSize(const KEEN_TensorFile* file);
// Borrowed. The keys are in sorted order. Null if `index` is out of range.
TF_CAPI_EXPORT extern const char* KEEN_TensorFileMetadataKey(const KEEN_TensorFile* file,
                                                             int index);
// Borrowed. Null if there is no such key.
TF_CAPI_EXPORT extern const char* KEEN_TensorFileMetadataValue(const KEEN_TensorFile* file,
                                                               const char* key);

// Computes the tensors and saves them, making the folder if it is missing. NAME.npz gives NumPy's
// format, NAME.safetensors.index.json gives that index and shards beside it, and any other `path`
// gives one safetensors file. `max_shard_bytes` is for an index only; 0 stands for 5 GB. If a save
// fails or is killed, `path` still has the earlier tensors, or else all the new ones.
TF_CAPI_EXPORT extern void KEEN_SaveTensors(const char* path, const char* const* names,
                                            TFE_TensorHandle* const* tensors, int count,
                                            const char* const* metadata_keys,
                                            const char* const* metadata_values, int metadata_count,
                                            int64_t max_shard_bytes, TF_Status* status);

// The array of a .npy file, as a new handle on the CPU.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_LoadTensor(const char* path, TF_Status* status);
// Saves a .npy file, as safely as KEEN_SaveTensors saves the others.
TF_CAPI_EXPORT extern void KEEN_SaveTensor(const char* path, TFE_TensorHandle* tensor,
                                           TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_TENSOR_FILES_H_
