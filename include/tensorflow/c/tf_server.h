// Serving this process's devices as one task of a cluster.
#ifndef TENSORFLOW_C_TF_SERVER_H_
#define TENSORFLOW_C_TF_SERVER_H_

#include <stddef.h>

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Server TF_Server;

// `proto` is a ServerDef. The server listens only on the address that it gives this task, and
// answers nothing before TF_ServerStart.
TF_CAPI_EXPORT extern TF_Server* TF_NewServer(const void* proto, size_t proto_length,
                                              TF_Status* status);

// Stops the server first if it is running.
TF_CAPI_EXPORT extern void TF_DeleteServer(TF_Server* server);

TF_CAPI_EXPORT extern void TF_ServerStart(TF_Server* server, TF_Status* status);

// Stops serving and frees the port.
TF_CAPI_EXPORT extern void TF_ServerStop(TF_Server* server, TF_Status* status);

// Blocks until the server has stopped.
TF_CAPI_EXPORT extern void TF_ServerJoin(TF_Server* server, TF_Status* status);

// "grpc://" and the address that the server listens on.
TF_CAPI_EXPORT extern const char* TF_ServerTarget(TF_Server* server);

#ifdef __cplusplus
}
#endif

#endif  // TENSORFLOW_C_TF_SERVER_H_
