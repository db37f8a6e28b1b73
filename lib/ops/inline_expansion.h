// Writes an op's expansion into a program that stands alone, and so cannot take literals as
// arguments.
#ifndef KEEN_LIB_OPS_INLINE_EXPANSION_H_
#define KEEN_LIB_OPS_INLINE_EXPANSION_H_

#include <vector>

#include "absl/status/statusor.h"
#include "lib/ops/expansion.h"

namespace keen {

// A program's constants have one value each, so a tensor takes one for each run of equal elements.
inline constexpr int kMaxConstantRuns = 4096;

// `value` itself if it has `type`, and else a reshape of it.
ValueId Reshaped(ValueId value, const TensorType& type, Program& program);

// Complex tensors appear as real ones with a last axis of 2. A dtype that the dialect lacks is
// UNIMPLEMENTED, and too many runs are RESOURCE_EXHAUSTED. A failure may leave dead instructions.
absl::StatusOr<ValueId> AppendConstant(const HostTensor& tensor, Program& program);

// Returns a value of each result's type. `operands` has the call's flat operands, and the entries
// of those that the expansion does not read may be anything. Its value checks are dropped.
absl::StatusOr<std::vector<ValueId>> InlineExpansion(const Expansion& expansion,
                                                     absl::Span<const ValueId> operands,
                                                     Program& program);

}  // namespace keen

#endif  // KEEN_LIB_OPS_INLINE_EXPANSION_H_
