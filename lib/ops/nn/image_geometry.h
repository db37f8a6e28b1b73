// The attributes that convolutions, pools and patch extractors share: layout, strides and padding.
#ifndef KEEN_LIB_OPS_NN_IMAGE_GEOMETRY_H_
#define KEEN_LIB_OPS_NN_IMAGE_GEOMETRY_H_

#include "lib/ops/builder/windows.h"
#include "lib/ops/families.h"

namespace keen::ops {

class ImageLayout {
 public:
  // For an op on images with `rank` spatial axes. It has the attribute padding, and may have
  // data_format and explicit_paddings.
  ImageLayout(const Signature& signature, int rank);

  // From the op's data_format to channels last. It checks the rank.
  Dims ImageShape(absl::string_view name, DimSpan shape) const;

  // The spatial entries of a list in the op's data_format, whose others must be 1.
  Dims Spatial(absl::string_view name, DimSpan values) const;
  // The same of an attribute. All ones if the op lacks it, or leaves it at an empty default.
  Dims SpatialAttr(absl::string_view name) const;

  // `image` has its channels last.
  WindowAxes Axes(DimSpan image, DimSpan taps, DimSpan strides, DimSpan dilations) const;

  // For shape rules. These shapes are in the op's data_format, and taps of -1 are unknown.
  int channel_axis() const { return is_channels_first_ ? 1 : rank_ + 1; }
  PartialShape Windowed(const PartialShape& image, DimSpan taps, DimSpan strides, DimSpan dilations,
                        Size channels) const;

 protected:
  Dims ChannelsLast() const;

 private:
  bool Has(absl::string_view attr) const { return signature_.op->FindAttr(attr) != kNoAttr; }
  // What is added before and after each axis, in the op's data_format.
  Dims ExplicitPadding() const;
  // Sets the number of windows along spatial axis `index`, and the padding before them.
  void Place(WindowAxis& axis, int index, DimSpan padding) const;

  const Signature& signature_;
  int rank_;
  bool is_channels_first_;
};

class ImageGeometry : public ImageLayout {
 public:
  ImageGeometry(const OpContext& op, int rank) : ImageLayout(op.signature(), rank), op_(op) {}

  // Between the op's data_format and channels last. The first checks the rank.
  Value Image(int argument) const;
  Value WithChannelsLast(Value image) const;
  Value InOpFormat(Value image) const;

 private:
  const OpContext& op_;
};

// The shape of what has one value for each window and channel.
Dims WindowedShape(int64_t batch, const WindowAxes& axes, int64_t channels);

// Adds required int lists, then padding, with explicit_paddings if `allows_explicit`.
OpDefBuilder& WithPadding(OpDefBuilder& definition, std::initializer_list<const char*> lists,
                          bool allows_explicit = false);
OpDefBuilder& WithDataFormat(OpDefBuilder& definition, int rank);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_NN_IMAGE_GEOMETRY_H_
