// Running totals along an axis.
#ifndef KEEN_LIB_OPS_BUILDER_SCAN_H_
#define KEEN_LIB_OPS_BUILDER_SCAN_H_

#include "lib/ops/builder/builder.h"

namespace keen::ops {

struct ScanOrder {
  int64_t axis;               // may count from the end
  bool is_exclusive = false;  // each total leaves out its own element
  bool is_reverse = false;
};

Value CumulativeSum(Value x, ScanOrder order);
Value CumulativeProd(Value x, ScanOrder order);
// Of real floats.
Value CumulativeLogSumExp(Value x, ScanOrder order);

// For the derivative rules, whose arguments this has.
Value ScanGradient(const Primitive& scan, Values operands, Value result, Value gradient, int i);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_BUILDER_SCAN_H_
