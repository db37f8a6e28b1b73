// Counting that is safe between threads, and cheap without them.
#ifndef KEEN_LIB_SUPPORT_FETCH_ADD_H_
#define KEEN_LIB_SUPPORT_FETCH_ADD_H_

#include <sys/single_threaded.h>

#include <atomic>

namespace keen {

// std::atomic's fetch_add, but without the locked instruction until the process starts a thread.
template <typename Integer>
Integer FetchAdd(std::atomic<Integer>& count, std::type_identity_t<Integer> amount,
                 std::memory_order order = std::memory_order_seq_cst) {
  if (!__libc_single_threaded) return count.fetch_add(amount, order);
  const Integer before = count.load(std::memory_order_relaxed);
  count.store(before + amount, std::memory_order_relaxed);
  return before;
}

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_FETCH_ADD_H_
