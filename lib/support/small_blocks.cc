#include "lib/support/small_blocks.h"

#include <pthread.h>

#include <array>
#include <new>
#include <utility>

namespace keen {
namespace {

constexpr size_t kStepBytes = 32;
constexpr size_t kMaxBytesInList = size_t{64} << 10;
// AddressSanitizer must see every block come and go.
#if defined(__SANITIZE_ADDRESS__)
constexpr size_t kMaxBlockBytes = 0;
#else
constexpr size_t kMaxBlockBytes = 1024;
#endif

struct FreeBlock {
  FreeBlock* next;
};

struct FreeList {
  FreeBlock* first = nullptr;
  size_t free_bytes =
      0;  // in bytes; none before the thread has its exit hook, or after that has run
};

struct FreeLists {
  std::array<FreeList, kMaxBlockBytes / kStepBytes + 1> by_size;
  bool has_exit_hook = false;
};

// Has no destructor, so it still works while the thread's or the program's destructors run.
constinit thread_local FreeLists free_lists;

void OnThreadExit(void*) {
  for (FreeList& list : free_lists.by_size) {
    while (list.first != nullptr) ::operator delete(std::exchange(list.first, list.first->next));
    list.free_bytes = 0;
  }
}

[[gnu::noinline]] void* AllocateNew(size_t bytes) {
  static const pthread_key_t exit_hook = [] {
    pthread_key_t key{};
    pthread_key_create(&key, OnThreadExit);
    return key;
  }();
  if (!std::exchange(free_lists.has_exit_hook, true) &&
      pthread_setspecific(exit_hook, &free_lists) == 0) {
    for (FreeList& list : free_lists.by_size) list.free_bytes = kMaxBytesInList;
  }
  return ::operator new(bytes);
}

size_t StepsIn(size_t bytes) { return (bytes + kStepBytes - 1) / kStepBytes; }

}  // namespace

void* AllocateSmall(size_t bytes) {
  if (bytes - 1 >= kMaxBlockBytes) return ::operator new(bytes);
  const size_t steps = StepsIn(bytes);
  FreeList& list = free_lists.by_size[steps];
  if (list.first == nullptr) return AllocateNew(steps * kStepBytes);
  list.free_bytes += steps * kStepBytes;
  return std::exchange(list.first, list.first->next);
}

void FreeSmall(void* block, size_t bytes) {
  if (bytes - 1 >= kMaxBlockBytes) return ::operator delete(block);
  const size_t steps = StepsIn(bytes);
  FreeList& list = free_lists.by_size[steps];
  if (list.free_bytes < steps * kStepBytes) return ::operator delete(block);
  list.free_bytes -= steps * kStepBytes;
  list.first = new (block) FreeBlock{list.first};
}

}  // namespace keen
