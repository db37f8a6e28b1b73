// One gRPC call, as a stream of messages in both directions.
#ifndef KEEN_LIB_DISTRIBUTED_PLUGIN_GRPC_STREAM_H_
#define KEEN_LIB_DISTRIBUTED_PLUGIN_GRPC_STREAM_H_

#include <span>

#include "keen/plugin.h"
#include "lib/distributed/plugin/grpc_queue.h"

struct KEEN_Stream {
 public:
  // Takes over the call.
  KEEN_Stream(grpc_call* call, bool is_client) : call_(call), is_client_(is_client) {}
  KEEN_Stream(const KEEN_Stream&) = delete;
  KEEN_Stream& operator=(const KEEN_Stream&) = delete;
  // Waits for the queue's thread, unless the stream was never used.
  ~KEEN_Stream();

  void Send(const void* data, size_t size, int64_t timeout_ms, KEEN_PluginStatus* status);
  int64_t Wait(int64_t timeout_ms, KEEN_PluginStatus* status);
  void Take(void* data);
  void Cancel();

 private:
  using Completion = keen::plugin::Completion;

  void Start(std::span<const grpc_op> ops, Completion& completion);
  void Begin();
  void Explain(KEEN_PluginStatus* status);

  grpc_call* const call_;
  const bool is_client_;
  std::once_flag begin_once_;
  bool has_begun_ = false;
  Completion greeted_, was_greeted_, ended_, sent_, received_;

  grpc_metadata_array headers_{};
  grpc_metadata_array trailers_{};
  grpc_status_code code_ = GRPC_STATUS_UNKNOWN;
  grpc_slice details_ = grpc_empty_slice();
  int was_cancelled_ = 0;

  bool is_receiving_ = false;
  grpc_byte_buffer* message_ = nullptr;
};

#endif  // KEEN_LIB_DISTRIBUTED_PLUGIN_GRPC_STREAM_H_
