// gRPC's servers and channels.
#include <grpc/grpc_security.h>
#include <grpc/support/alloc.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <vector>

#include "lib/distributed/plugin/grpc_stream.h"
#include "lib/distributed/plugin/same_user.h"
#include "lib/distributed/plugin/support.h"

using namespace keen::plugin;

namespace {

// The version is that of the messages, which tasks of different releases may not share.
constexpr char kMethod[] = "/keen.Task/TalkV2";

class Arguments {
 public:
  explicit Arguments(const KEEN_Endpoint& endpoint) {
    Add(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, static_cast<int64_t>(endpoint.max_message_bytes));
    Add(GRPC_ARG_KEEPALIVE_TIME_MS, endpoint.silence_ms / 4);
    Add(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, endpoint.silence_ms - endpoint.silence_ms / 4);
    Add(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    Add(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    // A small compressed message could stand for a huge one.
    Add(GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, 1 << GRPC_COMPRESS_NONE);
  }

  void Add(const char* key, int64_t value) {
    Append(key, GRPC_ARG_INTEGER).value.integer =
        static_cast<int>(std::min<int64_t>(value, INT_MAX));
  }
  void AddText(const char* key, const char* value) {
    Append(key, GRPC_ARG_STRING).value.string = const_cast<char*>(value);
  }
  const grpc_channel_args* get() { return &(view_ = {list_.size(), list_.data()}); }

 private:
  grpc_arg& Append(const char* key, grpc_arg_type type) {
    return list_.emplace_back(grpc_arg{.type = type, .key = const_cast<char*>(key)});
  }

  std::vector<grpc_arg> list_;
  grpc_channel_args view_{};
};

// gRPC says "ipv4:127.0.0.1:2222" or "ipv6:%5B::1%5D:2222".
std::string PeerOf(grpc_call* call) {
  char* const uri = grpc_call_get_peer(call);
  std::string address = uri;
  gpr_free(uri);
  for (const auto& [escape, bracket] : {std::pair{"%5B", "["}, {"%5D", "]"}}) {
    if (const size_t at = address.find(escape); at != std::string::npos)
      address.replace(at, std::strlen(escape), bracket);
  }
  return address.substr(address.find(':') + 1);
}

}  // namespace

struct KEEN_Channel {
  grpc_channel* channel;
  std::string address;
  bool same_user_only;
};

struct KEEN_Listener : Event {
  void AskForCall() {
    grpc_call_details_init(&details);
    grpc_metadata_array_init(&headers);
    if (grpc_server_request_call(server, &call, &details, &headers, Queue(), Queue(), AsTag()) !=
        GRPC_CALL_OK)
      OnComplete(false);
  }

  void OnComplete(bool ok) override {
    const bool is_known = ok && grpc_slice_str_cmp(details.method, kMethod) == 0;
    grpc_call_details_destroy(&details);
    grpc_metadata_array_destroy(&headers);
    if (!ok) return stopped_accepting.OnComplete(true);
    std::optional<Refusal> refusal =
        same_user_only ? CheckClientsUser(PeerOf(call), address) : std::nullopt;
    if (!refusal && !is_known)
      refusal = {TF_UNIMPLEMENTED, "this is a task of Keen, which speaks " + std::string(kMethod)};
    if (refusal) {
      grpc_call_cancel_with_status(call, static_cast<grpc_status_code>(refusal->code),
                                   refusal->reason.c_str(), nullptr);
    }
    auto* stream = new KEEN_Stream(call, /*is_client=*/false);
    if (refusal || accept(argument, stream) == 0) delete stream;
    AskForCall();
  }

  grpc_server* server = nullptr;
  std::string address;  // with the port that was bound
  bool same_user_only = false;
  int (*accept)(void*, KEEN_Stream*) = nullptr;
  void* argument = nullptr;
  Completion stopped_accepting;

