#ifndef KEEN_LIB_OPS_NN_CONV_OPS_H_
#define KEEN_LIB_OPS_NN_CONV_OPS_H_

#include "lib/ops/op_context.h"

namespace keen::ops {

// By the attributes of `op`, whose data_format `images` and the result are in.
Value Convolve(const OpContext& op, int spatial_rank, Value images, Value filter);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_NN_CONV_OPS_H_
