// Uncompressed bitmaps of 8, 24 or 32 bits. As in TensorFlow, the first kind is read as grey.
#include <cstdlib>

#include "lib/formats/codecs/image.h"

namespace keen::codecs {
namespace {

constexpr size_t kMinHeaderSize = 32;

}  // namespace

absl::StatusOr<HostTensor> DecodeBmp(absl::string_view file, int channels) {
  if (file.size() < kMinHeaderSize) return InvalidArgument("the BMP ends within its header");
  const auto field = [&](DType dtype, int offset) {
    return LoadScalar<int64_t>(dtype, file.data() + offset);
  };
  const int64_t start = field(DType::kU32, 10);
  const int64_t width = field(DType::kI32, 18);
  const int64_t signed_height = field(DType::kI32, 22);  // negative if the top row is first
  const int64_t height = std::abs(signed_height);
  const int64_t bits = field(DType::kU16, 28);
  if (bits != 8 && bits != 24 && bits != 32) {
    return InvalidArgument("the BMP has ", bits, " bits a pixel; expected 8, 24 or 32");
  }
  if (channels == 1) return InvalidArgument("channels is 1; expected 0, 3 or 4 for a BMP");
  const int64_t stored = bits / 8;
  if (channels == 0) channels = static_cast<int>(stored);
  KEEN_ASSIGN_OR_RETURN(HostTensor image, AllocateImage(DType::kU8, {height, width, channels}));
  const int64_t row_size = (width * stored + 3) / 4 * 4;
  const int64_t end = start + (height - 1) * row_size + width * stored;
  if (end > std::ssize(file)) {
    return InvalidArgument("the BMP has ", file.size(), " bytes; its header promises ", end);
  }

  char* pixel = image.data();
  for (int64_t y = 0; y < height; ++y) {
    const char* bgra = file.data() + start + (signed_height < 0 ? y : height - 1 - y) * row_size;
    for (int64_t x = 0; x < width; ++x, bgra += stored, pixel += channels) {
      for (int i = 0; i < std::min(channels, 3); ++i) pixel[i] = bgra[stored == 1 ? 0 : 2 - i];
      if (channels == 4) pixel[3] = stored == 4 ? bgra[3] : '\xff';
    }
  }
  return image;
}

}  // namespace keen::codecs
