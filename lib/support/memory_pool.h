// Page-aligned blocks for large buffers. Freed blocks are kept for reuse, because the first touch
// of fresh pages costs more than most kernels do.
#ifndef KEEN_LIB_SUPPORT_MEMORY_POOL_H_
#define KEEN_LIB_SUPPORT_MEMORY_POOL_H_

#include <cstddef>

#include "absl/status/status.h"

namespace keen {

// Null if the memory is not to be had. The contents are arbitrary. Raises `bytes` to the size
// of the block, which is what FreeBlock takes.
void* AllocateBlock(size_t& bytes);
void FreeBlock(void* block, size_t bytes);

// Gives the unused blocks back to the system.
void TrimMemoryPool();

// RESOURCE_EXHAUSTED if `bytes` more cannot fit beside the live tensors. Allocates nothing.
absl::Status CheckMemoryAvailable(size_t bytes);

// A block that ends where an inaccessible page starts, with another before its first page, to
// catch generated code that strays. It is aligned only as far as its size is.
void* AllocateGuardedBlock(size_t bytes);
void FreeGuardedBlock(void* block, size_t bytes);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_MEMORY_POOL_H_
