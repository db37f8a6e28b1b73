#include "lib/distributed/plugin/grpc_stream.h"

#include <grpc/byte_buffer.h>
#include <grpc/byte_buffer_reader.h>

#include <array>
#include <cstring>

#include "lib/distributed/plugin/support.h"

using keen::plugin::Fail;

namespace {

// For the last messages of a server to leave, and for a failed call's status to arrive.
constexpr int64_t kLingerMs = 1000;

}  // namespace

void KEEN_Stream::Start(std::span<const grpc_op> ops, Completion& completion) {
  if (grpc_call_start_batch(call_, ops.data(), ops.size(), completion.Arm(), nullptr) !=
      GRPC_CALL_OK)
    completion.OnComplete(false);
}

void KEEN_Stream::Begin() {
  std::call_once(begin_once_, [&] {
    has_begun_ = true;
    Start(std::array{grpc_op{.op = GRPC_OP_SEND_INITIAL_METADATA}}, greeted_);
    grpc_op end{.op = is_client_ ? GRPC_OP_RECV_STATUS_ON_CLIENT : GRPC_OP_RECV_CLOSE_ON_SERVER};
    if (is_client_) {
      grpc_op greeting{.op = GRPC_OP_RECV_INITIAL_METADATA};
      greeting.data.recv_initial_metadata.recv_initial_metadata = &headers_;
      Start({&greeting, 1}, was_greeted_);
      end.data.recv_status_on_client = {&trailers_, &code_, &details_, nullptr};
    } else {
      end.data.recv_close_on_server.cancelled = &was_cancelled_;
    }
    Start({&end, 1}, ended_);
  });
}

KEEN_Stream::~KEEN_Stream() {
  if (has_begun_ && !is_client_) {
    Start(std::array{grpc_op{.op = GRPC_OP_SEND_STATUS_FROM_SERVER}}, sent_);
    ended_.Wait(kLingerMs);
  }
  Cancel();
  for (Completion* completion : {&greeted_, &was_greeted_, &ended_, &sent_, &received_})
    completion->Wait();
  grpc_byte_buffer_destroy(message_);
  grpc_metadata_array_destroy(&headers_);
  grpc_metadata_array_destroy(&trailers_);
  grpc_slice_unref(details_);
  grpc_call_unref(call_);
}

void KEEN_Stream::Cancel() { grpc_call_cancel(call_, nullptr); }

void KEEN_Stream::Explain(KEEN_PluginStatus* status) {
  if (!is_client_ || !ended_.Wait(kLingerMs) || code_ == GRPC_STATUS_OK)
    return Fail(status, TF_UNAVAILABLE, "the other end has closed the stream");
  const std::string details(reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(details_)),
                            GRPC_SLICE_LENGTH(details_));
  // gRPC says UNAVAILABLE for a silent peer as for a dead one. Its codes are TensorFlow's.
  const auto says = [&](const char* text) { return details.find(text) != std::string::npos; };
  const bool is_refusal = code_ == GRPC_STATUS_RESOURCE_EXHAUSTED ||
                          code_ == GRPC_STATUS_PERMISSION_DENIED ||
                          code_ == GRPC_STATUS_UNIMPLEMENTED;
  Fail(status,
       says("keepalive") || says("timed out") ? TF_DEADLINE_EXCEEDED
       : is_refusal                           ? static_cast<TF_Code>(code_)
                                              : TF_UNAVAILABLE,
       details);
}

void KEEN_Stream::Send(const void* data, size_t size, int64_t timeout_ms,
                       KEEN_PluginStatus* status) {
  Begin();
  // A copy: gRPC may hold on to the slice after the send has completed.
  grpc_slice slice = grpc_slice_from_copied_buffer(static_cast<const char*>(data), size);
  grpc_op op{.op = GRPC_OP_SEND_MESSAGE};
  op.data.send_message.send_message = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  Start({&op, 1}, sent_);
  const bool is_in_time = sent_.Wait(timeout_ms);
  if (!is_in_time) {
    Cancel();
    sent_.Wait();
  }
  grpc_byte_buffer_destroy(op.data.send_message.send_message);
  if (!is_in_time) return Fail(status, TF_DEADLINE_EXCEEDED, "it takes no message");
  if (!sent_.ok()) Explain(status);
}

int64_t KEEN_Stream::Wait(int64_t timeout_ms, KEEN_PluginStatus* status) {
  Begin();
  if (!is_receiving_) {
    is_receiving_ = true;
    grpc_op op{.op = GRPC_OP_RECV_MESSAGE};
    op.data.recv_message.recv_message = &message_;
    Start({&op, 1}, received_);
  }
  if (!received_.Wait(timeout_ms)) return -1;
  if (received_.ok() && message_ != nullptr)
    return static_cast<int64_t>(grpc_byte_buffer_length(message_));
  Explain(status);
  return -1;
}

void KEEN_Stream::Take(void* data) {
  grpc_byte_buffer_reader reader;
  if (data != nullptr && grpc_byte_buffer_reader_init(&reader, message_) != 0) {
    auto* target = static_cast<char*>(data);
    for (grpc_slice* slice = nullptr; grpc_byte_buffer_reader_peek(&reader, &slice) != 0;) {
      std::memcpy(target, GRPC_SLICE_START_PTR(*slice), GRPC_SLICE_LENGTH(*slice));
      target += GRPC_SLICE_LENGTH(*slice);
    }
    grpc_byte_buffer_reader_destroy(&reader);
  }
  grpc_byte_buffer_destroy(message_);
  message_ = nullptr;
  is_receiving_ = false;
}

void keen::plugin::AddGrpcStreams(KEEN_ClusterPlugin& plugin) {
  plugin.send = [](KEEN_Stream* stream, const void* data, size_t size, int64_t timeout_ms,
                   KEEN_PluginStatus* status) { stream->Send(data, size, timeout_ms, status); };
  plugin.wait = [](KEEN_Stream* stream, int64_t timeout_ms, KEEN_PluginStatus* status) {
    return stream->Wait(timeout_ms, status);
  };
  plugin.take = [](KEEN_Stream* stream, void* data) { stream->Take(data); };
  plugin.cancel = [](KEEN_Stream* stream) { stream->Cancel(); };
  plugin.close_stream = [](KEEN_Stream* stream) { delete stream; };
}
