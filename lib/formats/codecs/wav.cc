#include "lib/formats/codecs/wav.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace keen::codecs {
namespace {

constexpr size_t kFileHeaderSize = 12;
constexpr size_t kChunkHeaderSize = 8;
constexpr size_t kPlainFormatSize = 16;
constexpr size_t kExtensibleFormatSize = 40;
// A recorder that writes to a pipe cannot go back to fill in the size, and leaves at least this.
constexpr uint32_t kUnknownSize = 0x7fff0000;

constexpr uint16_t kIntegers = 1;
constexpr uint16_t kFloats = 3;
constexpr uint16_t kExtensible = 0xfffe;

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <typename T>
void Append(std::string& file, int64_t value) {
  const auto field = static_cast<T>(value);
  file.append(reinterpret_cast<const char*>(&field), sizeof(T));
}

struct Layout {
  bool is_float;
  int64_t channels;
  uint32_t sample_rate;
  int64_t width;  // of one sample, in bytes
};

absl::StatusOr<Layout> ParseLayout(absl::string_view chunk) {
  if (chunk.size() < kPlainFormatSize) {
    return InvalidArgument("the format chunk of the WAV has ", chunk.size(),
                           " bytes; expected at least ", kPlainFormatSize);
  }
  const auto field = [&](size_t offset) { return Load<uint16_t>(chunk.data() + offset); };
  const bool is_extensible = field(0) == kExtensible && chunk.size() >= kExtensibleFormatSize;
  const uint16_t encoding = field(is_extensible ? 24 : 0);
  const int64_t channels = field(2);
  const int64_t frame_size = field(12);
  const int64_t bits = field(14);
  if (!(encoding == kIntegers && bits >= 8 && bits <= 32 && bits % 8 == 0) &&
      !(encoding == kFloats && (bits == 32 || bits == 64))) {
    return InvalidArgument("the WAV has encoding ", encoding, " with ", bits,
                           " bits a sample; expected 1 (PCM) with 8, 16, 24 or 32, or 3 (float) "
                           "with 32 or 64");
  }
  if (channels == 0) return InvalidArgument("the WAV has no channel");
  if (frame_size != channels * bits / 8) {
    return InvalidArgument("the WAV has frames of ", frame_size, " bytes; expected ",
                           channels * bits / 8, " for ", channels, " channels of ", bits, " bits");
  }
  return Layout{encoding == kFloats, channels, Load<uint32_t>(chunk.data() + 4), bits / 8};
}

absl::StatusOr<Audio> ReadSamples(absl::string_view data, const Layout& layout) {
  const int64_t frames = std::ssize(data) / (layout.channels * layout.width);
  KEEN_ASSIGN_OR_RETURN(HostTensor samples,
                        HostTensor::Allocate({DType::kF32, {frames, layout.channels}}));
  const auto read = [&](int64_t width, auto convert) {
    auto* out = samples.data<float>();
    for (int64_t i = 0; i < frames * layout.channels; ++i)
      out[i] = static_cast<float>(convert(data.data() + i * width));
  };
  if (layout.is_float) {
    layout.width == 4 ? read(4, Load<float>) : read(8, Load<double>);
  } else if (layout.width == 1) {
    read(1, [](const char* at) { return (Load<uint8_t>(at) - 128) * 0x1p-7F; });
  } else if (layout.width == 2) {
    read(2, [](const char* at) { return Load<int16_t>(at) * 0x1p-15F; });
  } else if (layout.width == 3) {
    read(3, [](const char* at) {
      return (Load<int16_t>(at + 1) * 256 + Load<uint8_t>(at)) * 0x1p-23;
    });
  } else {
    read(4, [](const char* at) { return Load<int32_t>(at) * 0x1p-31; });
  }
  return Audio{std::move(samples), layout.sample_rate};
}

}  // namespace

// The size in the file's header is often wrong, and tags of any kind may follow the samples, so
// neither is read.
absl::StatusOr<Audio> DecodeWav(absl::string_view file) {
  if (file.size() < kFileHeaderSize || !absl::StartsWith(file, "RIFF") ||
      file.substr(8, 4) != "WAVE") {
    return InvalidArgument("the ", file.size(), " bytes do not start with the header of a WAV");
  }
  file.remove_prefix(kFileHeaderSize);
  std::optional<Layout> layout;
  while (file.size() >= kChunkHeaderSize) {
    const absl::string_view name = file.substr(0, 4);
    const auto size = Load<uint32_t>(file.data() + 4);
    file.remove_prefix(kChunkHeaderSize);
    if (size > file.size() && !(name == "data" && size >= kUnknownSize)) {
      return InvalidArgument("the chunk \"", absl::CHexEscape(name), "\" of the WAV has ",
                             file.size(), " bytes; its header promises ", size);
    }
    const absl::string_view chunk = file.substr(0, size);
    if (name == "data") {
      if (!layout) return InvalidArgument("the WAV has no format chunk before its samples");
      return ReadSamples(chunk, *layout);
    }
    if (name == "fmt ") {
      KEEN_ASSIGN_OR_RETURN(layout, ParseLayout(chunk));
    }
    file.remove_prefix(size);
    // Some writers leave out the byte that pads a chunk to an even size.
    if (size % 2 == 1 && !file.empty() && file[0] == '\0') file.remove_prefix(1);
  }
  return InvalidArgument("the WAV has no data chunk");
}

absl::StatusOr<std::string> EncodeWav(absl::Span<const float> samples, int64_t channels,
                                      int64_t sample_rate) {
  constexpr int64_t kWidth = 2;
  constexpr int64_t kHeadersSize = kFileHeaderSize + 2 * kChunkHeaderSize + kPlainFormatSize;
  if (sample_rate < 1 || sample_rate > UINT32_MAX)
    return InvalidArgument("the sample rate is ", sample_rate, "; expected 1 to ", UINT32_MAX);
  if (channels < 1 || channels > UINT16_MAX)
    return InvalidArgument("the audio has ", channels, " channels; expected 1 to ", UINT16_MAX);
  const int64_t size = kHeadersSize + std::ssize(samples) * kWidth;
  if (size > UINT32_MAX)
    return InvalidArgument("the WAV would have ", size, " bytes; expected at most ", UINT32_MAX);

  std::string file = "RIFF";
  Append<uint32_t>(file, size - int64_t{kChunkHeaderSize});
  file += "WAVEfmt ";
  Append<uint32_t>(file, kPlainFormatSize);
  Append<uint16_t>(file, kIntegers);
  Append<uint16_t>(file, channels);
  Append<uint32_t>(file, sample_rate);
  Append<uint32_t>(file, sample_rate * channels * kWidth);
  Append<uint16_t>(file, channels * kWidth);
  Append<uint16_t>(file, 8 * kWidth);
  file += "data";
  Append<uint32_t>(file, size - kHeadersSize);
  file.resize(size);
  char* out = file.data() + kHeadersSize;
  for (const float sample : samples) {
    const double scaled = std::isnan(sample) ? 0 : std::clamp(sample * 0x1p15, -32768.0, 32767.0);
    const auto rounded = static_cast<int16_t>(scaled + std::copysign(0.5, scaled));
    std::memcpy(out, &rounded, kWidth);
    out += kWidth;
  }
  return file;
}

}  // namespace keen::codecs
