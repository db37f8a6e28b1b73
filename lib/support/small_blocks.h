// Memory for the objects that every op makes. A thread keeps the blocks that it frees, up to a
// bound, so that a warm op never reaches malloc.
#ifndef KEEN_LIB_SUPPORT_SMALL_BLOCKS_H_
#define KEEN_LIB_SUPPORT_SMALL_BLOCKS_H_

#include <cstddef>

namespace keen {

// As operator new and delete, for any size. A block may be freed by another thread.
void* AllocateSmall(size_t bytes);
void FreeSmall(void* block, size_t bytes);

// A base for classes whose objects live in such blocks.
struct InSmallBlock {
  static void* operator new(size_t bytes) { return AllocateSmall(bytes); }
  static void operator delete(void* block, size_t bytes) { FreeSmall(block, bytes); }
};

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_SMALL_BLOCKS_H_
