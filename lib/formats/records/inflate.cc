#include "lib/formats/records/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "lib/support/status.h"

namespace keen::records {

Inflater::Inflater(Compression format) : stream_(std::make_unique<z_stream>()) {
  constexpr int kGzipHeader = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + (format == Compression::kGzip ? kGzipHeader : 0)) !=
      Z_OK)
    throw std::bad_alloc();
}

Inflater::~Inflater() { inflateEnd(stream_.get()); }

absl::StatusOr<size_t> Inflater::Read(absl::string_view& input, absl::Span<char> output) {
  z_stream& stream = *stream_;
  const auto room = static_cast<uInt>(std::min<size_t>(output.size(), UINT32_MAX));
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = room;
  while (stream.avail_out == room && !(is_between_streams_ && input.empty())) {
    if (is_between_streams_) inflateReset(&stream);
    const auto offered = static_cast<uInt>(std::min<size_t>(input.size(), UINT32_MAX));
    stream.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream.avail_in = offered;
    const int code = inflate(&stream, Z_NO_FLUSH);
    input.remove_prefix(offered - stream.avail_in);
    is_between_streams_ = code == Z_STREAM_END;
    if (code == Z_MEM_ERROR) throw std::bad_alloc();
    if (code == Z_BUF_ERROR) break;
    // zlib repeats an error at the next call.
    if (code != Z_OK && code != Z_STREAM_END && stream.avail_out == room) {
      return Error(absl::StatusCode::kDataLoss, "the compressed bytes are damaged: ",
                   stream.msg != nullptr ? stream.msg : zError(code));
    }
  }
  return room - stream.avail_out;
}

absl::StatusOr<std::string> Inflate(absl::string_view bytes, Compression format, size_t max_bytes) {
  Inflater inflater(format);
  std::string result;
  std::array<char, 1 << 14> chunk;
  while (!bytes.empty() || !inflater.is_between_streams()) {
    KEEN_ASSIGN_OR_RETURN(const size_t count, inflater.Read(bytes, absl::MakeSpan(chunk)));
    if (count == 0 && !inflater.is_between_streams())
      return absl::DataLossError("the compressed bytes are damaged: they end too soon");
    result.append(chunk.data(), count);
    if (result.size() > max_bytes) {
      return Error(absl::StatusCode::kResourceExhausted, "the decompressed bytes are over ",
                   max_bytes);
    }
  }
  return result;
}

}  // namespace keen::records