  grpc_call* call = nullptr;
  grpc_call_details details{};
  grpc_metadata_array headers{};
};

namespace {

grpc_server_credentials* ServerCredentials(const KEEN_Endpoint& endpoint) {
  if (endpoint.authority == nullptr) return grpc_insecure_server_credentials_create();
  grpc_ssl_pem_key_cert_pair pair{endpoint.key, endpoint.certificate};
  return grpc_ssl_server_credentials_create_ex(
      endpoint.authority, &pair, 1, GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
      nullptr);
}

void CloseListener(KEEN_Listener* listener) {
  // Only a server that has started closes its sockets.
  if (listener->accept == nullptr) grpc_server_start(listener->server);
  Completion shut_down;
  grpc_server_shutdown_and_notify(listener->server, Queue(), shut_down.Arm());
  grpc_server_cancel_all_calls(listener->server);
  listener->stopped_accepting.Wait();
  shut_down.Wait();
  grpc_server_destroy(listener->server);
  delete listener;
}

KEEN_Listener* Listen(const KEEN_Endpoint* endpoint, int* port, KEEN_PluginStatus* status) {
  grpc_completion_queue* const queue = Queue();
  const ScopedNoSignals no_signals;
  Arguments arguments(*endpoint);
  // Or a second task could bind the same port, and take half of its clients.
  arguments.Add(GRPC_ARG_ALLOW_REUSEPORT, 0);
  auto* listener = new KEEN_Listener;
  listener->server = grpc_server_create(arguments.get(), nullptr);
  grpc_server_register_completion_queue(listener->server, queue, nullptr);
  grpc_server_credentials* credentials = ServerCredentials(*endpoint);
  *port = grpc_server_add_http2_port(listener->server, endpoint->address, credentials);
  grpc_server_credentials_release(credentials);
  const std::string asked = endpoint->address;
  listener->address = asked.substr(0, asked.rfind(':') + 1) + std::to_string(*port);
  listener->same_user_only = endpoint->same_user_only != 0;
  if (*port > 0) return listener;
  CloseListener(listener);
  Fail(status, TF_UNAVAILABLE,
       endpoint->authority == nullptr ? "the port is in use, or the address is not this machine's"
                                      : "the port is in use, the address is not this machine's, or "
                                        "the TLS files are not valid");
  return nullptr;
}

void Serve(KEEN_Listener* listener, int (*accept)(void*, KEEN_Stream*), void* argument) {
  const ScopedNoSignals no_signals;
  listener->accept = accept;
  listener->argument = argument;
  grpc_server_start(listener->server);
  listener->stopped_accepting.Arm();
  listener->AskForCall();
}

KEEN_Channel* Connect(const KEEN_Endpoint* endpoint, KEEN_PluginStatus* /*status*/) {
  Queue();
  const ScopedNoSignals no_signals;
  Arguments arguments(*endpoint);
  arguments.Add(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.Add(GRPC_ARG_ENABLE_RETRIES, 0);
  // A new channel must not inherit the back-off of one that failed.
  arguments.Add(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  grpc_ssl_pem_key_cert_pair pair{endpoint->key, endpoint->certificate};
  const bool has_tls = endpoint->authority != nullptr;
  if (has_tls) arguments.AddText(GRPC_SSL_TARGET_NAME_OVERRIDE_ARG, endpoint->host_name);
  grpc_channel_credentials* credentials =
      has_tls ? grpc_ssl_credentials_create(endpoint->authority, &pair, nullptr, nullptr)
              : grpc_insecure_credentials_create();
  const std::string target =
      std::string(endpoint->address[0] == '[' ? "ipv6:" : "ipv4:") + endpoint->address;
  grpc_channel* channel = grpc_channel_create(target.c_str(), credentials, arguments.get());
  grpc_channel_credentials_release(credentials);
  return new KEEN_Channel{channel, endpoint->address, endpoint->same_user_only != 0};
}

KEEN_Stream* Open(KEEN_Channel* channel, KEEN_PluginStatus* status) {
  // For each stream, since the channel connects again if its server has gone.
  if (const auto refusal =
          channel->same_user_only ? CheckServersUser(channel->address) : std::nullopt) {
    Fail(status, refusal->code, refusal->reason);
    return nullptr;
  }
  grpc_call* call = grpc_channel_create_call(channel->channel, nullptr, GRPC_PROPAGATE_DEFAULTS,
                                             Queue(), grpc_slice_from_static_string(kMethod),
                                             nullptr, gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr);
  return new KEEN_Stream(call, /*is_client=*/true);
}

}  // namespace

void keen::plugin::AddGrpcEndpoints(KEEN_ClusterPlugin& plugin) {
  plugin.listen = Listen;
  plugin.serve = Serve;
  plugin.close_listener = CloseListener;
  plugin.connect = Connect;
  plugin.open = Open;
  plugin.close_channel = [](KEEN_Channel* channel) {
    grpc_channel_destroy(channel->channel);
    delete channel;
  };
}
