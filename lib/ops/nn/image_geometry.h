// The attributes that convolutions, pools and patch extractors share: layout, strides and padding.
#ifndef KEEN_LIB_OPS_NN_IMAGE_GEOMETRY_H_
#define KEEN_LIB_OPS_NN_IMAGE_GEOMETRY_H_

#include "lib/ops/builder/windows.h"
#include "lib/ops/families.h"

namespace keen::ops {

class ImageGeometry {
 public:
  // For an op on images with `rank` spatial axes. It has the attribute padding, and may have
  // data_format and explicit_paddings.
  ImageGeometry(const OpContext& op, int rank);

  // Between the op's data_format and channels last. The first two check the rank.
  Value Image(int argument) const;
  Dims ImageShape(absl::string_view name, DimSpan shape) const;
  Value InOpFormat(Value image) const;

  // The spatial entries of a list in the op's data_format, whose others must be 1.
  Dims Spatial(absl::string_view name, DimSpan values) const;
  // The same of an attribute. All ones if the op lacks it.
  Dims SpatialAttr(absl::string_view name) const;

  // `image` has its channels last.
  WindowAxes Axes(DimSpan image, DimSpan taps, DimSpan strides, DimSpan dilations) const;

 private:
  Dims ChannelsLast() const;

  const OpContext& op_;
  int rank_;
  bool is_channels_first_;
};

// The shape of what has one value for each window and channel.
Dims WindowedShape(int64_t batch, const WindowAxes& axes, int64_t channels);

// Adds required int lists, then padding, with explicit_paddings if `allows_explicit`.
OpDefBuilder& WithPadding(OpDefBuilder& definition, std::initializer_list<const char*> lists,
                          bool allows_explicit = false);
OpDefBuilder& WithDataFormat(OpDefBuilder& definition, int rank);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_NN_IMAGE_GEOMETRY_H_
