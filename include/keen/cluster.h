// Finding a process's place in a cluster. docs/clusters.md is the guide.
#ifndef KEEN_CLUSTER_H_
#define KEEN_CLUSTER_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

// A ServerDef for this process, from TF_CONFIG, or else from what mpirun or Slurm has set. The
// caller deletes it. `rank` and `size`, which may be null, receive the task's place among all tasks
// and their number. NOT_FOUND if the environment has none of these.
TF_CAPI_EXPORT extern TF_Buffer* KEEN_ServerDefFromEnvironment(int* rank, int* size,
                                                               TF_Status* status);

// The same from the JSON that TF_CONFIG would hold.
TF_CAPI_EXPORT extern TF_Buffer* KEEN_ServerDefFromJson(const char* json, int* rank, int* size,
                                                        TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_CLUSTER_H_
