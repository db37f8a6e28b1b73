// The greatest tap of each window, for max pooling and morphological dilation.
#ifndef KEEN_LIB_OPS_NN_WINDOW_MAXIMUM_H_
#define KEEN_LIB_OPS_NN_WINDOW_MAXIMUM_H_

#include <limits>

#include "lib/ops/builder/windows.h"

namespace keen::ops {

// A fill that never exceeds a tap. For integers it saturates to the least.
inline constexpr double kBelowAll = -std::numeric_limits<double>::infinity();

// As in TensorFlow, a NaN or -infinity counts as the least finite number, so a window ignores it.
// That is the least of `dtype`, from which `scores` may have been widened.
Value WithoutNans(Value scores, DType dtype);

// Which tap of each window is the greatest: of equals the first, and never one outside the image.
class Winners {
 public:
  // `scores` has the shape of Windows(image, axes), and no NaN.
  Winners(Value scores, const WindowAxes& axes);

  // For each window and channel, the winner's row-major position among the pixels.
  Value pixel() const { return pixel_; }
  // Has the shape of `scores`: each window's value at its winner, and zeros at its other taps.
  Value Route(Value per_window) const;
  // The other way: what `windows` has at each winner.
  Value Pick(Value windows) const;

 private:
  Value is_winner() const;

  Dims tap_axes_;
  Value pixels_;  // of each tap, or -1
  Value pixel_;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_NN_WINDOW_MAXIMUM_H_
