// An op's definition matched against the attributes and input dtypes of one call.
#ifndef KEEN_LIB_OPS_SIGNATURE_H_
#define KEEN_LIB_OPS_SIGNATURE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "lib/ops/op_def.h"

namespace keen {

// The most inputs or outputs that one call may have.
inline constexpr int kMaxArgumentCount = 1 << 16;

struct Signature {
  // `T` is the alternative of AttrValue that the attribute's kind implies.
  template <typename T>
  const T& attr(absl::string_view name) const {
    return std::get<T>(attrs[op->FindAttr(name)]);
  }

  const OpDef* op = nullptr;
  AttrValues attrs;  // all set, and each of its kind
  // The flat position of each input argument's first tensor, and then the number of tensors.
  std::vector<int> input_starts;
  std::vector<int> constant_inputs;  // flat positions, increasing
  std::vector<DType> output_dtypes;  // flat
};

// Fills in defaults and checks everything but shapes and values. As in libtensorflow, NOT_FOUND is
// for an allowed dtype that the op does not compute, and for a missing attribute that an argument
// depends on, unless the one that picks the kernel is missing. Other faults are INVALID_ARGUMENT.
// Messages start with the op's name.
absl::StatusOr<Signature> Bind(const OpDef& op, const AttrValues& attrs,
                               absl::Span<const DType> input_dtypes);

// How many tensors `argument` of `op` stands for, given the attributes set so far.
absl::StatusOr<int> ArgumentLength(const OpDef& op, const ArgDef& argument,
                                   const AttrValues& attrs);

}  // namespace keen

#endif  // KEEN_LIB_OPS_SIGNATURE_H_
