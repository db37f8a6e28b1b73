// Decoding and encoding WAV files in memory. Damaged bytes are INVALID_ARGUMENT.
#ifndef KEEN_LIB_FORMATS_CODECS_WAV_H_
#define KEEN_LIB_FORMATS_CODECS_WAV_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "lib/support/host_tensor.h"

namespace keen::codecs {

struct Audio {
  HostTensor samples;  // f32[frames, channels], in which full scale is 1
  uint32_t sample_rate;
};

// Reads integers of 8, 16, 24 or 32 bits and floats of 32 or 64, under a plain or an extensible
// header. The result takes at most four bytes for each byte of the file.
absl::StatusOr<Audio> DecodeWav(absl::string_view file);

// Writes 16 bits a sample, clipping to [-1, 1). `samples` holds whole frames, one after another.
// The format allows 1 to 65535 channels, and a file of under 4 GiB.
absl::StatusOr<std::string> EncodeWav(absl::Span<const float> samples, int64_t channels,
                                      int64_t sample_rate);

}  // namespace keen::codecs

#endif  // KEEN_LIB_FORMATS_CODECS_WAV_H_
