// The process-wide counters behind KEEN_GetCounter.
#ifndef KEEN_LIB_SUPPORT_STATISTICS_H_
#define KEEN_LIB_SUPPORT_STATISTICS_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "keen/statistics.h"
#include "lib/support/fetch_add.h"

namespace keen {

inline constexpr int kCounterCount = KEEN_COUNTER_PENDING_COMPILATIONS + 1;

namespace detail {
inline constinit std::array<std::atomic<int64_t>, kCounterCount> counters{};
}  // namespace detail

inline void Count(KEEN_Counter counter, int64_t amount = 1) {
  FetchAdd(detail::counters[counter], amount, std::memory_order_relaxed);
}

inline int64_t ReadCounter(KEEN_Counter counter) {
  return detail::counters[counter].load(std::memory_order_relaxed);
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_STATISTICS_H_
