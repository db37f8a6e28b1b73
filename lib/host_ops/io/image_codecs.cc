// Images to and from the bytes of their files.
#include <algorithm>

#include "lib/formats/codecs/image.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/string_call.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen::host_ops {
namespace {

using codecs::Format;

struct Decoding {
  std::optional<Format> own_format;  // none for DecodeImage
  DType dtype = DType::kU8;
  bool expands_animations = true;
  codecs::JpegDecoding jpeg;  // whose channels are those of every format
};

int IntAttr(const HostCall& call, absl::string_view name, int lowest, int highest) {
  const auto value = call.signature.attr<int64_t>(name);
  Require(value >= lowest && value <= highest, name, " is ", value, "; expected ", lowest, " to ",
          highest);
  return static_cast<int>(value);
}

int Channels(const HostCall& call) {
  const auto channels = call.signature.attr<int64_t>("channels");
  Require(channels >= 0 && channels <= 4 && channels != 2, "channels is ", channels,
          "; expected 0, 1, 3 or 4");
  return static_cast<int>(channels);
}

template <typename From, typename To>
HostTensor Scaled(const HostTensor& image, DType dtype, To factor) {
  const HostTensor result = Allocate(dtype, image.type.shape);
  std::transform(image.data<From>(), image.data<From>() + image.type.element_count(),
                 result.data<To>(), [factor](From x) { return static_cast<To>(x * factor); });
  return result;
}

// In TensorFlow only a PNG's white becomes 65535, and its floats are made from 16 bits.
HostTensor WithDType(HostTensor image, DType dtype, Format format) {
  const bool is_png = format == Format::kPng;
  if (image.type.dtype == DType::kU8 && (dtype == DType::kU16 || (is_png && IsFloat(dtype)))) {
    image = Scaled<uint8_t, uint16_t>(image, DType::kU16, is_png ? 257 : 256);
  }
  if (!IsFloat(dtype)) return image;
  return is_png ? Scaled<uint16_t>(image, dtype, 1.0F / 65535)
                : Scaled<uint8_t>(image, dtype, 1.0F / 255);
}

HostTensor DecodeAnimation(absl::string_view file, const Decoding& how) {
  const int channels = how.jpeg.channels;
  Require(channels == 0 || channels == 3, "channels is ", channels, "; expected 0 or 3 for a GIF");
  HostTensor frames = Unwrap(codecs::DecodeGif(file, !how.expands_animations));
  if (how.own_format.value_or(Format::kGif) == Format::kGif && how.expands_animations)
    return frames;
  Dims& shape = frames.type.shape;
  Require(shape[0] == 1, "the GIF has ", shape[0], " frames; DecodeGif or DecodeImage reads those");
  shape.erase(shape.begin());
  return frames;
}

HostTensor DecodeAs(Format format, absl::string_view file, const Decoding& how) {
  if (format == Format::kBmp) return Unwrap(codecs::DecodeBmp(file, how.jpeg.channels));
  if (format == Format::kGif) return DecodeAnimation(file, how);
  HostTensor image = Unwrap(format == Format::kJpeg ? codecs::DecodeJpeg(file, how.jpeg)
                                                    : codecs::DecodePng(file, how.jpeg.channels,
                                                                        how.dtype != DType::kU8));
  if (how.own_format == Format::kGif) image.type.shape.insert(image.type.shape.begin(), 1);
  return image;
}

// The decoders of GIF, JPEG and PNG read each other's files.
void Decode(HostCall& call, const Decoding& how) {
  const HostTensor contents = Input(call, 0, 0, 0);
  const absl::string_view file = StringAt(contents, 0);
  const std::optional<Format> format = codecs::DetectFormat(file);
  if (!format) {
    ops::Fail(absl::StatusCode::kInvalidArgument, "the ", file.size(),
              " bytes of contents are not a BMP, GIF, JPEG or PNG");
  }
  Require(!how.own_format || (how.own_format == Format::kBmp) == (format == Format::kBmp),
          "contents is a ", Name(*format), ", which DecodeImage reads");
  Require(!how.jpeg.crop || format == Format::kJpeg, "contents is a ", Name(*format),
          "; only a JPEG can be cropped as it is read");
  call.Return(WithDType(DecodeAs(*format, file, how), how.dtype, *format));
}

std::optional<codecs::Window> CropWindow(const HostCall& call) {
  if (call.inputs.size() == 1) return std::nullopt;
  const HostTensor window = Input(call, 1);
  ops::RequireShape("crop_window", window.type.shape, {4});
  const auto* sizes = window.data<int32_t>();
  return codecs::Window{sizes[0], sizes[1], sizes[2], sizes[3]};
}

void DecodeJpeg(HostCall& call) {
  const Signature& op = call.signature;
  const auto ratio = op.attr<int64_t>("ratio");
  Require(ratio == 1 || ratio == 2 || ratio == 4 || ratio == 8, "ratio is ", ratio,
          "; expected 1, 2, 4 or 8");
  const auto& dct = op.attr<std::string>("dct_method");
  Require(dct.empty() || dct == "INTEGER_FAST" || dct == "INTEGER_ACCURATE", "dct_method is \"",
          dct, "\"; expected INTEGER_FAST, INTEGER_ACCURATE or nothing");
  Decode(call, {.own_format = Format::kJpeg,
                .jpeg = {.channels = Channels(call),
                         .ratio = static_cast<int>(ratio),
                         .fancy_upscaling = op.attr<bool>("fancy_upscaling"),
                         .accurate_dct = dct == "INTEGER_ACCURATE",
                         .recover_truncated = op.attr<bool>("try_recover_truncated"),
                         .acceptable_fraction = op.attr<float>("acceptable_fraction"),
                         .crop = CropWindow(call)}});
}

void DecodeBmp(HostCall& call) {
  Decode(call, {.own_format = Format::kBmp, .jpeg = {.channels = Channels(call)}});
}

void DecodeGif(HostCall& call) {
  Decode(call, {.own_format = Format::kGif, .jpeg = {.channels = 3}});
}

void DecodePng(HostCall& call) {
  Decode(call, {.own_format = Format::kPng,
                .dtype = call.signature.output_dtypes[0],
                .jpeg = {.channels = Channels(call)}});
}

void DecodeImage(HostCall& call) {
  Decode(call, {.dtype = call.signature.output_dtypes[0],
                .expands_animations = call.signature.attr<bool>("expand_animations"),
                .jpeg = {.channels = Channels(call)}});
}

void ExtractJpegShape(HostCall& call) {
  const Dims shape = Unwrap(codecs::JpegShape(StringAt(Input(call, 0, 0, 0), 0)));
  call.Return(
      Unwrap(HostTensor::FromValues<int64_t>({call.signature.output_dtypes[0], {3}}, shape)));
}

void EncodeJpeg(HostCall& call) {
  const Signature& op = call.signature;
  const HostTensor image = Input(call, 0, 3, 3);
  const int64_t channels = image.type.shape[2];
  const auto& format = op.attr<std::string>("format");
  Require((channels == 1 && format != "rgb") || (channels == 3 && format != "grayscale"),
          "image has shape ", image.type.shape, " and format is \"", format,
          "\"; expected 1 channel for grayscale or 3 for rgb");
  const codecs::JpegEncoding options = {
      .quality = IntAttr(call, "quality", 0, 100),
      .progressive = op.attr<bool>("progressive"),
      .optimize_size = op.attr<bool>("optimize_size"),
      .chroma_downsampling = op.attr<bool>("chroma_downsampling"),
      .density_per_inch = op.attr<std::string>("density_unit") == "in",
      .x_density = IntAttr(call, "x_density", 0, UINT16_MAX),
      .y_density = IntAttr(call, "y_density", 0, UINT16_MAX),
      .xmp_metadata = op.attr<std::string>("xmp_metadata")};
  ReturnString(call,
               Unwrap(codecs::EncodeJpeg({image.data(), DType::kU8, image.type.shape}, options)));
}

void EncodeJpegVariableQuality(HostCall& call) {
  const HostTensor image = Input(call, 0, 3, 3);
  const int64_t quality = Unwrap(call.IntegerInput(1));
  Require(image.type.shape[2] == 1 || image.type.shape[2] == 3, "images has shape ",
          image.type.shape, "; expected 1 or 3 channels");
  Require(quality >= 0 && quality <= 100, "quality is ", quality, "; expected 0 to 100");
  ReturnString(call, Unwrap(codecs::EncodeJpeg({image.data(), DType::kU8, image.type.shape},
                                               {.quality = static_cast<int>(quality)})));
}

// Axes before the last three are a batch.
void EncodePng(HostCall& call) {
  const int compression = IntAttr(call, "compression", -1, 9);
  const HostTensor images = Input(call, 0, 3);
  const DimSpan shape = images.type.shape;
  Require(images.type.element_count() > 0 && shape.back() <= 4, "image has shape ", shape,
          "; expected some pixels, of 1 to 4 channels");
  const size_t size = ElementCount(shape.last(3)) * ByteWidth(images.type.dtype);
  ReturnStrings(call, shape.first(shape.size() - 3), [&](int64_t i) {
    return Unwrap(codecs::EncodePng({images.data() + i * size, images.type.dtype, shape.last(3)},
                                    compression));
  });
}

Size ChannelsOf(const ShapeContext& op) {
  const auto channels = op.attr<int64_t>("channels");
  return channels > 0 ? channels : Size();
}

void DecodedShape(ShapeContext& op) { op.Return(OfSizes({Size(), Size(), ChannelsOf(op)})); }

// An animation that is expanded has one more axis.
void AnyDecodedShape(ShapeContext& op) {
  if (!op.attr<bool>("expand_animations")) DecodedShape(op);
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineImageCodecOps(OpRegistry& registry) {
  using namespace host_ops;
  constexpr DTypeSet kPngTypes = {DType::kU8, DType::kU16};
  const auto reader = [&](absl::string_view name) {
    return registry.Define(name).Input("contents: string []").NoGradient();
  };
  const auto decoder = [&](absl::string_view name, void (*shape)(ShapeContext&) = DecodedShape) {
    return reader(name).Attr("channels", int64_t{0}).Shapes(shape);
  };
  const auto jpeg_decoder = [&](absl::string_view name) {
    return decoder(name)
        .Attr("ratio", int64_t{1})
        .Attr("fancy_upscaling", true)
        .Attr("try_recover_truncated", false)
        .Attr("acceptable_fraction", 1.0F)
        .Attr("dct_method", std::string());
  };
  decoder("DecodeBmp").Output("image: u8").RunOnHost(Checked(DecodeBmp));
  reader("DecodeGif").Output("image: u8 [?, ?, ?, 3]").RunOnHost(Checked(DecodeGif));
  jpeg_decoder("DecodeJpeg").Output("image: u8").RunOnHost(Checked(DecodeJpeg));
  jpeg_decoder("DecodeAndCropJpeg")
      .Input("crop_window: i32 [4]")
      .Output("image: u8 [crop_window[2], crop_window[3], ?]")
      .RunOnHost(Checked(DecodeJpeg));
  decoder("DecodePng")
      .Type("dtype", kPngTypes, DType::kU8)
      .Output("image: dtype")
      .RunOnHost(Checked(DecodePng));
  decoder("DecodeImage", AnyDecodedShape)
      .Type("dtype", kPngTypes | DType::kF32, DType::kU8)
      .Attr("expand_animations", true)
      .Output("image: dtype")
      .RunOnHost(Checked(DecodeImage));
  reader("ExtractJpegShape")
      .Type("output_type", kIndexTypes, DType::kI32)
      .Output("image_shape: output_type [3]")
      .RunOnHost(Checked(ExtractJpegShape));

  registry.Define("EncodeJpeg")
      .Choice("format", {"", "grayscale", "rgb"})
      .Attr("quality", int64_t{95})
      .Attr("progressive", false)
      .Attr("optimize_size", false)
      .Attr("chroma_downsampling", true)
      .Choice("density_unit", {"in", "cm"})
      .Attr("x_density", int64_t{300})
      .Attr("y_density", int64_t{300})
      .Attr("xmp_metadata", std::string())
      .Input("image: u8 [?, ?, ?]")
      .Output("contents: string []")
      .NoGradient()
      .RunOnHost(Checked(EncodeJpeg));
  registry.Define("EncodeJpegVariableQuality")
      .Input("images: u8 [?, ?, ?]")
      .Input("quality: i32 []")
      .Output("contents: string []")
      .NoGradient()
      .RunOnHost(Checked(EncodeJpegVariableQuality));
  registry.Define("EncodePng")
      .Attr("compression", int64_t{-1})
      .Type("T", kPngTypes, DType::kU8)
      .Input("image: T [...batch, ?, ?, ?]")
      .Output("contents: string [...batch]")
      .NoGradient()
      .RunOnHost(Checked(EncodePng));
}

}  // namespace keen
