#include "lib/formats/records/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "lib/support/status.h"

namespace keen::records {

absl::StatusOr<std::string> Inflate(absl::string_view bytes, Compression format, size_t max_bytes) {
  constexpr int kGzipHeader = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + (format == Compression::kGzip ? kGzipHeader : 0)) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  std::string result;
  std::array<char, 1 << 14> chunk;
  for (int code = Z_STREAM_END; !bytes.empty() || code != Z_STREAM_END;) {
    if (code == Z_STREAM_END) inflateReset(&stream);
    const auto offered = static_cast<uInt>(std::min<size_t>(bytes.size(), UINT32_MAX));
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    code = inflate(&stream, Z_NO_FLUSH);
    if (code == Z_MEM_ERROR) throw std::bad_alloc();
    if (code != Z_OK && code != Z_STREAM_END) {
      return Error(absl::StatusCode::kDataLoss, "the compressed bytes are damaged: ",
                   stream.msg != nullptr ? stream.msg : "they end too soon");
    }
    bytes.remove_prefix(offered - stream.avail_in);
    result.append(chunk.data(), chunk.size() - stream.avail_out);
    if (result.size() > max_bytes) {
      return Error(absl::StatusCode::kResourceExhausted, "the decompressed bytes are over ",
                   max_bytes);
    }
  }
  return result;
}

}  // namespace keen::records
