#include "test/fuzz/memory_streams.h"

#include <algorithm>
#include <utility>

#include "tensorflow/c/tf_status.h"
#include "test/fuzz/fuzzer.h"

namespace keen::fuzz {
namespace {

void Change(KEEN_Stream& stream, bool KEEN_Stream::* flag) {
  const std::scoped_lock lock(stream.mutex);
  stream.*flag = true;
  stream.has_changed.notify_all();
}

void Send(KEEN_Stream* stream, const void* data, size_t size, int64_t /*timeout_ms*/,
          KEEN_PluginStatus* status) {
  const std::scoped_lock lock(stream->mutex);
  stream->replies.emplace_back(static_cast<const char*>(data), size);
  if (stream->is_cancelled) status->code = TF_UNAVAILABLE;
}

int64_t Wait(KEEN_Stream* stream, int64_t timeout_ms, KEEN_PluginStatus* status) {
  std::unique_lock lock(stream->mutex);
  const auto has_news = [&] { return stream->is_cancelled || !stream->requests.empty(); };
  stream->is_awaited = true;
  stream->has_changed.notify_all();
  if (timeout_ms < 0) {
    stream->has_changed.wait(lock, has_news);
  } else {
    stream->has_changed.wait_for(lock, std::chrono::milliseconds(timeout_ms), has_news);
  }
  stream->is_awaited = false;
  if (!stream->requests.empty()) return std::ssize(stream->requests.front());
  if (stream->is_cancelled) status->code = TF_UNAVAILABLE;
  return -1;
}

void Take(KEEN_Stream* stream, void* data) {
  const std::scoped_lock lock(stream->mutex);
  if (data != nullptr) std::ranges::copy(stream->requests.front(), static_cast<char*>(data));
  stream->requests.pop_front();
}

}  // namespace

const KEEN_ClusterPlugin& MemoryPlugin() {
  static constexpr KEEN_ClusterPlugin kPlugin = {
      .serve = [](KEEN_Listener* listener, int (*accept)(void*, KEEN_Stream*),
                  void* server) { *listener = {accept, server}; },
      .close_listener = [](KEEN_Listener*) {},
      .send = Send,
      .wait = Wait,
      .take = Take,
      .cancel = [](KEEN_Stream* stream) { stream->Cancel(); },
      .close_stream = [](KEEN_Stream* stream) { Change(*stream, &KEEN_Stream::is_closed); },
  };
  return kPlugin;
}

}  // namespace keen::fuzz

void KEEN_Stream::Send(std::string message, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex);
  requests.push_back(std::move(message));
  has_changed.notify_all();
  has_changed.wait_for(lock, patience,
                       [&] { return is_closed || (is_awaited && requests.empty()); });
}

std::vector<std::string> KEEN_Stream::TakeReplies() {
  const std::scoped_lock lock(mutex);
  return std::exchange(replies, {});
}

void KEEN_Stream::Cancel() { keen::fuzz::Change(*this, &KEEN_Stream::is_cancelled); }

void KEEN_Stream::AwaitClosing() {
  std::unique_lock lock(mutex);
  has_changed.wait(lock, [&] { return is_closed; });
}

void KEEN_Listener::Connect(KEEN_Stream& stream) const {
  keen::fuzz::Expect(accept(server, &stream) != 0, "the server takes a stream");
}
