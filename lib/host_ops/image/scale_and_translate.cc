// Resampling images with a choice of filters. The scale decides how many pixels a sample reads, so
// the weights are tables that the host makes for each call.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "absl/strings/ascii.h"
#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/support/thread_pool.h"
#include "lib/support/widest_vectors.h"

namespace keen {
namespace {

using namespace host_ops;

struct Filter {
  absl::string_view name;
  float radius;
  float (*weight)(float distance);
};

template <int kRadius>
float Lanczos(float x) {
  const float angle = std::numbers::pi_v<float> * x;
  if (x > kRadius) return 0;
  return x <= 1e-3F ? 1 : kRadius * std::sin(angle) * std::sin(angle / kRadius) / (angle * angle);
}

float Gaussian(float x) { return x < 1.5F ? std::exp(-2 * x * x) : 0; }
float Box(float x) { return x == 0.5F ? 0.5F : static_cast<float>(x < 0.5F); }
float Triangle(float x) { return std::max(1 - x, 0.0F); }

float KeysCubic(float x) {
  if (x >= 2) return 0;
  return x >= 1 ? ((-0.5F * x + 2.5F) * x - 4) * x + 2 : (1.5F * x - 2.5F) * x * x + 1;
}

float MitchellCubic(float x) {
  if (x >= 2) return 0;
  return (x >= 1 ? ((-7 * x + 36) * x - 60) * x + 32 : (21 * x - 36) * x * x + 16) / 18;
}

constexpr std::array kFilters = {Filter{"lanczos1", 1, Lanczos<1>},
                                 Filter{"lanczos3", 3, Lanczos<3>},
                                 Filter{"lanczos5", 5, Lanczos<5>},
                                 Filter{"gaussian", 1.5, Gaussian},
                                 Filter{"box", 1, Box},
                                 Filter{"triangle", 1, Triangle},
                                 Filter{"keyscubic", 2, KeysCubic},
                                 Filter{"mitchellcubic", 2, MitchellCubic}};

const Filter& FilterOf(const Signature& op) {
  const auto& name = op.attr<std::string>("kernel_type");
  const auto* found = std::ranges::find(kFilters, absl::AsciiStrToLower(name), &Filter::name);
  Require(found != kFilters.end(), "kernel_type is \"", name,
          "\"; expected lanczos1, lanczos3, lanczos5, gaussian, box, triangle, keyscubic or "
          "mitchellcubic");
  return *found;
}

struct Tap {
  int32_t source;
  float weight;
};
// For each pixel of one axis of the result, those that it sums.
using Taps = std::vector<std::vector<Tap>>;

// `axis` is 0 for rows. A sample whose centre is outside the image is 0.
Taps TapsOf(const HostCall& call, int axis, int64_t size, int64_t count) {
  const auto element = [&](int input) {
    const HostTensor pair = Input(call, input);
    ops::RequireShape(call.signature.op->inputs[input].name, pair.type.shape, {2});
    return pair.At<float>(axis);
  };
  const float scale = element(2);
  Require(scale > 0, "scale[", axis, "] is ", scale, "; expected a positive number");
  const float step = 1 / scale;
  const float origin = -step * element(3);
  const float stretch = call.signature.attr<bool>("antialias") ? std::max(step, 1.0F) : 1;
  const Filter& filter = FilterOf(call.signature);
  const auto clamped = [&](double pixel) {
    return static_cast<int32_t>(std::clamp<double>(pixel, 0, size - 1));
  };
  Taps taps(count);
  for (int64_t i = 0; i < count; ++i) {
    const float center = (i + 0.5F) * step + origin;
    if (std::isnan(center) || center < 0 || center > size) continue;
    const int32_t first = clamped(std::ceil(center - filter.radius * stretch - 0.5F));
    const int32_t last = clamped(std::floor(center + filter.radius * stretch - 0.5F));
    taps[i].reserve(std::max(last - first + 1, 0));
    float sum = 0;
    for (int32_t source = first; source <= last; ++source) {
      taps[i].push_back(
          {source, filter.weight(std::abs((source + 0.5F - center) * (1 / stretch)))});
      sum += taps[i].back().weight;
    }
    if (std::abs(sum) < 1000 * std::numeric_limits<float>::min()) taps[i].clear();
    for (Tap& tap : taps[i]) tap.weight *= 1 / sum;
  }
  return taps;
}

Taps Transposed(const Taps& taps, int64_t size) {
  Taps transposed(size);
  for (int32_t i = 0; i < std::ssize(taps); ++i) {
    for (const auto [source, weight] : taps[i]) transposed[source].push_back({i, weight});
  }
  return transposed;
}

// A pixel is read in groups of this many channels, so `line` has that many spare elements.
constexpr int64_t kGroup = 4;

void ResampleLine(const float* line, const Taps& columns, int64_t channels, float* out) {
  using Group = float __attribute__((vector_size(kGroup * sizeof(float))));
  for (const std::vector<Tap>& taps : columns) {
    for (int64_t first = 0; first < channels; first += kGroup) {
      Group sum{};
      for (const auto [source, weight] : taps) {
        Group pixel;
        std::memcpy(&pixel, line + source * channels + first, sizeof(pixel));
        sum += weight * pixel;
      }
      for (int64_t i = 0; i < kGroup; ++i) {
        if (first + i < channels) *out++ = sum[i];
      }
    }
  }
}

// Each row of the result is a blend of rows, which is then resampled along its length.
void Resample(const HostCall& call, const HostTensor& images, const Taps& rows, const Taps& columns,
              const HostTensor& result) {
  const DimSpan shape = images.type.shape;
  const int64_t length = shape[2] * shape[3];
  const int64_t count = shape[0] * std::ssize(rows);
  const int64_t result_length = std::ssize(columns) * shape[3];
  const double work = 4.0 * (length + result_length);
  ParallelFor(
      count, GrainFor(work), ThreadsFor(call, work * count),
      [&](int64_t begin, int64_t end, int /*thread*/) {
        std::vector<float> line;
        for (int64_t i = begin; i < end; ++i) {
          const auto [image, row] = std::div(i, std::ssize(rows));
          line.assign(length + kGroup, 0);
          for (const Tap& tap : rows[row]) {
            const float* from = images.data<float>() + (image * shape[1] + tap.source) * length;
            WithWidestVectors([from, length, to = line.data(), weight = tap.weight] {
              for (int64_t j = 0; j < length; ++j) to[j] += weight * from[j];
            });
          }
          ResampleLine(line.data(), columns, shape[3], result.data<float>() + i * result_length);
        }
      });
}

void RequireImages(absl::string_view name, DimSpan shape) {
  ops::RequireRank(name, shape, 4, 4);
  Require(std::min({shape[1], shape[2], shape[3]}) > 0 && std::max(shape[1], shape[2]) < INT32_MAX,
          name, " has shape ", shape, "; expected a height and a width of 1 to ", INT32_MAX - 1,
          ", and some channels");
}

void ScaleAndTranslate(HostCall& call) {
  const DimSpan from = call.inputs[0]->type.shape;
  RequireImages("images", from);
  const HostTensor size = Input(call, 1);
  ops::RequireShape("size", size.type.shape, {2});
  const Dims to = {from[0], size.At<int64_t>(0), size.At<int64_t>(1), from[3]};
  RequireImages("the result", to);
  const HostTensor result = Allocate(DType::kF32, to);
  call.Return(result);
  if (from[0] == 0) return;
  const Tensor images = Unwrap(call.Apply("Cast", {call.inputs[0]}, {{"DstT", DType::kF32}}));
  Resample(call, Unwrap(images.Evaluate()), TapsOf(call, 0, from[1], to[1]),
           TapsOf(call, 1, from[2], to[2]), result);
}

void ScaleAndTranslateGrad(HostCall& call) {
  const HostTensor grads = Input(call, 0);
  const DimSpan from = call.inputs[1]->type.shape;
  const DimSpan to = grads.type.shape;
  RequireImages("grads", to);
  RequireImages("original_image", from);
  ops::RequireShape("grads", to, {from[0], to[1], to[2], from[3]});
  const HostTensor result = Allocate(DType::kF32, from);
  call.Return(result);
  if (to[0] == 0) return;
  Resample(call, grads, Transposed(TapsOf(call, 0, from[1], to[1]), from[1]),
           Transposed(TapsOf(call, 1, from[2], to[2]), from[2]), result);
}

void Gradient(BackwardCall& call) {
  const GradientOps op(call);
  const Signature forward = Unwrap(BindCall({call.op, call.attrs, call.inputs}));
  const Ref<Handle>& images = call.inputs[0];
  if (!IsFloat(images->dtype())) return;
  const Ref<Handle> gradient =
      op("ScaleAndTranslateGrad",
         {call.output_gradients[0], op.Cast(images, DType::kF32), call.inputs[2], call.inputs[3]},
         {{"kernel_type", forward.attr<std::string>("kernel_type")},
          {"antialias", forward.attr<bool>("antialias")}});
  call.input_gradients[0] = op.Cast(gradient, images->dtype());
}

}  // namespace

void DefineScaleAndTranslateOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes, absl::string_view first,
                          absl::string_view second) {
    return registry.Define(name)
        .Type("T", dtypes)
        .Attr("kernel_type", std::string("lanczos3"))
        .Attr("antialias", true)
        .Input(first)
        .Input(second)
        .Input("scale: f32 [2]")
        .Input("translation: f32 [2]");
  };
  define("ScaleAndTranslate", kRealTypes - DType::kU32 - DType::kU64,
         "images: T [batch, ?, ?, channels]", "size: i32 [2]")
      .Output("resized_images: f32 [batch, size[0], size[1], channels]")
      .HostGradient(CheckedGradient(Gradient))
      .RunOnHost(Checked(ScaleAndTranslate));
  define("ScaleAndTranslateGrad", {DType::kF32}, "grads: T [batch, ?, ?, channels]",
         "original_image: T [batch, height, width, channels]")
      .Output("output: T [batch, height, width, channels]")
      .NoGradient()
      .RunOnHost(Checked(ScaleAndTranslateGrad));
}

}  // namespace keen
