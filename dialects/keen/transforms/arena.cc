#include "dialects/keen/transforms/arena.h"

#include <algorithm>

#include "lib/support/buffer.h"
#include "lib/support/tensor_type.h"

namespace keen::ir {

int64_t ArenaPlanner::Place(uint64_t bytes, int first, int last) {
  // An arena this large could not be allocated anyway; stopping here keeps sums from overflowing.
  constexpr int64_t kMaxBytes = int64_t{1} << 60;
  const int64_t length =
      RoundUp(static_cast<int64_t>(std::min<uint64_t>(bytes, kMaxBytes)), Buffer::kAlignment);
  std::erase_if(tenants_, [&](const Tenant& tenant) { return tenant.last < first; });
  int64_t offset = 0;
  auto next = tenants_.begin();
  for (; next != tenants_.end() && next->start - offset < length; ++next) offset = next->end;
  const int64_t end = std::min(offset + length, kMaxBytes);
  if (end > offset) tenants_.insert(next, {offset, end, last});
  bytes_ = std::max(bytes_, end);
  return offset;
}

}  // namespace keen::ir
