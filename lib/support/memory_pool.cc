#include "lib/support/memory_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <set>
#include <utility>

#include "lib/support/mutex.h"
#include "lib/support/statistics.h"
#include "lib/support/status.h"
#include "lib/support/system_limits.h"
#include "lib/support/tensor_type.h"

namespace keen {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSharedBytes = 8 * kHugePage;
constexpr size_t kMaxUnusedBlocks = 512;
// The pool may exceed the most that was ever in use at once by a quarter, plus this.
constexpr size_t kSlackBytes = size_t{16} << 20;
// Below this, asking the system about limits would cost more than the allocation.
constexpr size_t kUncheckedBytes = size_t{32} << 20;

// Eight classes for each power of two, so that nearby sizes share blocks.
size_t SizeClass(size_t bytes) {
  return RoundUp(bytes, std::max(kPage, std::bit_floor(bytes) / 8));
}

char* MapPages(size_t bytes, int protection) {
  void* pages = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<char*>(pages);
}

char* MapHugePages(size_t bytes) {
  char* pages = MapPages(bytes + kHugePage, PROT_READ | PROT_WRITE);
  if (pages == nullptr) return nullptr;
  const size_t lead = -reinterpret_cast<uintptr_t>(pages) % kHugePage;
  if (lead != 0) munmap(pages, lead);
  munmap(pages + lead + bytes, kHugePage - lead);
  madvise(pages + lead, bytes, MADV_HUGEPAGE);
  return pages + lead;
}

class MemoryPool {
 public:
  static MemoryPool& Get() {
    static auto* pool = new MemoryPool;
    return *pool;
  }

  // Raises `bytes` to the size of the block.
  void* Allocate(size_t& bytes) {
    const std::scoped_lock lock(mutex_);
    void* block = TakeUnused(bytes);
    if (block == nullptr) {
      const size_t peak = std::max(peak_bytes_, used_bytes_ + bytes);
      if (evicted_sizes_.contains(bytes))
        regretted_bytes_ = std::min(regretted_bytes_ + bytes, peak);
      const size_t budget =
          std::min(peak + peak / 4 + kSlackBytes + regretted_bytes_, MachineMemoryBytes() / 2);
      ShrinkTo(budget - std::min(budget, used_bytes_ + bytes));
      block = MapBlock(bytes);
    }
    if (block == nullptr) {
      ShrinkTo(0);
      block = MapBlock(bytes);
    }
    if (block != nullptr) used_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    return block;
  }

  void Free(void* block, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    used_bytes_ -= bytes;
    unused_bytes_ += bytes;
    unused_.push_back({block, bytes});
    ShrinkTo(MachineMemoryBytes() / 8);
  }

  void Trim() {
    const std::scoped_lock lock(mutex_);
    ShrinkTo(0);
    peak_bytes_ = used_bytes_;
    regretted_bytes_ = 0;
    evicted_sizes_.clear();
  }

 private:
  struct Block {
    void* address;
    size_t bytes;
  };

  // Blocks that are smaller than a huge page share one, and are still unmapped one by one. Reading
  // weights from small pages takes up to a quarter longer.
  void* MapBlock(size_t bytes) {
    if (bytes >= kHugePage) return MapHugePages(bytes);
    if (bytes > fresh_bytes_) {
      char* const pages = MapHugePages(kSharedBytes);
      if (pages == nullptr) return nullptr;
      if (fresh_bytes_ > 0) munmap(fresh_, fresh_bytes_);
      fresh_ = pages;
      fresh_bytes_ = kSharedBytes;
    }
    fresh_bytes_ -= bytes;
    return std::exchange(fresh_, fresh_ + bytes);
  }

  // The most recently freed block is the likeliest to be in cache. If sizes keep changing, one that
  // is up to twice too large is still better than fresh pages.
  void* TakeUnused(size_t& bytes) {
    auto found = unused_.rend();
    size_t best = 2 * bytes + 1;
    for (auto block = unused_.rbegin(); block != unused_.rend() && best != bytes; ++block) {
      if (block->bytes >= bytes && block->bytes < best) best = (found = block)->bytes;
    }
    if (found == unused_.rend()) return nullptr;
    bytes = best;
    void* address = found->address;
    unused_.erase(std::next(found).base());
    unused_bytes_ -= bytes;
    return address;
  }

  void ShrinkTo(size_t bytes) {
    for (; unused_bytes_ > bytes || unused_.size() > kMaxUnusedBlocks; unused_.pop_front()) {
      munmap(unused_.front().address, unused_.front().bytes);
      unused_bytes_ -= unused_.front().bytes;
      evicted_sizes_.insert(unused_.front().bytes);
    }
  }

  Mutex mutex_;
  char* fresh_ = nullptr;  // mapped, and not yet part of a block
  size_t fresh_bytes_ = 0;
  std::deque<Block> unused_;  // oldest first
  size_t unused_bytes_ = 0;
  size_t used_bytes_ = 0;
  size_t peak_bytes_ = 0;
  // A step whose phases use different sizes needs more than its peak. That shows when a size comes
  // back which was evicted, and the pool may then grow by as much again as the peak.
  std::set<size_t> evicted_sizes_;
  size_t regretted_bytes_ = 0;
};

}  // namespace

void* AllocateBlock(size_t& bytes) { return MemoryPool::Get().Allocate(bytes = SizeClass(bytes)); }

void FreeBlock(void* block, size_t bytes) { MemoryPool::Get().Free(block, bytes); }

void TrimMemoryPool() { MemoryPool::Get().Trim(); }

absl::Status CheckMemoryAvailable(size_t bytes) {
  if (bytes < kUncheckedBytes) return absl::OkStatus();
  if (bytes > FreeAddressSpaceBytes()) TrimMemoryPool();
  const size_t live = std::min<size_t>(ReadCounter(KEEN_COUNTER_LIVE_BYTES), MachineMemoryBytes());
  const size_t available = std::min(MachineMemoryBytes() - live, FreeAddressSpaceBytes());
  if (bytes <= available) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "cannot allocate ", bytes, " bytes; at most ",
               available, " are available");
}

void* AllocateGuardedBlock(size_t bytes) {
  const size_t span = RoundUp(bytes, kPage);
  char* pages = MapPages(span + 2 * kPage, PROT_NONE);
  if (pages == nullptr) return nullptr;
  if (mprotect(pages + kPage, span, PROT_READ | PROT_WRITE) != 0) {
    munmap(pages, span + 2 * kPage);
    return nullptr;
  }
  return pages + kPage + span - bytes;
}

void FreeGuardedBlock(void* block, size_t bytes) {
  const size_t span = RoundUp(bytes, kPage);
  munmap(static_cast<char*>(block) + bytes - span - kPage, span + 2 * kPage);
}

}  // namespace keen
