#include "lib/support/mapped_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

namespace keen {
namespace {

void Unmap(void* data, size_t size, void* pages) {
  munmap(pages, static_cast<char*>(data) + size - static_cast<char*>(pages));
}

}  // namespace

Ref<Buffer> MapBuffer(const File& file, uint64_t offset, size_t size) {
  const size_t lead = offset % getpagesize();
  void* pages = mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     file.descriptor(), static_cast<off_t>(offset - lead));
  if (pages == MAP_FAILED) return nullptr;
  Ref<Buffer> buffer = Buffer::Borrow(static_cast<char*>(pages) + lead, size, Unmap, pages);
  buffer->RemoveClientWriter();  // Unlike other borrowed memory, no client has the address.
  return buffer;
}

}  // namespace keen
