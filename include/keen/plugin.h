// The ABI between Keen and its plug-ins. A plug-in is a shared library that Keen loads on first
// use. It calls nothing of Keen's, so it need not link it.
//
// Each struct starts with `struct_size`: the offset of the end of the last member that its author
// knew. Members are only ever appended, and a reader ignores those past that size.
#ifndef KEEN_PLUGIN_H_
#define KEEN_PLUGIN_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KEEN_OFFSET_OF_END(type, member) (offsetof(type, member) + sizeof(((type*)0)->member))

// Keen passes it in as OK. A call that fails fills it in.
typedef struct KEEN_PluginStatus {
  size_t struct_size;
  int code;  // a TF_Code
  char message[1024];
} KEEN_PluginStatus;
#define KEEN_PLUGIN_STATUS_SIZE KEEN_OFFSET_OF_END(KEEN_PluginStatus, message)

// ---- The cluster plug-in: streams of messages between tasks, and collectives among them ----

typedef struct KEEN_Listener KEEN_Listener;
typedef struct KEEN_Channel KEEN_Channel;
typedef struct KEEN_Stream KEEN_Stream;
typedef struct KEEN_Ring KEEN_Ring;

typedef struct KEEN_Endpoint {
  size_t struct_size;
  const char* address;    // numeric: "127.0.0.1:2222" or "[::1]:2222"
  const char* host_name;  // what a server's certificate must say
  // PEM, for mutual TLS. All null for none.
  const char* authority;
  const char* certificate;
  const char* key;
  size_t max_message_bytes;
  int64_t silence_ms;  // A connection whose other end gives no sign of life for this long fails.
} KEEN_Endpoint;
#define KEEN_ENDPOINT_SIZE KEEN_OFFSET_OF_END(KEEN_Endpoint, silence_ms)

typedef struct KEEN_RingOptions {
  size_t struct_size;
  const char* host;  // numeric; the only address to listen on
  int rank;
  int size;
  int64_t timeout_ms;
  // A table that the members share while they connect. `get` waits for its key, and its result is
  // valid until the next call. They return 0 and null if they fail.
  void* table;
  int (*set)(void* table, const char* key, const void* value, size_t size);
  const void* (*get)(void* table, const char* key, size_t* size);
} KEEN_RingOptions;
#define KEEN_RING_OPTIONS_SIZE KEEN_OFFSET_OF_END(KEEN_RingOptions, get)

typedef enum KEEN_RingOpKind {
  KEEN_RING_ALL_REDUCE = 0,
  KEEN_RING_ALL_GATHER = 1,  // `output` has room for each member's input
  KEEN_RING_ALL_TO_ALL = 2,
  KEEN_RING_BROADCAST = 3,  // Only the root has an input.
} KEEN_RingOpKind;

typedef struct KEEN_RingOp {
  size_t struct_size;
  KEEN_RingOpKind kind;
  uint32_t tag;  // Ops that run on one ring at the same time have different ones.
  int64_t timeout_ms;
  const void* input;
  void* output;
  size_t count;          // elements of the input; not 0
  size_t element_bytes;  // 1, 2, 4 or 8
  int root;
  // `result` may be `a` or `b`.
  void (*combine)(void* argument, const void* a, const void* b, void* result, size_t count);
  void* argument;
} KEEN_RingOp;
#define KEEN_RING_OP_SIZE KEEN_OFFSET_OF_END(KEEN_RingOp, argument)

// Any thread may make any call. A stream has one sender and one receiver at a time. A negative
// timeout is none. Every member is required.
typedef struct KEEN_ClusterPlugin {
  size_t struct_size;

  // Binds the address, and gives its port.
  KEEN_Listener* (*listen)(const KEEN_Endpoint* endpoint, int* port, KEEN_PluginStatus* status);
  // `accept` takes over each new stream, and must neither block nor close it on that thread. It
  // returns 0 to refuse the stream.
  void (*serve)(KEEN_Listener* listener, int (*accept)(void* argument, KEEN_Stream* stream),
                void* argument);
  // Cancels the streams and frees the port. `accept` is not called after this returns.
  void (*close_listener)(KEEN_Listener* listener);

  // Neither of these waits for the other end.
  KEEN_Channel* (*connect)(const KEEN_Endpoint* endpoint, KEEN_PluginStatus* status);
  KEEN_Stream* (*open)(KEEN_Channel* channel, KEEN_PluginStatus* status);
  // Its streams live on.
  void (*close_channel)(KEEN_Channel* channel);

  // A timeout cancels the stream.
  void (*send)(KEEN_Stream* stream, const void* data, size_t size, int64_t timeout_ms,
               KEEN_PluginStatus* status);
  // The size of the next message, or -1 if there is none yet or the stream has failed.
  int64_t (*wait)(KEEN_Stream* stream, int64_t timeout_ms, KEEN_PluginStatus* status);
  // Copies that message out, or drops it if `data` is null.
  void (*take)(KEEN_Stream* stream, void* data);
  // Fails the calls that wait, and all later ones.
  void (*cancel)(KEEN_Stream* stream);
  void (*close_stream)(KEEN_Stream* stream);

  // Blocks until all members are connected.
  KEEN_Ring* (*join_ring)(const KEEN_RingOptions* options, KEEN_PluginStatus* status);
  // After a failure the ring is good for nothing, and its other members fail too.
  void (*run_on_ring)(KEEN_Ring* ring, const KEEN_RingOp* op, KEEN_PluginStatus* status);
  void (*close_ring)(KEEN_Ring* ring);
} KEEN_ClusterPlugin;
#define KEEN_CLUSTER_PLUGIN_SIZE KEEN_OFFSET_OF_END(KEEN_ClusterPlugin, close_ring)

// What a cluster plug-in exports. `plugin` comes zeroed, with Keen's size. The plug-in writes no
// member past that, and sets `struct_size` to its own.
__attribute__((visibility("default"))) void KEEN_InitClusterPlugin(KEEN_ClusterPlugin* plugin,
                                                                   KEEN_PluginStatus* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_PLUGIN_H_
