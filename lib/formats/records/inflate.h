// Decompressing zlib's and gzip's formats in memory.
#ifndef KEEN_LIB_FORMATS_RECORDS_INFLATE_H_
#define KEEN_LIB_FORMATS_RECORDS_INFLATE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keen::records {

enum class Compression : uint8_t { kZlib, kGzip };

// Streams that follow one another are joined, and no bytes give no bytes. DATA_LOSS if they are
// damaged or cut short, and RESOURCE_EXHAUSTED once the result has over `max_bytes`.
absl::StatusOr<std::string> Inflate(absl::string_view bytes, Compression format, size_t max_bytes);

}  // namespace keen::records

#endif  // KEEN_LIB_FORMATS_RECORDS_INFLATE_H_
