// The features that speech models read: spectrograms, and mel-frequency cepstral coefficients.
// Both are computed in f64, since the logarithm of a quiet band magnifies any rounding.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/linalg/fft_axis.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

// So many samples are transformed at once, which keeps them in the cache.
constexpr int64_t kBatchSamples = 1 << 15;
constexpr int64_t kMaxBands = 4096;
constexpr double kLeastEnergy = 1e-12;

struct Framing {
  explicit Framing(const Signature& op)
      : window(op.attr<int64_t>("window_size")), stride(op.attr<int64_t>("stride")) {
    Require(window >= 2 && window <= INT32_MAX, "window_size is ", window, "; expected 2 to ",
            INT32_MAX);
    Require(stride >= 1, "stride is ", stride, "; expected at least 1");
  }

  int64_t Frames(int64_t samples) const {
    return samples < window ? 0 : 1 + (samples - window) / stride;
  }
  int64_t padded() const { return static_cast<int64_t>(std::bit_ceil<uint64_t>(window)); }
  int64_t bins() const { return padded() / 2 + 1; }

  int64_t window;
  int64_t stride;
};

std::vector<double> PeriodicHannWindow(int64_t size) {
  std::vector<double> window(size);
  for (int64_t i = 0; i < size; ++i)
    window[i] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / size);
  return window;
}

void Spectrogram(HostCall& call) {
  const HostTensor input = Input(call, 0, 2, 2);
  const Framing framing(call.signature);
  const int64_t channels = input.type.shape[1];
  const int64_t frames = framing.Frames(input.type.shape[0]);
  const HostTensor result = Allocate(DType::kF32, {channels, frames, framing.bins()});
  call.Return(result);
  if (result.type.element_count() == 0) return;

  const bool is_squared = call.signature.attr<bool>("magnitude_squared");
  const std::vector<double> window = PeriodicHannWindow(framing.window);
  const int64_t batch = CeilDiv(kBatchSamples, framing.padded());
  for (int64_t first = 0; first < channels * frames; first += batch) {
    const int64_t count = std::min(batch, channels * frames - first);
    const HostTensor signal = Zeros(DType::kF64, {count, framing.padded()});
    for (int64_t row = 0; row < count; ++row) {
      const auto [channel, frame] = std::div(first + row, frames);
      const float* from = input.data<float>() + frame * framing.stride * channels + channel;
      double* to = signal.data<double>() + row * framing.padded();
      for (int64_t i = 0; i < framing.window; ++i) to[i] = from[i * channels] * window[i];
    }
    const HostTensor spectrum = Allocate(DType::kC128, {count, framing.bins()});
    TransformAxis(call, signal, spectrum, 1, /*is_inverse=*/false);
    const auto* parts = spectrum.data<double>();
    float* out = result.data<float>() + first * framing.bins();
    for (int64_t i = 0, size = count * framing.bins(); i < size; ++i, parts += 2) {
      const auto power = static_cast<float>(parts[0] * parts[0] + parts[1] * parts[1]);
      out[i] = is_squared ? power : std::sqrt(power);
    }
  }
}

void SpectrogramShape(ShapeContext& op) {
  const Framing framing(op.signature());
  const Size samples = op.size(0, 0);
  op.Return(OfSizes(
      {op.size(0, 1), samples.is_known() ? framing.Frames(*samples) : Size(), framing.bins()}));
}

double Mel(double hertz) { return 1127 * std::log1p(hertz / 700); }

// Triangular filters that are evenly spaced in mels. Each reaches from the peak of the one before
// to that of the next, so a bin is shared by two.
class MelFilters {
 public:
  MelFilters(const Signature& op, int64_t bins, int64_t sample_rate, int64_t bands) {
    const double lowest = op.attr<float>("lower_frequency_limit");
    const double highest = op.attr<float>("upper_frequency_limit");
    Require(lowest >= 0 && highest > lowest, "the frequency limits are ", lowest, " and ", highest,
            "; expected 0 <= lower < upper");
    const double bin_width = 0.5 * sample_rate / (bins - 1);
    const double last = std::floor(highest / bin_width);
    covers_limits_ = last < bins;
    if (!covers_limits_) return;
    first_bin_ = static_cast<int64_t>(1.5 + lowest / bin_width);
    const double spacing = (Mel(highest) - Mel(lowest)) / (bands + 1);
    for (int64_t bin = first_bin_; bin <= static_cast<int64_t>(last); ++bin) {
      const double place = (Mel(bin * bin_width) - Mel(lowest)) / spacing;
      const double below = std::clamp<double>(std::ceil(place) - 1, 0, bands);
      shares_.push_back({static_cast<int64_t>(below), place - below});
    }
  }

