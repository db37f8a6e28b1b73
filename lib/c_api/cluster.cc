// Joining a cluster, serving one, and coordinating its tasks.
#include "keen/cluster.h"

#include "lib/c_api/boundary.h"
#include "lib/c_api/config.h"
#include "lib/c_api/messages.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/distributed/cluster/coordination.h"
#include "lib/distributed/cluster/spec/launchers.h"
#include "lib/formats/text/text_format.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;
using namespace keen::cluster;

struct TF_Server {
  std::shared_ptr<Server> server;
  std::string target;
};

namespace {

using Mode = Membership::Mode;

absl::StatusOr<ClusterSpec> ReadSpec(const void* bytes, size_t length) {
  KEEN_ASSIGN_OR_RETURN(auto definition, Parse<proto::ServerDef>(bytes, length));
  return ClusterSpec::From(std::move(definition));
}

Millis Timeout(int64_t milliseconds, Millis if_none) {
  return milliseconds > 0 ? TimeoutOrDefault(milliseconds) : if_none;
}

void Join(TFE_Context* context, const void* bytes, size_t length, TF_Status* status,
          const Membership::JoinOptions& options) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_ASSIGN_OR_RETURN(const ClusterSpec spec, ReadSpec(bytes, length));
    return Membership::Of(*Unwrap(context)).Join(*Unwrap(context), spec, options);
  });
}

absl::Status Ping(TFE_Context* context, const char* task, int64_t timeout_ms,
                  absl::StatusCode if_alone) {
  KEEN_REQUIRE_NON_NULL(context);
  KEEN_REQUIRE_NON_NULL(task);
  const auto place = Membership::Of(*Unwrap(context)).place();
  return place ? place->Ping(task, timeout_ms) : Error(if_alone, "the context is in no cluster");
}

absl::StatusOr<std::string> Ask(TFE_Context* context, proto::KeyRequest::Kind kind, const char* key,
                                const char* value = "", int64_t timeout_in_ms = 0) {
  KEEN_REQUIRE_NON_NULL(context);
  KEEN_REQUIRE_NON_NULL(key);
  KEEN_REQUIRE_NON_NULL(value);
  proto::KeyRequest request;
  request.set_kind(kind);
  request.set_key(key);
  request.set_value(value);
  request.set_timeout_ms(timeout_in_ms);
  return AskForKey(*Unwrap(context), request);
}

template <typename Source>
TF_Buffer* ServerDefFrom(int* rank, int* size, TF_Status* status, Source source) {
  return Guard<TF_Buffer*>(status, nullptr, [&]() -> absl::StatusOr<TF_Buffer*> {
    KEEN_ASSIGN_OR_RETURN(const ClusterSpec spec, source());
    if (rank != nullptr) *rank = static_cast<int>(spec.own);
    if (size != nullptr) *size = static_cast<int>(spec.tasks.size());
    return NewBuffer(spec.definition);
  });
}

}  // namespace

// ---- ServerDefs ----

TF_Buffer* KEEN_ServerDefFromEnvironment(int* rank, int* size, TF_Status* status) {
  return ServerDefFrom(rank, size, status, SpecFromEnvironment);
}

TF_Buffer* KEEN_ServerDefFromJson(const char* json, int* rank, int* size, TF_Status* status) {
  return ServerDefFrom(rank, size, status, [&]() -> absl::StatusOr<ClusterSpec> {
    KEEN_REQUIRE_NON_NULL(json);
    return SpecFromJson(json);
  });
}

TF_Buffer* TFE_GetServerDef(const char* text_proto, TF_Status* status) {
  return Guard<TF_Buffer*>(status, nullptr, [&]() -> absl::StatusOr<TF_Buffer*> {
    KEEN_REQUIRE_NON_NULL(text_proto);
    KEEN_ASSIGN_OR_RETURN(const auto definition, ParseText<proto::ServerDef>(text_proto));
    return NewBuffer(definition);
  });
}

// ---- Servers ----

TF_Server* TF_NewServer(const void* proto, size_t proto_length, TF_Status* status) {
  return Guard<TF_Server*>(status, nullptr, [&]() -> absl::StatusOr<TF_Server*> {
    KEEN_ASSIGN_OR_RETURN(const ClusterSpec spec, ReadSpec(proto, proto_length));
    ContextOptions options = OptionsFromConfig(spec.config());
    KEEN_RETURN_IF_ERROR(Context::Create(BuiltinOps(), options).status());
    KEEN_ASSIGN_OR_RETURN(
        const std::shared_ptr<Server> server,
        Server::Create(spec, Server::Role::kWorker, BuiltinOps(), std::move(options)));
    return new TF_Server{server, "grpc://" + server->roster().spec()->self().address.ToString()};
  });
}

void TF_DeleteServer(TF_Server* server) {
  TF_ServerStop(server, nullptr);
  delete server;
}

void TF_ServerStart(TF_Server* server, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(server);
    return server->server->Start();
  });
}

void TF_ServerStop(TF_Server* server, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(server);
    server->server->Stop();
    return absl::OkStatus();
  });
}

void TF_ServerJoin(TF_Server* server, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(server);
    // Another thread may delete `server` to end the wait.
    std::shared_ptr(server->server)->Join();
    return absl::OkStatus();
  });
}

const char* TF_ServerTarget(TF_Server* server) {
  return server != nullptr ? server->target.c_str() : nullptr;
}

