// The input is a file of any codec, and then a few bytes that choose how it is decoded. What is
// decoded must survive being written and read again.
#include <algorithm>
#include <array>
#include <cstring>

#include "lib/formats/codecs/image.h"
#include "lib/formats/codecs/wav.h"
#include "test/fuzz/fuzzer.h"
#include "zlib.h"

namespace keen::codecs {
namespace {

using Choices = std::array<uint8_t, 4>;

// Larger images are legal, but slow.
constexpr int64_t kMaxElements = 1 << 20;

bool AreEqual(const HostTensor& a, const HostTensor& b) {
  return a.type == b.type && std::equal(a.data(), a.data() + a.type.byte_size(), b.data());
}

// Few mutations would otherwise get past the first chunk.
void MendPngChecksums(std::string& file) {
  constexpr size_t kFraming = 12;
  for (size_t at = 8; at + kFraming <= file.size();) {
    auto* chunk = reinterpret_cast<Bytef*>(file.data() + at);
    uint32_t size = 0;
    std::memcpy(&size, chunk, sizeof(size));
    size = __builtin_bswap32(size);
    if (size > file.size() - at - kFraming) return;
    const uint32_t checksum = __builtin_bswap32(crc32(0, chunk + 4, size + 4));
    std::memcpy(chunk + 8 + size, &checksum, sizeof(checksum));
    at += size + kFraming;
  }
}

absl::StatusOr<HostTensor> DecodeSmallJpeg(absl::string_view file, int channels, Choices choices) {
  KEEN_ASSIGN_OR_RETURN(const Dims shape, JpegShape(file));
  if (ElementCount(shape) > kMaxElements) return InvalidArgument("too slow");
  const auto flag = [&](int bit) { return (choices[1] >> bit & 1) != 0; };
  JpegDecoding options = {.channels = channels,
                          .ratio = 1 << (choices[1] >> 6),
                          .fancy_upscaling = !flag(0),
                          .accurate_dct = flag(1),
                          .recover_truncated = flag(2),
                          .acceptable_fraction = flag(3) ? 0.0F : 1.0F};
  if (flag(4)) options.crop = {choices[2] / 4, choices[2] % 64, choices[3] / 16, choices[3] % 16};
  return DecodeJpeg(file, options);
}

absl::StatusOr<HostTensor> DecodeImage(Format format, std::string file, Choices choices) {
  constexpr std::array kChannels = {0, 1, 3, 4};
  const int channels = kChannels[choices[0] % 4];
  const bool flag = choices[1] % 2 == 1;
  if (format == Format::kBmp) return DecodeBmp(file, channels);
  if (format == Format::kGif) return DecodeGif(file, flag);
  if (format == Format::kJpeg) return DecodeSmallJpeg(file, channels, choices);
  if (choices[2] != UINT8_MAX) MendPngChecksums(file);
  return DecodePng(file, channels, flag);
}

void CheckImage(Format format, HostTensor image) {
  Dims& shape = image.type.shape;
  if (shape.size() == 4) shape = {shape[0] * shape[1], shape[2], shape[3]};
  if (ElementCount(shape) > kMaxElements / 16) return;
  const Pixels pixels = {image.data(), image.type.dtype, shape};
  const absl::StatusOr<std::string> file =
      format == Format::kJpeg ? EncodeJpeg(pixels, {}) : EncodePng(pixels, /*compression=*/0);
  fuzz::Expect(file.ok(), "what was read can be written");
  const absl::StatusOr<HostTensor> again =
      format == Format::kJpeg ? DecodeJpeg(*file, {}) : DecodePng(*file, 0, /*keep_16_bits=*/true);
  fuzz::Expect(again.ok() && again->type == image.type, "the shape reads back");
  fuzz::Expect(format == Format::kJpeg || AreEqual(*again, image), "the pixels read back");
}

absl::StatusOr<std::string> Encode(const Audio& audio) {
  const HostTensor& samples = audio.samples;
  return EncodeWav(absl::MakeSpan(samples.data<float>(), samples.type.element_count()),
                   samples.type.shape[1], audio.sample_rate);
}

void CheckAudio(const Audio& audio) {
  const absl::StatusOr<std::string> file = Encode(audio);
  // The size of a frame has 16 bits.
  if (!file.ok() || audio.samples.type.shape[1] > INT16_MAX) return;
  const absl::StatusOr<Audio> again = DecodeWav(*file);
  fuzz::Expect(again.ok() && Encode(*again) == file, "the samples read back");
}

}  // namespace
}  // namespace keen::codecs

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen::codecs;
  Choices choices;
  if (size < choices.size()) return 0;
  const absl::string_view file(reinterpret_cast<const char*>(data), size - choices.size());
  std::copy_n(data + file.size(), choices.size(), choices.begin());
  if (const std::optional<Format> format = DetectFormat(file)) {
    const auto image = DecodeImage(*format, std::string(file), choices);
    if (image.ok()) CheckImage(*format, *image);
  } else if (const absl::StatusOr<Audio> audio = DecodeWav(file); audio.ok()) {
    CheckAudio(*audio);
  }
  return 0;
}
