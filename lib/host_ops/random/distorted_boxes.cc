// Random crops of an image that keep enough of one of its objects. The arithmetic is in f32 and
// rounds where TensorFlow's does, so that a seed gives the same crop.
#include <algorithm>
#include <cmath>
#include <optional>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/random/random_ops.h"
#include "lib/host_ops/random/streams.h"

namespace keen {
namespace {

using namespace host_ops;
using namespace random;

struct Rectangle {
  float Area() const { return static_cast<float>((bottom - top) * (right - left)); }
  float SharedArea(const Rectangle& other) const {
    const Rectangle shared = {std::max(top, other.top), std::max(left, other.left),
                              std::min(bottom, other.bottom), std::min(right, other.right)};
    return shared.top > shared.bottom || shared.left > shared.right ? 0 : shared.Area();
  }

  int64_t top;
  int64_t left;
  int64_t bottom;
  int64_t right;
};

// Saturates at a length that no image has.
int64_t Rounded(float length) { return std::lrint(std::fmin(length, 0x1p31F)); }

std::optional<Rectangle> TryCrop(const Rectangle& image, absl::Span<const float> areas,
                                 float aspect, Reader& reader) {
  if (image.Area() == 0 || areas[0] > areas[1] || !std::isnormal(aspect)) return std::nullopt;
  const float least_area = areas[0] * image.right * image.bottom;
  const float most_area = areas[1] * image.right * image.bottom;
  const auto width = [&](int64_t height) { return Rounded(height * aspect); };
  const auto area = [&](int64_t height) { return static_cast<float>(height * width(height)); };

  int64_t tallest = Rounded(std::sqrt(most_area / aspect));
  if (width(tallest) > image.right) {
    tallest = static_cast<int64_t>((image.right + 0.5 - 1e-7) / aspect);
    if (width(tallest) > image.right) --tallest;
  }
  tallest = std::min(tallest, image.bottom);
  int64_t height = std::min(Rounded(std::sqrt(least_area / aspect)), tallest);
  if (height < tallest) height += reader.Below<uint32_t>(tallest - height + 1);
  if (area(height) < least_area) ++height;
  if (area(height) > most_area) --height;
  if (area(height) < least_area || area(height) > most_area || height < 1 ||
      height > image.bottom || width(height) < 1 || width(height) > image.right) {
    return std::nullopt;
  }
  const auto offset = [&](int64_t room) { return room > 0 ? reader.Below<uint32_t>(room) : 0; };
  const int64_t top = offset(image.bottom - height);
  const int64_t left = offset(image.right - width(height));
  return Rectangle{top, left, top + height, left + width(height)};
}

Rectangle WholeImage(const HostCall& call) {
  const HostTensor size = Input(call, 0);
  ops::RequireShape("image_size", size.type.shape, {3});
  const Dims sides = {size.At<int64_t>(0), size.At<int64_t>(1)};
  Require(std::ranges::min(sides) >= 0 && std::ranges::max(sides) < INT32_MAX,
          "image_size starts with ", sides, "; expected sizes of 0 to ", INT32_MAX - 1);
  return {0, 0, sides[0], sides[1]};
}

std::vector<Rectangle> Objects(const HostCall& call, const Rectangle& image) {
  const HostTensor boxes = Input(call, 1, 3, 3);
  const DimSpan shape = boxes.type.shape;
  ops::RequireShape("bounding_boxes", shape, {shape[0], shape[1], 4});
  const auto pixel = [&](int64_t i) {
    const float edge = boxes.data<float>()[i];
    Require(edge >= 0 && edge <= 1, "bounding_boxes holds ", edge, "; expected it in [0, 1]");
    return static_cast<int64_t>(edge * (i % 2 == 0 ? image.bottom : image.right));
  };
  std::vector<Rectangle> objects;
  for (int64_t i = 0; i < boxes.type.element_count(); i += 4)
    objects.push_back({pixel(i), pixel(i + 1), pixel(i + 2), pixel(i + 3)});
  if (!objects.empty()) return objects;
  Require(call.signature.attr<bool>("use_image_if_no_bounding_boxes"),
          "bounding_boxes is empty, and use_image_if_no_bounding_boxes is not set");
  return {image};
}

absl::Span<const float> PositivePair(const Signature& op, absl::string_view name, float highest) {
  const bool is_pair = ListLength(op.attrs[op.op->FindAttr(name)]) == 2;
  Require(is_pair, name, " does not have two elements");
  const auto& pair = op.attr<std::vector<float>>(name);
  for (const float bound : pair)
    Require(bound > 0 && bound <= highest, name, " holds ", bound, "; expected it in (0, ", highest,
            "]");
  return pair;
}

// The whole image, if no attempt succeeds.
Rectangle ChooseCrop(const HostCall& call, const Rectangle& image, Reader reader) {
  const Signature& op = call.signature;
  const auto aspects = PositivePair(op, "aspect_ratio_range", HUGE_VALF);
  const auto areas = PositivePair(op, "area_range", 1);
  const auto attempts = op.attr<int64_t>("max_attempts");
  Require(attempts >= 1 && attempts <= INT32_MAX, "max_attempts is ", attempts, "; expected 1 to ",
          INT32_MAX);
  const float coverage = call.inputs.size() > 2 ? Input(call, 2, 0, 0).At<float>(0)
                                                : op.attr<float>("min_object_covered");
  Require(coverage >= 0, "min_object_covered is ", coverage, "; expected at least 0");
  const std::vector<Rectangle> objects = Objects(call, image);
  for (int64_t i = 0; i < attempts; ++i) {
    const float aspect = reader.Uniform<float>() * (aspects[1] - aspects[0]) + aspects[0];
    const std::optional<Rectangle> crop = TryCrop(image, areas, aspect, reader);
    if (crop && std::ranges::any_of(objects, [&](const Rectangle& object) {
          return object.Area() >= 1 && crop->SharedArea(object) / object.Area() >= coverage;
        })) {
      return *crop;
    }
  }
  return image;
}

absl::Status SampleCrop(HostCall& call, const HostStream& stream) {
  return Checked([&](HostCall& call) {
    const Rectangle image = WholeImage(call);
    const auto [top, left, bottom, right] = ChooseCrop(call, image, Reader(stream));
    const DType dtype = call.signature.output_dtypes[0];
    call.Return(IntegerVector(dtype, {top, left, 0}));
    call.Return(IntegerVector(dtype, {bottom - top, right - left, -1}));
    const auto height = static_cast<float>(image.bottom);
    const auto width = static_cast<float>(image.right);
    call.Return(Unwrap(HostTensor::FromValues<float>(
        {DType::kF32, {1, 1, 4}}, {top / height, left / width, bottom / height, right / width})));
  })(call);
}

uint64_t PerAttempt(const HostCall& call) { return call.signature.attr<int64_t>("max_attempts"); }

OpDefBuilder WithLimits(OpDefBuilder op) {
  return op.Attr("aspect_ratio_range", std::vector{0.75F, 1.33F})
      .Attr("area_range", std::vector{0.05F, 1.0F})
      .Attr("max_attempts", int64_t{100})
      .Attr("use_image_if_no_bounding_boxes", false);
}

}  // namespace

void DefineDistortedBoxOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kSignedTypes | DType::kU8)
        .Input("image_size: T [3]")
        .Input("bounding_boxes: f32 [?, ?, 4]")
        .Output("begin: T [3]")
        .Output("size: T [3]")
        .Output("bboxes: f32 [1, 1, 4]")
        .NoGradient();
  };
  constexpr absl::string_view kCoverage = "min_object_covered: f32 []";
  WithLimits(TakingSeedAttrs(define("SampleDistortedBoundingBox").Stateful())
                 .Attr("min_object_covered", 0.1F))
      .RunOnHost(HostOnlyFunction{WithGenerator(SampleCrop, PerAttempt)});
  WithLimits(TakingSeedAttrs(define("SampleDistortedBoundingBoxV2").Stateful().Input(kCoverage)))
      .RunOnHost(HostOnlyFunction{WithGenerator(SampleCrop, PerAttempt)});
  WithLimits(define("StatelessSampleDistortedBoundingBox")
                 .Input(kCoverage)
                 .Type("Tseed", kIndexTypes)
                 .Input("seed: Tseed [2]"))
      .RunOnHost(HostOnlyFunction{Seeded(SampleCrop)});
}

}  // namespace keen