  // Whether the spectrum reaches the upper limit.
  bool covers_limits() const { return covers_limits_; }

  // Adds the magnitudes to `sums`, which has a spare element before and after those of the bands.
  void Apply(const float* powers, double* sums) const {
    powers += first_bin_;
    for (const auto& [below, of_above] : shares_) {
      const double magnitude = std::sqrt(static_cast<double>(*powers++));
      sums[below] += magnitude * (1 - of_above);
      sums[below + 1] += magnitude * of_above;
    }
  }

 private:
  struct Share {
    int64_t below;
    double of_above;
  };

  bool covers_limits_ = false;
  int64_t first_bin_ = 0;
  std::vector<Share> shares_;
};

// [size, count]: what each input gives to the first coefficients of a DCT-II.
std::vector<double> Cosines(int64_t size, int64_t count) {
  std::vector<double> cosines;
  cosines.reserve(size * count);
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t k = 0; k < count; ++k)
      cosines.push_back(std::sqrt(2.0 / size) * std::cos(std::numbers::pi / size * k * (i + 0.5)));
  }
  return cosines;
}

void Mfcc(HostCall& call) {
  const HostTensor spectrogram = Input(call, 0, 3, 3);
  const DimSpan shape = spectrogram.type.shape;
  const int64_t sample_rate = Unwrap(call.IntegerInput(1));
  const auto bands = call.signature.attr<int64_t>("filterbank_channel_count");
  const auto count = call.signature.attr<int64_t>("dct_coefficient_count");
  Require(shape[2] >= 2, "spectrogram has shape ", shape, "; expected at least 2 frequencies");
  Require(sample_rate > 0, "sample_rate is ", sample_rate, "; expected at least 1");
  Require(bands >= 1 && bands <= kMaxBands, "filterbank_channel_count is ", bands,
          "; expected 1 to ", kMaxBands);
  Require(count >= 1 && count <= bands, "dct_coefficient_count is ", count, "; expected 1 to ",
          bands);
  const HostTensor result = Zeros(DType::kF32, {shape[0], shape[1], count});
  call.Return(result);
  if (result.type.element_count() == 0) return;
  const MelFilters filters(call.signature, shape[2], sample_rate, bands);
  if (!filters.covers_limits()) return;  // TensorFlow gives zeros too.

  const std::vector<double> cosines = Cosines(bands, count);
  const int64_t frames = shape[0] * shape[1];
  const auto work = static_cast<double>(4 * shape[2] + (count + 20) * bands);
  const auto compute = [&](int64_t begin, int64_t end, int /*thread*/) {
    std::vector<double> sums;
    std::vector<double> coefficients;
    for (int64_t frame = begin; frame < end; ++frame) {
      sums.assign(bands + 2, 0);
      coefficients.assign(count, 0);
      filters.Apply(spectrogram.data<float>() + frame * shape[2], sums.data());
      for (int64_t band = 0; band < bands; ++band) {
        const double level = std::log(std::max(sums[band + 1], kLeastEnergy));
        for (int64_t k = 0; k < count; ++k) coefficients[k] += level * cosines[band * count + k];
      }
      std::ranges::copy(coefficients, result.data<float>() + frame * count);
    }
  };
  ParallelFor(frames, GrainFor(work), ThreadsFor(call, work * frames), compute);
}

}  // namespace

void DefineSpectrumOps(OpRegistry& registry) {
  registry.Define("AudioSpectrogram")
      .Attr({.name = "window_size"})
      .Attr({.name = "stride"})
      .Attr("magnitude_squared", false)
      .Input("input: f32 [?, ?]")
      .Output("spectrogram: f32")
      .Shapes(SpectrogramShape)
      .NoGradient()
      .RunOnHost(Checked(Spectrogram));
  registry.Define("Mfcc")
      .Attr("upper_frequency_limit", 4000.0F)
      .Attr("lower_frequency_limit", 20.0F)
      .Attr("filterbank_channel_count", int64_t{40})
      .Attr("dct_coefficient_count", int64_t{13})
      .Input("spectrogram: f32 [channels, frames, ?]")
      .Input("sample_rate: i32 []")
      .Output("output: f32 [channels, frames, dct_coefficient_count]")
      .NoGradient()
      .RunOnHost(Checked(Mfcc));
}

}  // namespace keen
