// Decompressing zlib's and gzip's formats.
#ifndef KEEN_LIB_FORMATS_RECORDS_INFLATE_H_
#define KEEN_LIB_FORMATS_RECORDS_INFLATE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

struct z_stream_s;

namespace keen::records {

enum class Compression : uint8_t { kZlib, kGzip };

// Decompresses piece by piece. Streams that follow one another are joined.
class Inflater {
 public:
  explicit Inflater(Compression format);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  // Takes bytes off `input`, and gives the number that it has written, which is 0 only if it needs
  // more input. DATA_LOSS once all that precedes the damage has been written.
  absl::StatusOr<size_t> Read(absl::string_view& input, absl::Span<char> output);
  bool is_between_streams() const { return is_between_streams_; }

 private:
  const std::unique_ptr<z_stream_s> stream_;
  bool is_between_streams_ = true;
};

// All at once. No bytes give no bytes. DATA_LOSS if they are damaged or cut short, and
// RESOURCE_EXHAUSTED once the result has over `max_bytes`.
absl::StatusOr<std::string> Inflate(absl::string_view bytes, Compression format, size_t max_bytes);

}  // namespace keen::records

#endif  // KEEN_LIB_FORMATS_RECORDS_INFLATE_H_
