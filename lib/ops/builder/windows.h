// Sliding windows over images [batch, spatial..., channels], of any number of spatial axes.
// Convolution and pooling are a matmul or a reduction of this view, which is never stored.
#ifndef KEEN_LIB_OPS_BUILDER_WINDOWS_H_
#define KEEN_LIB_OPS_BUILDER_WINDOWS_H_

#include <vector>

#include "lib/ops/builder/builder.h"

namespace keen::ops {

// Along one spatial axis, tap k of window o is at `o * stride + k * dilation - before`.
struct WindowAxis {
  // From the first tap to the last.
  int64_t span() const;

  int64_t input = 0;  // the image's size
  int64_t count = 0;  // of windows
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;  // may be negative
};

using WindowAxes = std::vector<WindowAxis>;

// One member of each axis.
Dims Each(const WindowAxes& axes, int64_t WindowAxis::* member);

// [batch, windows..., taps..., channels]. Taps outside the image are `fill`.
Value Windows(Value image, const WindowAxes& axes, double fill = 0);

// The transpose of that: each pixel is the sum of the taps that lie on it.
Value OverlapAdd(Value windows, const WindowAxes& axes);

// The axes of the taps in a result of Windows.
Dims TapAxes(const WindowAxes& axes);

// [batch, windows..., channels], with axes of size 1 where Windows has taps.
Value ForEachTap(Value per_window);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_WINDOWS_H_
