#include "lib/support/rearranged_copies.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "lib/support/statistics.h"
#include "lib/support/system_limits.h"

namespace keen {
namespace {

constexpr size_t kMaxLayouts = 8;

// A mapped file's pages are the system's to reclaim, and do not count.
int64_t LiveBytes(const Buffer& buffer) {
  return buffer.is_borrowed() ? 0 : static_cast<int64_t>(buffer.size());
}

}  // namespace

RearrangedCopies::~RearrangedCopies() {
  if (stand_in_) Count(KEEN_COUNTER_LIVE_BYTES, LiveBytes(original_));
}

Ref<Buffer> RearrangedCopies::Find(DimSpan layout, size_t bytes, int requests, Fill fill) {
  const std::scoped_lock lock(mutex_);
  auto entry = std::ranges::find_if(
      entries_, [&](const Entry& known) { return DimSpan(known.layout) == layout; });
  if (entry == entries_.end()) {
    if (entries_.size() == kMaxLayouts) return nullptr;
    entry = entries_.insert(entry, {{layout.begin(), layout.end()}});
  }
  if (entry->copy) return entry->copy;
  entry->requests = std::min(entry->requests + 1, requests);
  // Contents that have been released are known to be unchanging.
  if (entry->requests < requests && !stand_in_) return nullptr;
  if (ReadCounter(KEEN_COUNTER_LIVE_BYTES) + bytes > MachineMemoryBytes() / 2) return nullptr;
  entry->copy = Buffer::Allocate(bytes).value_or(nullptr);
  if (!entry->copy) return nullptr;
  RestoreOriginal();
  fill(original_.data_, entry->copy->data());
  entry->copy->AllowRelease();
  return entry->copy;
}

void RearrangedCopies::Clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

void RearrangedCopies::ReleaseOriginal(const Ref<Buffer>& copy, Restore restore) {
  const std::scoped_lock lock(mutex_);
  if (stand_in_ || readers_ > 0 || !original_.is_releasable()) return;
  stand_in_ = copy;
  restore_ = std::move(restore);
  // The addresses stay mapped, so restoring allocates nothing and cannot fail.
  const size_t lead = reinterpret_cast<uintptr_t>(original_.data_) % getpagesize();
  // The first keeps the system from filling the gap again, to make a huge page with its neighbours.
  for (const int advice : {MADV_NOHUGEPAGE, MADV_DONTNEED})
    madvise(static_cast<char*>(original_.data_) - lead, lead + original_.capacity(), advice);
  Count(KEEN_COUNTER_LIVE_BYTES, -LiveBytes(original_));
}

bool RearrangedCopies::RestoreOriginal() {
  if (!stand_in_) return false;
  restore_(stand_in_->data(), original_.data_);
  stand_in_ = nullptr;
  Count(KEEN_COUNTER_LIVE_BYTES, LiveBytes(original_));
  return true;
}

void* RearrangedCopies::BeginReading() {
  const std::scoped_lock lock(mutex_);
  if (RestoreOriginal()) original_.is_releasable_.store(false, std::memory_order_release);
  ++readers_;
  return original_.data_;
}

void RearrangedCopies::EndReading() {
  const std::scoped_lock lock(mutex_);
  --readers_;
}

void RearrangedCopies::Pin() {
  const std::scoped_lock lock(mutex_);
  RestoreOriginal();
  original_.is_releasable_.store(false, std::memory_order_release);
}

}  // namespace keen
