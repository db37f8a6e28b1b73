// Decoding and encoding image files in memory. Damaged bytes are INVALID_ARGUMENT, and nothing is
// ever printed. The pixels are those that TensorFlow gives.
#ifndef KEEN_LIB_FORMATS_CODECS_IMAGE_H_
#define KEEN_LIB_FORMATS_CODECS_IMAGE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "lib/support/host_tensor.h"

namespace keen::codecs {

// All frames and channels together. A larger image is refused before it is allocated.
inline constexpr int64_t kMaxImageElements = int64_t{1} << 30;

enum class Format : uint8_t { kBmp, kGif, kJpeg, kPng };

// By the first bytes.
std::optional<Format> DetectFormat(absl::string_view file);
absl::string_view Name(Format format);

// Uninitialised. Refuses an image that is empty or too large.
absl::StatusOr<HostTensor> AllocateImage(DType dtype, Dims shape);

// Decoders give u8[height, width, channels], with 1, 3 or 4 channels, or for 0 those of the file.
absl::StatusOr<HostTensor> DecodeBmp(absl::string_view file, int channels);
// u8[frames, height, width, 3]
absl::StatusOr<HostTensor> DecodeGif(absl::string_view file, bool first_frame_only);
// u16, if the file has 16 bits and `keep_16_bits` is set.
absl::StatusOr<HostTensor> DecodePng(absl::string_view file, int channels, bool keep_16_bits);

struct Window {
  int64_t top;
  int64_t left;
  int64_t height;
  int64_t width;
};

struct JpegDecoding {
  int channels = 0;
  int ratio = 1;  // by which both sides shrink
  bool fancy_upscaling = true;
  bool accurate_dct = false;
  // Of a truncated file: whether to go on as if it had ended properly, or else what part of the
  // rows is enough. The others are black.
  bool recover_truncated = false;
  float acceptable_fraction = 1;
  std::optional<Window> crop;  // of the image after it has shrunk
};
absl::StatusOr<HostTensor> DecodeJpeg(absl::string_view file, const JpegDecoding& options);
// Height, width and channels, from the header alone.
absl::StatusOr<Dims> JpegShape(absl::string_view file);

// Row-major pixels to encode. `shape` is height, width and channels.
struct Pixels {
  const char* data;
  DType dtype;
  DimSpan shape;
};

struct JpegEncoding {
  int quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
  bool density_per_inch = true;  // or per centimetre
  int x_density = 300;
  int y_density = 300;
  std::string xmp_metadata;
};
// From u8 with 1 or 3 channels.
absl::StatusOr<std::string> EncodeJpeg(const Pixels& pixels, const JpegEncoding& options);
// From u8 or u16 with 1 to 4 channels. `compression` is a level of zlib's.
absl::StatusOr<std::string> EncodePng(const Pixels& pixels, int compression);

}  // namespace keen::codecs

#endif  // KEEN_LIB_FORMATS_CODECS_IMAGE_H_