// ---- Clients ----
// `keep_alive_secs` means nothing: a task frees a client's values when its connection ends.

void TFE_ContextSetServerDef(TFE_Context* context, int /*keep_alive_secs*/, const void* proto,
                             size_t proto_length, TF_Status* status) {
  Join(context, proto, proto_length, status, {});
}

void TFE_ContextSetServerDefWithTimeout(TFE_Context* context, int keep_alive_secs,
                                        const void* proto, size_t proto_length,
                                        int64_t timeout_in_ms, TF_Status* status,
                                        bool clear_existing_contexts) {
  TFE_ContextSetServerDefWithTimeoutAndRetries(context, keep_alive_secs, proto, proto_length,
                                               timeout_in_ms, 0, status, clear_existing_contexts);
}

void TFE_ContextSetServerDefWithTimeoutAndRetries(TFE_Context* context, int /*keep_alive_secs*/,
                                                  const void* proto, size_t proto_length,
                                                  int64_t timeout_in_ms, int retries,
                                                  TF_Status* status, bool clear_existing_contexts) {
  Join(context, proto, proto_length, status,
       {Mode::kRemoteOps, timeout_in_ms, retries, clear_existing_contexts});
}

void TFE_InitializeLocalOnlyContext(TFE_Context* context, int /*keep_alive_secs*/,
                                    const void* proto, size_t proto_length, TF_Status* status) {
  Join(context, proto, proto_length, status, {Mode::kAlone});
}

void TFE_EnableCollectiveOps(TFE_Context* context, const void* proto, size_t proto_length,
                             TF_Status* status) {
  Join(context, proto, proto_length, status, {Mode::kCollectives});
}

void TFE_ContextUpdateServerDef(TFE_Context* context, int keep_alive_secs, const void* proto,
                                size_t proto_length, TF_Status* status) {
  TFE_ContextUpdateServerDefWithTimeout(context, keep_alive_secs, proto, proto_length, 0, status);
}

void TFE_ContextUpdateServerDefWithTimeout(TFE_Context* context, int /*keep_alive_secs*/,
                                           const void* proto, size_t proto_length,
                                           int64_t timeout_in_ms, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_ASSIGN_OR_RETURN(const ClusterSpec spec, ReadSpec(proto, proto_length));
    return Membership::Of(*Unwrap(context))
        .Update(*Unwrap(context), spec, Timeout(timeout_in_ms, spec.start_timeout()));
  });
}

uint64_t TFE_GetContextId(TFE_Context* context) {
  return Guard<uint64_t>(nullptr, 0, [&]() -> absl::StatusOr<uint64_t> {
    KEEN_REQUIRE_NON_NULL(context);
    const auto place = Membership::Of(*Unwrap(context)).place();
    return place ? place->id : 0;
  });
}

bool TFE_ContextCheckAlive(TFE_Context* context, const char* task, TF_Status* status) {
  return Guard(status, false, [&]() -> absl::StatusOr<bool> {
    const absl::Status answer =
        Ping(context, task, /*timeout_ms=*/0, absl::StatusCode::kFailedPrecondition);
    if (absl::IsUnavailable(answer) || absl::IsDeadlineExceeded(answer)) return false;
    KEEN_RETURN_IF_ERROR(answer);
    return true;
  });
}

void TFE_CollectiveOpsCheckPeerHealth(TFE_Context* context, const char* task, int64_t timeout_in_ms,
                                      TF_Status* status) {
  Guard(status, [&] { return Ping(context, task, timeout_in_ms, absl::StatusCode::kInternal); });
}

// ---- The coordination service ----

void TFE_InsertConfigKeyValue(TFE_Context* context, const char* key, const char* value,
                              TF_Status* status) {
  Guard(status, [&] { return Ask(context, proto::KeyRequest::INSERT, key, value).status(); });
}

void TFE_GetConfigKeyValue(TFE_Context* context, const char* key, int64_t timeout_in_ms,
                           TF_Buffer* value, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(value);
    KEEN_ASSIGN_OR_RETURN(const std::string bytes,
                          Ask(context, proto::KeyRequest::GET, key, "", timeout_in_ms));
    FillBuffer(*value, bytes);
    return absl::OkStatus();
  });
}

void TFE_DeleteConfigKeyValue(TFE_Context* context, const char* key, TF_Status* status) {
  Guard(status, [&] { return Ask(context, proto::KeyRequest::REMOVE, key).status(); });
}

void TFE_WaitAtBarrier(TFE_Context* context, const char* barrier_id, int64_t timeout_in_ms,
                       TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(barrier_id);
    return WaitAtBarrier(*Unwrap(context), barrier_id, Timeout(timeout_in_ms, Millis(0)));
  });
}

void TFE_ReportErrorToCluster(TFE_Context* context, int error_code, const char* message,
                              TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(context);
    KEEN_REQUIRE_NON_NULL(message);
    if (error_code <= TF_OK || error_code > TF_UNAUTHENTICATED)
      return InvalidArgument("error_code is ", error_code, "; expected a TF_Code other than OK");
    return ReportError(*Unwrap(context), {static_cast<absl::StatusCode>(error_code), message});
  });
}

void TFE_GetTaskStates(TFE_Context* /*context*/, const TF_Buffer& /*tasks*/, void* /*states*/,
                       TF_Status* status) {
  SetStatus(status, TF_UNIMPLEMENTED,
            "TFE_GetTaskStates takes TensorFlow's own C++ objects; use TFE_ContextCheckAlive");
}
