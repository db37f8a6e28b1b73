#ifndef KEEN_LIB_OPS_IMAGE_RESIZE_H_
#define KEEN_LIB_OPS_IMAGE_RESIZE_H_

#include "lib/ops/op_context.h"

namespace keen::ops {

// Input 0, at the size that the constant input 1 gives.
Value ResizedBilinearly(OpContext& op, bool aligns_corners);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_IMAGE_RESIZE_H_
