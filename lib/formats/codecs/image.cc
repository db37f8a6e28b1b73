#include "lib/formats/codecs/image.h"

#include <array>
#include <utility>

#include "absl/strings/match.h"

namespace keen::codecs {

std::optional<Format> DetectFormat(absl::string_view file) {
  if (absl::StartsWith(file, "BM")) return Format::kBmp;
  if (absl::StartsWith(file, "GIF8")) return Format::kGif;
  if (absl::StartsWith(file, "\xff\xd8\xff")) return Format::kJpeg;
  if (absl::StartsWith(file, "\x89PNG\r\n\x1a\n")) return Format::kPng;
  return std::nullopt;
}

absl::string_view Name(Format format) {
  constexpr std::array kNames = {"BMP", "GIF", "JPEG", "PNG"};
  return kNames[static_cast<int>(format)];
}

absl::StatusOr<HostTensor> AllocateImage(DType dtype, Dims shape) {
  double count = 1;
  for (int64_t size : shape) count *= size > 0 ? static_cast<double>(size) : 0;
  if (count == 0 || count > kMaxImageElements) {
    return InvalidArgument("the image has shape ", ToString(shape), "; expected 1 to ",
                           kMaxImageElements, " elements");
  }
  return HostTensor::Allocate({dtype, std::move(shape)});
}

}  // namespace keen::codecs
