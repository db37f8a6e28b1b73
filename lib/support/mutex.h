// A mutex that the child of a fork can use, whatever the parent's other threads were doing.
#ifndef KEEN_LIB_SUPPORT_MUTEX_H_
#define KEEN_LIB_SUPPORT_MUTEX_H_

#include <functional>
#include <mutex>

namespace keen {

// A thread that forks first takes all of these, so what they guard is whole in the child. Locking
// costs nothing extra, but making one takes a lock of the process. A static one must never be
// destroyed.
class Mutex : public std::mutex {
 public:
  Mutex() : Mutex(nullptr) {}
  // `in_child` runs under the lock, in a child that has none of the parent's other threads.
  explicit Mutex(std::function<void()> in_child);
  ~Mutex();

 private:
  friend class AllMutexes;

  const std::function<void()> in_child_;
  Mutex* previous_ = nullptr;
  Mutex* next_ = nullptr;
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_MUTEX_H_
