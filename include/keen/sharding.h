// Tensors that are split over a mesh of devices. Say how a few are split; ordinary ops and the tape
// then work on them, and TFE_TensorHandleResolve gives the whole value. docs/sharding.md is the
// guide.
#ifndef KEEN_SHARDING_H_
#define KEEN_SHARDING_H_

#include <stdint.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct KEEN_Mesh KEEN_Mesh;
typedef struct KEEN_Shards KEEN_Shards;

// A grid of the context's physical devices with `rank` named axes. `device_names` has a distinct
// device for each place, in row-major order; null takes the context's first GPUs if a GPU is its
// default device and it has enough, and else its first CPUs. After TFE_EnableCollectiveOps a mesh
// may have devices of other tasks, and null takes an equal share of each task's, if they divide the
// mesh. Names of axes are letters, digits and _. A mesh belongs to the library and lasts for good:
// equal arguments give the same pointer.
TF_CAPI_EXPORT extern const KEEN_Mesh* KEEN_GetMesh(TFE_Context* context, int rank,
                                                    const char* const* axis_names,
                                                    const int64_t* sizes,
                                                    const char* const* device_names,
                                                    TF_Status* status);

// For null, or an index out of range, these give -1 or null.
TF_CAPI_EXPORT extern int KEEN_MeshRank(const KEEN_Mesh* mesh);
TF_CAPI_EXPORT extern const char* KEEN_MeshAxisName(const KEEN_Mesh* mesh, int axis);
TF_CAPI_EXPORT extern int64_t KEEN_MeshAxisSize(const KEEN_Mesh* mesh, int axis);
TF_CAPI_EXPORT extern int64_t KEEN_MeshDeviceCount(const KEEN_Mesh* mesh);

// A new handle with the same value, split anew. `splits[i]` names the mesh axes that split axis i,
// in the mesh's order and separated by commas; null, "" and the axes past `num_splits` stay whole.
// Sizes need not divide. Devices along an unused mesh axis hold the same. Computes nothing.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_Shard(TFE_Context* context, TFE_TensorHandle* handle,
                                                   const KEEN_Mesh* mesh, const char* const* splits,
                                                   int num_splits, TF_Status* status);

// The same for a variable that has a value. It keeps the layout through its updates, as long as its
// values have the axes for it.
TF_CAPI_EXPORT extern void KEEN_ShardVariable(TFE_Context* context, TFE_TensorHandle* variable,
                                              const KEEN_Mesh* mesh, const char* const* splits,
                                              int num_splits, TF_Status* status);

// How a tensor is split. That is decided when it is computed, so this runs the pending ops. Null
// with OK if it is not sharded. The caller deletes the result.
TF_CAPI_EXPORT extern KEEN_Shards* KEEN_GetShards(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT extern void KEEN_DeleteShards(KEEN_Shards* shards);

TF_CAPI_EXPORT extern const KEEN_Mesh* KEEN_ShardsMesh(const KEEN_Shards* shards);
// As in KEEN_Shard, and borrowed. Null for an axis that the tensor lacks.
TF_CAPI_EXPORT extern const char* KEEN_ShardsSplit(const KEEN_Shards* shards, int axis);
// A new handle, on the mesh's device of that index, with a copy of the part that it holds.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_ShardsGet(const KEEN_Shards* shards,
                                                       int64_t device_index, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_SHARDING_H_
