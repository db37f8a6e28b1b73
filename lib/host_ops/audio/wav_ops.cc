// Sound to and from the bytes of a WAV file.
#include <algorithm>

#include "lib/formats/codecs/wav.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"

namespace keen {
namespace {

using namespace host_ops;

constexpr int64_t kAsInFile = -1;

// Missing frames are silent, and missing channels repeat the last.
HostTensor Resized(const HostTensor& samples, DimSpan shape) {
  if (samples.type.shape == shape) return samples;
  const int64_t stored = samples.type.shape[1];
  HostTensor result = Zeros(DType::kF32, shape);
  for (int64_t frame = 0; frame < std::min(shape[0], samples.type.shape[0]); ++frame) {
    for (int64_t channel = 0; channel < shape[1]; ++channel) {
      result.data<float>()[frame * shape[1] + channel] =
          samples.data<float>()[frame * stored + std::min(channel, stored - 1)];
    }
  }
  return result;
}

void DecodeWav(HostCall& call) {
  const HostTensor contents = Input(call, 0, 0, 0);
  const codecs::Audio audio = Unwrap(codecs::DecodeWav(StringAt(contents, 0)));
  const auto desired = [&](absl::string_view name, int axis) {
    const auto size = call.signature.attr<int64_t>(name);
    Require(size >= kAsInFile && size <= INT32_MAX, name, " is ", size, "; expected -1 to ",
            INT32_MAX);
    return size == kAsInFile ? audio.samples.type.shape[axis] : size;
  };
  call.Return(
      Resized(audio.samples, {desired("desired_samples", 0), desired("desired_channels", 1)}));
  call.Return(Unwrap(HostTensor::FromValues<uint32_t>({DType::kI32, {}}, {audio.sample_rate})));
}

void EncodeWav(HostCall& call) {
  const HostTensor audio = Input(call, 0, 2, 2);
  const auto samples = absl::MakeSpan(audio.data<float>(), audio.type.element_count());
  ReturnString(
      call, Unwrap(codecs::EncodeWav(samples, audio.type.shape[1], Unwrap(call.IntegerInput(1)))));
}

}  // namespace

void DefineWavOps(OpRegistry& registry) {
  registry.Define("DecodeWav")
      .Attr("desired_channels", kAsInFile)
      .Attr("desired_samples", kAsInFile)
      .Input("contents: string []")
      .Output("audio: f32 [desired_samples, desired_channels]")
      .Output("sample_rate: i32 []")
      .NoGradient()
      .RunOnHost(Checked(DecodeWav));
  registry.Define("EncodeWav")
      .Input("audio: f32 [?, ?]")
      .Input("sample_rate: i32 []")
      .Output("contents: string []")
      .NoGradient()
      .RunOnHost(Checked(EncodeWav));
}

}  // namespace keen
