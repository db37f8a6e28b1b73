// The tests of input values that ops share. A failure is INVALID_ARGUMENT unless a code is given,
// and names the first element at fault.
#ifndef KEEN_LIB_OPS_VALUE_CHECKS_H_
#define KEEN_LIB_OPS_VALUE_CHECKS_H_

#include <cstdint>
#include <string>

#include "lib/ops/op_context.h"

namespace keen::ops {

// Every integer of the input is in [0, limit).
void CheckIndices(OpContext& op, int argument, int64_t limit);
// The same for each of the lists of coordinates that the input holds, one after another.
void CheckCoordinates(OpContext& op, int argument, DimSpan limits);
// Each integer of [0, size) occurs once.
void CheckPermutation(OpContext& op, int argument);
// `problem` starts the message.
void CheckNonZero(OpContext& op, int argument, const std::string& problem,
                  absl::StatusCode code = absl::StatusCode::kInvalidArgument);
void CheckNonNegative(OpContext& op, int argument, const std::string& problem);
void CheckWithin(OpContext& op, int argument, const std::string& problem, double lowest,
                 double highest);
void CheckFinite(OpContext& op, int argument, const std::string& problem);

}  // namespace keen::ops

#endif  // KEEN_LIB_OPS_VALUE_CHECKS_H_
