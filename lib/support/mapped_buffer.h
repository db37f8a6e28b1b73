// Buffers whose memory is a part of a file.
#ifndef KEEN_LIB_SUPPORT_MAPPED_BUFFER_H_
#define KEEN_LIB_SUPPORT_MAPPED_BUFFER_H_

#include "lib/support/buffer.h"
#include "lib/support/file.h"

namespace keen {

// Borrowed from the system, and so with no client that can write to it. Each buffer has a private
// mapping of its own: what is written to it changes neither the file nor another buffer. The file
// must keep these bytes for as long as the buffer lives. Null if the system will not map them.
Ref<Buffer> MapBuffer(const File& file, uint64_t offset, size_t size);

}  // namespace keen

#endif  // KEEN_LIB_SUPPORT_MAPPED_BUFFER_H_
