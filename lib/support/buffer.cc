#include "lib/support/buffer.h"

#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#include "lib/support/memory_pool.h"
#include "lib/support/options.h"
#include "lib/support/rearranged_copies.h"
#include "lib/support/small_blocks.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"
#include "tensorflow/c/tf_tstring.h"

namespace keen {
namespace {

// Smaller buffers share one heap allocation with their Buffer object.
constexpr size_t kPooledBytes = size_t{32} << 10;

}  // namespace

size_t Buffer::BlockBytes(Origin origin, size_t size) {
  return sizeof(Buffer) + (origin == Origin::kInline ? size + kAlignment - 1 : 0);
}

Ref<Buffer> Buffer::Create(Origin origin, void* data, size_t size) {
  char* memory = static_cast<char*>(AllocateSmall(BlockBytes(origin, size)));
  if (origin == Origin::kInline) {
    char* end = memory + sizeof(Buffer);
    data = end + -reinterpret_cast<uintptr_t>(end) % kAlignment;
  }
  return Ref<Buffer>::Adopt(new (memory) Buffer(origin, data, size));
}

absl::StatusOr<Ref<Buffer>> Buffer::AllocateWithRoom(size_t size, size_t capacity) {
  Origin origin = capacity < kPooledBytes ? Origin::kInline : Origin::kPool;
  if (CurrentOptions().guard_pages) {
    origin = Origin::kGuarded;
    capacity = size;
  }
  void* data = nullptr;
  if (origin != Origin::kInline) {
    KEEN_RETURN_IF_ERROR(CheckMemoryAvailable(capacity));
    data = origin == Origin::kPool ? AllocateBlock(capacity) : AllocateGuardedBlock(capacity);
    if (data == nullptr) {
      return Error(absl::StatusCode::kResourceExhausted, "cannot allocate ", capacity, " bytes");
    }
  }
  Ref<Buffer> buffer = Create(origin, data, capacity);
  buffer->size_ = size;
  Count(KEEN_COUNTER_LIVE_BYTES, static_cast<int64_t>(size));
  return buffer;
}

void Buffer::Grow(size_t size) {
  Count(KEEN_COUNTER_LIVE_BYTES, static_cast<int64_t>(size - std::exchange(size_, size)));
}

absl::StatusOr<Ref<Buffer>> Buffer::AllocateStrings(size_t size) {
  KEEN_ASSIGN_OR_RETURN(Ref<Buffer> buffer, Allocate(size));
  std::memset(buffer->data_, 0, size);
  buffer->owns_strings_ = true;
  return buffer;
}

Ref<Buffer> Buffer::Borrow(void* data, size_t size, Deallocator deallocator, void* argument) {
  Ref<Buffer> buffer = Create(Origin::kBorrowed, data, size);
  buffer->deallocator_ = deallocator;
  buffer->deallocator_argument_ = argument;
  buffer->AddClientWriter();
  return buffer;
}

Ref<Buffer> Buffer::Hold(std::shared_ptr<HostObject> object) {
  Ref<Buffer> buffer = Create(Origin::kInline, nullptr, 0);
  buffer->object_ = std::move(object);
  return buffer;
}

void Buffer::Destroy() {
  if (owns_strings_) {
    auto* cells = static_cast<TF_TString*>(data_);
    for (size_t i = 0; i < size_ / sizeof(TF_TString); ++i) TF_TString_Dealloc(&cells[i]);
  }
  if (origin_ == Origin::kPool) FreeBlock(data_, capacity_);
  if (origin_ == Origin::kGuarded) FreeGuardedBlock(data_, size_);
  if (origin_ != Origin::kBorrowed) Count(KEEN_COUNTER_LIVE_BYTES, -static_cast<int64_t>(size_));
  if (deallocator_ != nullptr) deallocator_(data_, size_, deallocator_argument_);
  delete copies_.load(std::memory_order_relaxed);
  const size_t bytes = BlockBytes(origin_, capacity_);
  this->~Buffer();
  FreeSmall(this, bytes);
}

void Buffer::AllowRelease() {
  constexpr size_t kMinBytes = size_t{128} << 10;
  const bool is_mapped = is_borrowed() && !client_can_write();
  if ((origin_ == Origin::kPool || is_mapped) && size_ >= kMinBytes)
    is_releasable_.store(true, std::memory_order_release);
}

void Buffer::Pin() const { copies().Pin(); }

RearrangedCopies& Buffer::copies() const {
  RearrangedCopies* known = copies_.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto made = std::make_unique<RearrangedCopies>(*this);
  return copies_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

void Buffer::ClearCopies() const { copies().Clear(); }

}  // namespace keen
