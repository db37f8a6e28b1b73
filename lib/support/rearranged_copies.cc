#include "lib/support/rearranged_copies.h"

#include <algorithm>
#include <atomic>

namespace keen {
namespace {

constexpr int kRequestsBeforeCopying = 3;
constexpr size_t kMaxLayouts = 8;

constinit std::atomic<size_t> total_bytes = 0;

}  // namespace

Ref<Buffer> RearrangedCopies::Find(DimSpan layout, size_t bytes,
                                   absl::FunctionRef<void(void*)> fill) {
  const std::scoped_lock lock(mutex_);
  auto entry = std::ranges::find_if(
      entries_, [&](const Entry& known) { return DimSpan(known.layout) == layout; });
  if (entry == entries_.end()) {
    if (entries_.size() == kMaxLayouts) return nullptr;
    entry = entries_.insert(entry, {{layout.begin(), layout.end()}});
  }
  if (entry->copy) return entry->copy;
  entry->requests = std::min(entry->requests + 1, kRequestsBeforeCopying);
  if (entry->requests < kRequestsBeforeCopying || total_bytes + bytes > kMaxTotalBytes)
    return nullptr;
  entry->copy = Buffer::Allocate(bytes).value_or(nullptr);
  if (!entry->copy) return nullptr;
  total_bytes += bytes;
  fill(entry->copy->data());
  return entry->copy;
}

void RearrangedCopies::Clear() {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : entries_) total_bytes -= entry.copy ? entry.copy->size() : 0;
  entries_.clear();
}

}  // namespace keen
