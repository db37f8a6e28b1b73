#include "lib/runtime/cuda/transfers.h"

#include <algorithm>
#include <cstring>

#include "lib/runtime/cuda/gpus.h"

namespace keen::cuda {
namespace {

// The bus takes about 200 us for this, so the calls for each piece do not count.
constexpr size_t kPieceBytes = size_t{4} << 20;
// Less crosses the bus in the time that it takes to join two streams.
constexpr size_t kOverlappedBytes = size_t{128} << 10;
constexpr size_t kRingAlignment = 256;

absl::Status Pin(const Queue& queue, void*& memory, size_t size) {
  return memory ? absl::OkStatus() : queue.Call(driver.MemHostAlloc, &memory, size, 0);
}

// Later work of `follower` waits for what `leader` has now.
absl::Status Join(Queue& leader, const Queue& follower) {
  const Queue::Scope scope(leader);
  KEEN_RETURN_IF_ERROR(scope.status());
  Event event;
  KEEN_RETURN_IF_ERROR(leader.Create(event));
  return leader.Order(leader.stream(), event, follower.stream());
}

}  // namespace

absl::Status Uploader::Start() {
  static_assert((kSegments + 2) * kPieceBytes == kPinnedBytesPerGpu, "with the downloader's two");
  for (Event& event : is_consumed_) KEEN_RETURN_IF_ERROR(queue_.Create(event));
  KEEN_RETURN_IF_ERROR(queue_.Create(has_arrived_));
  KEEN_RETURN_IF_ERROR(queue_.Create(stream_));
  return Pin(queue_, host_ring_, kSegments * kPieceBytes);
}

absl::Status Uploader::NextSegment() {
  const size_t next = (segment_ + 1) % kSegments;
  KEEN_RETURN_IF_ERROR(
      queue_.Call(driver.EventRecord, is_consumed_[segment_].get(), queue_.stream()));
  KEEN_RETURN_IF_ERROR(queue_.Call(driver.EventSynchronize, is_consumed_[next].get()));
  segment_ = next;
  used_ = 0;
  return absl::OkStatus();
}

absl::StatusOr<size_t> Uploader::CopySome(CUdeviceptr target, const char* source, size_t size) {
  const std::scoped_lock lock(mutex_);
  if (host_ring_ == nullptr) KEEN_RETURN_IF_ERROR(Start());
  if (used_ == kPieceBytes) KEEN_RETURN_IF_ERROR(NextSegment());
  size = std::min(size, kPieceBytes - used_);
  const size_t offset = segment_ * kPieceBytes + used_;
  used_ += RoundUp(size, kRingAlignment);
  void* pinned = std::memcpy(static_cast<char*>(host_ring_) + offset, source, size);
  if (size < kOverlappedBytes) {
    KEEN_RETURN_IF_ERROR(
        queue_.Call(driver.MemcpyHtoDAsync, target, pinned, size, queue_.stream()));
    return size;
  }
  KEEN_RETURN_IF_ERROR(allocator_.Reserve(device_ring_, kSegments * kPieceBytes));
  const CUdeviceptr relay = device_ring_ + offset;
  KEEN_RETURN_IF_ERROR(queue_.Call(driver.MemcpyHtoDAsync, relay, pinned, size, stream_));
  KEEN_RETURN_IF_ERROR(queue_.Order(stream_, has_arrived_, queue_.stream()));
  KEEN_RETURN_IF_ERROR(queue_.Call(driver.MemcpyDtoDAsync, target, relay, size, queue_.stream()));
  return size;
}

absl::Status Uploader::Copy(CUdeviceptr target, const void* source, size_t size) {
  for (size_t done = 0; done < size;) {
    KEEN_ASSIGN_OR_RETURN(
        const size_t copied,
        CopySome(target + done, static_cast<const char*>(source) + done, size - done));
    done += copied;
  }
  return absl::OkStatus();
}

absl::Status Downloader::Start() {
  for (Event& event : is_filled_) KEEN_RETURN_IF_ERROR(queue_.Create(event));
  KEEN_RETURN_IF_ERROR(queue_.Create(is_computed_));
  KEEN_RETURN_IF_ERROR(queue_.Create(stream_));
  return Pin(queue_, double_buffer_, 2 * kPieceBytes);
}

absl::Status Downloader::CopyPieces(char* target, CUdeviceptr source, size_t size) {
  const auto half = [&](size_t at) { return at / kPieceBytes % 2; };
  const auto pinned = [&](size_t at) {
    return static_cast<char*>(double_buffer_) + half(at) * kPieceBytes;
  };
  const auto length = [&](size_t at) { return std::min(kPieceBytes, size - at); };
  const auto request = [&](size_t at) {
    KEEN_RETURN_IF_ERROR(
        queue_.Call(driver.MemcpyDtoHAsync, pinned(at), source + at, length(at), stream_));
    return queue_.Call(driver.EventRecord, is_filled_[half(at)].get(), stream_);
  };
  KEEN_RETURN_IF_ERROR(queue_.Order(queue_.stream(), is_computed_, stream_));
  KEEN_RETURN_IF_ERROR(request(0));
  for (size_t at = 0; at < size; at += kPieceBytes) {
    if (at + kPieceBytes < size) KEEN_RETURN_IF_ERROR(request(at + kPieceBytes));
    KEEN_RETURN_IF_ERROR(queue_.Call(driver.EventSynchronize, is_filled_[half(at)].get()));
    std::memcpy(target + at, pinned(at), length(at));
  }
  return absl::OkStatus();
}

absl::Status Downloader::Copy(void* target, CUdeviceptr source, size_t size) {
  if (size == 0) return absl::OkStatus();
  const std::scoped_lock lock(mutex_);
  if (double_buffer_ == nullptr) KEEN_RETURN_IF_ERROR(Start());
  absl::Status status = CopyPieces(static_cast<char*>(target), source, size);
  // The caller may free the source next.
  if (!status.ok()) driver.StreamSynchronize.call(stream_);
  return status;
}

absl::Status CopyBetweenGpus(Queue& to, CUdeviceptr target, Queue& from, CUdeviceptr source,
                             size_t size) {
  const Queue::Scope scope(to);
  KEEN_RETURN_IF_ERROR(scope.status());
  KEEN_RETURN_IF_ERROR(Join(from, to));
  KEEN_RETURN_IF_ERROR(to.Call(driver.MemcpyPeerAsync, target, to.context(), source, from.context(),
                               size, to.stream()));
  absl::Status status = Join(to, from);
  if (!status.ok()) to.Synchronize().IgnoreError();
  return status;
}

}  // namespace keen::cuda
