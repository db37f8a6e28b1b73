// The ABI between Keen and its plug-ins. A plug-in is a shared library that Keen loads on first
// use. It calls nothing of Keen's, so it need not link it.
//
// Each struct starts with `struct_size`: the offset of the end of the last member that its author
// knew. Members are only ever appended, and a reader ignores those past that size. A change that
// a plug-in may not ignore gives its entry point a new name.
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

// ---- The cluster plug-in: streams of messages between tasks ----

typedef struct KEEN_Listener KEEN_Listener;
typedef struct KEEN_Channel KEEN_Channel;
typedef struct KEEN_Stream KEEN_Stream;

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
  // If not 0, the address is on loopback, and the socket at the other end must belong to this
  // process's user. Any other stream fails with PERMISSION_DENIED before it carries a message.
  int same_user_only;
} KEEN_Endpoint;
#define KEEN_ENDPOINT_SIZE KEEN_OFFSET_OF_END(KEEN_Endpoint, same_user_only)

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
} KEEN_ClusterPlugin;
#define KEEN_CLUSTER_PLUGIN_SIZE KEEN_OFFSET_OF_END(KEEN_ClusterPlugin, close_stream)

// What a cluster plug-in exports. `plugin` comes zeroed, with Keen's size. The plug-in writes no
// member past that, and sets `struct_size` to its own.
__attribute__((visibility("default"))) void KEEN_InitClusterPluginV2(KEEN_ClusterPlugin* plugin,
                                                                     KEEN_PluginStatus* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_PLUGIN_H_
