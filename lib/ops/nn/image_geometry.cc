#include "lib/ops/nn/image_geometry.h"

#include <algorithm>

#include "lib/ir/verifier.h"

namespace keen::ops {
namespace {

// Taps may lie so far apart that only one of them ever meets the image. This moves the others
// closer, though still outside, so that the padding does not grow with the dilation.
void NarrowDilation(WindowAxis& axis) {
  if (axis.count == 0 || axis.input == 0 || axis.taps == 1) return;
  const int64_t last_start = (axis.count - 1) * axis.stride;
  if (axis.dilation - 1 - axis.input <= last_start) return;
  // The last tap of the first window that is not beyond the image.
  const int64_t tap = std::min((axis.before + axis.input - 1) / axis.dilation, axis.taps - 1);
  const int64_t position = std::max(tap * axis.dilation - axis.before, -last_start - 1);
  axis.dilation = last_start + axis.input + 1;
  axis.before = tap * axis.dilation - position;
}

bool IsChannelsFirst(const std::string& format) {
  return format.starts_with("NC") || format == "CHANNELS_FIRST";
}

}  // namespace

ImageLayout::ImageLayout(const Signature& signature, int rank)
    : signature_(signature),
      rank_(rank),
      is_channels_first_(Has("data_format") &&
                         IsChannelsFirst(signature.attr<std::string>("data_format"))) {}

Dims ImageLayout::ChannelsLast() const {
  Dims order = Sequence(rank_ + 2);
  if (is_channels_first_) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Dims ImageLayout::ImageShape(absl::string_view name, DimSpan shape) const {
  RequireRank(name, shape, rank_ + 2, rank_ + 2);
  RequireOk(WithContext(name, CheckShape(shape)));
  return Permute(shape, ChannelsLast());
}

Value ImageGeometry::Image(int argument) const {
  ImageShape(op_.input_name(argument), op_.input(argument).shape());
  return WithChannelsLast(op_.input(argument));
}

Value ImageGeometry::WithChannelsLast(Value image) const {
  return Transpose(image, ChannelsLast());
}

Value ImageGeometry::InOpFormat(Value image) const {
  Dims order = Sequence(image.rank());
  if (channel_axis() == 1) std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return Transpose(image, order);
}

Dims ImageLayout::Spatial(absl::string_view name, DimSpan values) const {
  Require(values.size() == rank_ + 2 && std::ranges::min(values) >= 1, name, " is ", values,
          "; expected ", rank_ + 2, " positive numbers");
  const Dims ordered = Permute(values, ChannelsLast());
  if (ordered.front() != 1 || ordered.back() != 1) {
    Fail(absl::StatusCode::kUnimplemented, name, " is ", values,
         "; expected 1 for the batch and the channels");
  }
  return {ordered.begin() + 1, ordered.end() - 1};
}

Dims ImageLayout::SpatialAttr(absl::string_view name) const {
  if (!Has(name)) return Dims(rank_, 1);
  const AttrValue& preset = signature_.op->attrs[signature_.op->FindAttr(name)].default_value;
  const auto& values = signature_.attr<Dims>(name);
  return values.empty() && ListLength(preset) == 0 ? Dims(rank_, 1) : Spatial(name, values);
}

Dims ImageLayout::ExplicitPadding() const {
  const auto& padding = signature_.attr<std::string>("padding");
  Dims amounts = Has("explicit_paddings") ? signature_.attr<Dims>("explicit_paddings") : Dims();
  const size_t count = 2 * (rank_ + size_t{2});
  const size_t expected = padding == "EXPLICIT" ? count : 0;
  Require(amounts.size() == expected, "explicit_paddings is ", amounts, "; expected ", expected,
          " numbers for padding ", padding);
  amounts.resize(count, 0);
  const int64_t channels = channel_axis();
  Require(std::ranges::min(amounts) >= 0 && amounts[0] == 0 && amounts[1] == 0 &&
              amounts[2 * channels] == 0 && amounts[2 * channels + 1] == 0,
          "explicit_paddings is ", amounts,
          "; expected none negative, and 0 for the batch and the channels");
  return amounts;
}

void ImageLayout::Place(WindowAxis& axis, int index, DimSpan padding) const {
  if (signature_.attr<std::string>("padding") == "SAME") {
    axis.count = CeilDiv(axis.input, axis.stride);
    const int64_t reach = AddSizes((axis.count - 1) * axis.stride, axis.span());
    axis.before = std::max<int64_t>(reach - axis.input, 0) / 2;
    return;
  }
  const int64_t position = ChannelsLast()[1 + index];
  axis.before = padding[2 * position];
  const int64_t padded = AddSizes(AddSizes(axis.input, axis.before), padding[2 * position + 1]);
  // As in TensorFlow, a window that is too large by less than two strides gives no output.
  axis.count = AddSizes(padded - axis.span(), axis.stride) / axis.stride;
  Require(axis.count >= 0, "a window that spans ", axis.span(), " does not fit in ", padded,
          " along spatial axis ", index);
}

WindowAxes ImageLayout::Axes(DimSpan image, DimSpan taps, DimSpan strides,
                             DimSpan dilations) const {
  const Dims padding = ExplicitPadding();
  WindowAxes axes;
  for (int i = 0; i < rank_; ++i) {
    WindowAxis axis{
        .input = image[1 + i], .taps = taps[i], .stride = strides[i], .dilation = dilations[i]};
    Require(axis.taps > 0, "the window is ", taps, "; expected no size of 0");
    Place(axis, i, padding);
    NarrowDilation(axis);
    axes.push_back(axis);
  }
  return axes;
}

PartialShape ImageLayout::Windowed(const PartialShape& image, DimSpan taps, DimSpan strides,
                                   DimSpan dilations, Size channels) const {
  const Dims padding = ExplicitPadding();
  const bool is_same = signature_.attr<std::string>("padding") == "SAME";
  PartialShape shape = Unwrap(Merge(image, OfRank(rank_ + 2)));
  for (int i = 0; i < rank_; ++i) {
    int64_t& size = shape.sizes[ChannelsLast()[1 + i]];
    WindowAxis axis{.input = size,
                    .taps = is_same ? 1 : taps[i],
                    .stride = strides[i],
                    .dilation = dilations[i]};
    size = -1;
    if (axis.input < 0 || axis.taps <= 0) continue;
    Place(axis, i, padding);
    size = axis.count;
  }
  return WithSize(shape, channel_axis(), channels);
}

Dims WindowedShape(int64_t batch, const WindowAxes& axes, int64_t channels) {
  return Join({{batch}, Each(axes, &WindowAxis::count), {channels}});
}

OpDefBuilder& WithPadding(OpDefBuilder& definition, std::initializer_list<const char*> lists,
                          bool allows_explicit) {
  for (const char* name : lists) definition.Attr({.name = name, .is_list = true});
  AttrDef padding{
      .name = "padding", .kind = AttrKind::kString, .allowed_strings = {"SAME", "VALID"}};
  if (!allows_explicit) return definition.Attr(padding);
  padding.allowed_strings.emplace_back("EXPLICIT");
  return definition.Attr(padding).Attr("explicit_paddings", Dims());
}

OpDefBuilder& WithDataFormat(OpDefBuilder& definition, int rank) {
  return rank == 2 ? definition.Choice("data_format", {"NHWC", "NCHW"})
                   : definition.Choice("data_format", {"NDHWC", "NCDHW"});
}

}  // namespace keen::ops
