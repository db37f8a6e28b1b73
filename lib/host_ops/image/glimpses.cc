// Cutting one window out of each image of a batch. What lies outside the image is noise.
#include <algorithm>
#include <cmath>
#include <random>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"

namespace keen {
namespace {

using namespace host_ops;

enum class Noise : uint8_t { kGaussian, kUniform, kZero };

Noise NoiseOf(const Signature& op) {
  const auto& name = op.attr<std::string>("noise");
  const bool is_uniform = op.attr<bool>("uniform_noise");
  if (name == "uniform" || (name.empty() && is_uniform)) return Noise::kUniform;
  Require(!is_uniform, "noise is \"", name, "\", but uniform_noise is set");
  Require(name.empty() || name == "gaussian" || name == "zero", "noise is \"", name,
          "\"; expected uniform, gaussian or zero");
  return name == "zero" ? Noise::kZero : Noise::kGaussian;
}

// Uniform noise spans the image's values. Gaussian noise has the mean and the variance of each
// channel, and stays within its values.
void FillWithNoise(Noise noise, absl::Span<const float> image, size_t channels,
                   absl::Span<float> glimpse) {
  if (noise == Noise::kZero || image.empty()) return;
  thread_local std::minstd_rand random(std::random_device{}());
  if (noise == Noise::kUniform) {
    const auto [lowest, highest] = std::ranges::minmax(image);
    for (float& x : glimpse)
      x = std::lerp(lowest, highest, std::uniform_real_distribution<float>()(random));
    return;
  }
  std::normal_distribution<double> normal;
  const size_t pixels = image.size() / channels;
  for (size_t channel = 0; channel < channels; ++channel) {
    double lowest = image[channel];
    double highest = lowest;
    double mean = 0;
    double mean_square = 0;
    for (size_t i = channel; i < image.size(); i += channels) {
      const double x = image[i];
      lowest = std::min(lowest, x);
      highest = std::max(highest, x);
      mean += x / pixels;
      mean_square += x * x / pixels;
    }
    const double deviation = std::sqrt(std::max(mean_square - mean * mean, 0.0));
    for (size_t i = channel; i < glimpse.size(); i += channels)
      glimpse[i] =
          static_cast<float>(std::clamp(mean + deviation * normal(random), lowest, highest));
  }
}

// The first pixel of a window of `count` on an axis of `size`. In version 1 the offset is always
// that of the window's centre.
int64_t StartOf(const Signature& op, int version, float offset, int64_t size, int64_t count) {
  const bool is_normalized = op.attr<bool>("normalized");
  const bool is_centered = op.attr<bool>("centered");
  if (is_normalized) offset *= size;
  if (is_centered) offset = offset / (version == 1 || is_normalized ? 2 : 1) + size / 2.0F;
  if (version == 1 || (is_normalized && is_centered)) offset -= count / 2.0F;
  return std::isnan(offset) ? size : static_cast<int64_t>(std::clamp<double>(offset, -count, size));
}

void ExtractGlimpse(HostCall& call, int version) {
  const Noise noise = NoiseOf(call.signature);
  const HostTensor images = Input(call, 0, 4, 4);
  const HostTensor size = Input(call, 1);
  const HostTensor offsets = Input(call, 2);
  const DimSpan from = images.type.shape;
  ops::RequireShape("size", size.type.shape, {2});
  ops::RequireShape("offsets", offsets.type.shape, {from[0], 2});
  const int64_t channels = from[3];
  const Dims to = {from[0], size.At<int64_t>(0), size.At<int64_t>(1), channels};
  const HostTensor result = Zeros(DType::kF32, to);
  for (int64_t i = 0; i < from[0] && result.type.element_count() > 0; ++i) {
    const auto element = [&](const HostTensor& tensor) {
      const int64_t count = tensor.type.element_count() / from[0];
      return absl::MakeSpan(tensor.data<float>() + i * count, count);
    };
    const auto start = [&](int axis) {
      return StartOf(call.signature, version, element(offsets)[axis - 1], from[axis], to[axis]);
    };
    const int64_t top = start(1);
    const int64_t left = start(2);
    if (top < 0 || left < 0 || top + to[1] > from[1] || left + to[2] > from[2])
      FillWithNoise(noise, element(images), channels, element(result));
    const int64_t x = std::max<int64_t>(left, 0);
    const int64_t width = std::min(left + to[2], from[2]) - x;
    for (int64_t y = std::max<int64_t>(top, 0); y < std::min(top + to[1], from[1]); ++y) {
      std::copy_n(element(images).data() + (y * from[2] + x) * channels, width * channels,
                  element(result).data() + ((y - top) * to[2] + x - left) * channels);
    }
  }
  call.Return(result);
}

}  // namespace

void DefineGlimpseOps(OpRegistry& registry) {
  for (const int version : {1, 2}) {
    registry.Define(version == 1 ? "ExtractGlimpse" : "ExtractGlimpseV2")
        .Attr("centered", true)
        .Attr("normalized", true)
        .Attr("uniform_noise", true)
        .Attr("noise", std::string("uniform"))
        .Input("input: f32 [batch, ?, ?, channels]")
        .Input("size: i32 [2]")
        .Input("offsets: f32 [batch, 2]")
        .Output("glimpse: f32 [batch, size[0], size[1], channels]")
        .NoGradient()
        .RunOnHost(Checked([=](HostCall& call) { ExtractGlimpse(call, version); }));
  }
}

}  // namespace keen
