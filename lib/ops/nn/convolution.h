// A convolution and its two transposes, on images with their channels last.
#ifndef KEEN_LIB_OPS_NN_CONVOLUTION_H_
#define KEEN_LIB_OPS_NN_CONVOLUTION_H_

#include "lib/ops/builder/windows.h"

namespace keen::ops {

// The filter is [taps..., inputs, groups * outputs], where `inputs` and `outputs` count the
// channels of one group. All three are matmuls of a view of patches, unless each group has
// one input: then there is nothing to pack, and they are sums along the channels. So is the forward
// pass of many thin groups.
struct Convolution {
  Value Forward(Value image, Value filter) const;
  Value InputGradient(Value filter, Value gradient) const;
  Value FilterGradient(Value image, Value gradient) const;

  WindowAxes axes;
  int64_t batch;
  int64_t groups;
  int64_t inputs;
  int64_t outputs;
};

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_NN_CONVOLUTION_H_
