#ifndef KEEN_LIB_OPS_ARRAY_PAD_H_
#define KEEN_LIB_OPS_ARRAY_PAD_H_

#include "lib/ops/families.h"

namespace keen::ops {

OpDefBuilder& WithMirrorMode(OpDefBuilder& definition);
// `x`, padded by the amounts of a constant input, in the mode of `op`.
Value MirrorPadded(const OpContext& op, Value x, int paddings_argument);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_ARRAY_PAD_H_
