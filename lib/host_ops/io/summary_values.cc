#include "lib/host_ops/io/summary_values.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "lib/formats/codecs/image.h"
#include "lib/formats/codecs/wav.h"
#include "lib/host_ops/checked_call.h"

namespace keen::host_ops {
namespace {

// TensorFlow's: they grow by a tenth from 1e-12 to 1e20, on each side of zero.
std::vector<double> BucketLimits() {
  std::vector<double> limits = {0, -DBL_MAX, DBL_MAX};
  double limit = 1e-12;
  while (limit < 1e20) {
    limits.insert(limits.end(), {limit, -limit});
    limit *= 1.1;
  }
  std::ranges::sort(limits);
  return limits;
}

std::string NumberedTag(absl::string_view tag, absl::string_view kind, int64_t index,
                        int64_t limit) {
  return limit > 1 ? absl::StrCat(tag, "/", kind, "/", index) : absl::StrCat(tag, "/", kind);
}

// The largest value becomes 255. If some are negative, 0 becomes 128 and the largest magnitude 127.
template <typename T>
void ScaleToBytes(absl::Span<const T> values, absl::Span<const uint8_t> bad_color, uint8_t* bytes) {
  const size_t channels = bad_color.size();
  const auto is_finite = [&](size_t first) {
    return std::ranges::all_of(values.subspan(first, channels),
                               [](T x) { return std::isfinite(static_cast<float>(x)); });
  };
  float lowest = 0;
  float magnitude = 0;
  for (size_t first = 0; first < values.size(); first += channels) {
    if (!is_finite(first)) continue;
    for (const T x : values.subspan(first, channels)) {
      lowest = std::min(lowest, static_cast<float>(x));
      magnitude = std::max(magnitude, std::abs(static_cast<float>(x)));
    }
  }
  constexpr float kNegligible = 1e-6F;
  const float scale = magnitude < kNegligible ? 0 : (lowest < 0 ? 127 : 255) / magnitude;
  const float offset = lowest < 0 ? 128 : 0;
  // Each step rounds to T.
  using Wide = std::conditional_t<std::is_same_v<T, Float16>, float, T>;
  const auto wide = [](auto x) { return static_cast<Wide>(static_cast<T>(x)); };
  for (size_t first = 0; first < values.size(); first += channels) {
    const bool is_good = is_finite(first);
    for (size_t i = first; i < first + channels; ++i) {
      const Wide level = wide(wide(wide(values[i]) * wide(scale)) + offset);
      bytes[i] = is_good ? static_cast<uint8_t>(std::fmin(std::fmax(level, 0), 255))
                         : bad_color[i - first];
    }
  }
}

std::string PngOf(const HostTensor& images, int64_t index, const HostTensor& bad_color) {
  const DimSpan shape = DimSpan(images.type.shape).subspan(1);
  const auto size = static_cast<size_t>(ElementCount(shape));
  constexpr int kDefaultCompression = -1;
  if (images.type.dtype == DType::kU8) {
    return Unwrap(
        codecs::EncodePng({images.data() + index * size, DType::kU8, shape}, kDefaultCompression));
  }
  Require(bad_color.type.dtype == DType::kU8 && bad_color.type.rank() == 1 &&
              bad_color.type.shape[0] >= shape[2],
          "bad_color is ", bad_color.type, "; expected a vector of at least ", shape[2], " u8");
  const HostTensor bytes = Allocate(DType::kU8, shape);
  const auto scale = [&]<typename T>(const T* all) {
    ScaleToBytes<T>({all + index * size, size},
                    {bad_color.data<uint8_t>(), static_cast<size_t>(shape[2])},
                    bytes.data<uint8_t>());
  };
  if (images.type.dtype == DType::kF16) {
    scale(images.data<Float16>());
  } else if (images.type.dtype == DType::kF32) {
    scale(images.data<float>());
  } else {
    scale(images.data<double>());
  }
  return Unwrap(codecs::EncodePng({bytes.data(), DType::kU8, shape}, kDefaultCompression));
}

}  // namespace

proto::Summary::Value& AddValue(proto::Summary& summary, absl::string_view tag) {
  proto::Summary::Value& value = *summary.add_value();
  value.set_tag(tag.data(), tag.size());
  return value;
}

proto::Summary HistogramSummary(absl::string_view tag, const HostTensor& numbers) {
  proto::Summary summary;
  const std::vector<double> limits = BucketLimits();
  std::vector<double> counts(limits.size());
  proto::HistogramProto& histogram = *AddValue(summary, tag).mutable_histo();
  histogram.set_min(DBL_MAX);
  histogram.set_max(-DBL_MAX);
  for (int64_t i = 0, count = numbers.type.element_count(); i < count; ++i) {
    const auto x = numbers.At<double>(i);
    Require(std::isfinite(x), "element ", i, " of values is ", x, "; expected a finite number");
    ++counts[std::upper_bound(limits.begin(), limits.end() - 1, x) - limits.begin()];
    histogram.set_min(std::min(histogram.min(), x));
    histogram.set_max(std::max(histogram.max(), x));
    histogram.set_num(histogram.num() + 1);
    histogram.set_sum(histogram.sum() + x);
    histogram.set_sum_squares(histogram.sum_squares() + x * x);
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    // A run of empty buckets is one.
    if (counts[i] == 0 && i + 1 < counts.size() && counts[i + 1] == 0) continue;
    histogram.add_bucket_limit(limits[i]);
    histogram.add_bucket(counts[i]);
  }
  return summary;
}

proto::Summary ImageSummary(absl::string_view tag, const HostTensor& images,
                            const HostTensor& bad_color, int64_t limit) {
  const Dims& shape = images.type.shape;
  Require(shape.size() == 4 && shape[1] > 0 && shape[2] > 0 &&
              (shape[3] == 1 || shape[3] == 3 || shape[3] == 4),
          "tensor has shape ", shape, "; expected images that have pixels of 1, 3 or 4 channels");
  proto::Summary summary;
  for (int64_t i = 0; i < std::min(limit, shape[0]); ++i) {
    auto& image = *AddValue(summary, NumberedTag(tag, "image", i, limit)).mutable_image();
    image.set_encoded_image_string(PngOf(images, i, bad_color));
    image.set_height(static_cast<int32_t>(shape[1]));
    image.set_width(static_cast<int32_t>(shape[2]));
    image.set_colorspace(static_cast<int32_t>(shape[3]));
  }
  return summary;
}

proto::Summary AudioSummary(absl::string_view tag, const HostTensor& clips, float sample_rate,
                            int64_t limit) {
  const Dims& shape = clips.type.shape;
  ops::RequireRank("tensor", shape, 2, 3);
  Require(sample_rate > 0 && sample_rate < 0x1p32F, "sample_rate is ", sample_rate,
          "; expected more than 0 and less than 2^32");
  const int64_t channels = shape.size() == 2 ? 1 : shape[2];
  const auto size = static_cast<size_t>(ElementCount({shape[1], channels}));
  proto::Summary summary;
  for (int64_t i = 0; i < std::min(limit, shape[0]); ++i) {
    auto& audio = *AddValue(summary, NumberedTag(tag, "audio", i, limit)).mutable_audio();
    audio.set_sample_rate(sample_rate);
    audio.set_num_channels(channels);
    audio.set_length_frames(shape[1]);
    audio.set_content_type("audio/wav");
    audio.set_encoded_audio_string(Unwrap(codecs::EncodeWav(
        {clips.data<float>() + i * size, size}, channels, std::max(std::lrint(sample_rate), 1L))));
  }
  return summary;
}

}  // namespace keen::host_ops
