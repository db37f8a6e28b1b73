// A node's attributes and input dtypes, matched against its op.
#ifndef KEEN_LIB_GRAPH_BINDING_H_
#define KEEN_LIB_GRAPH_BINDING_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/ops/signature.h"

namespace keen::graph {

struct Binding {
  Signature signature;
  std::vector<DType> input_dtypes;
  // False if the op has no expansion or lacks a dtype, or if an attribute is a placeholder or a
  // tensor. The signature then has stand-ins for those attributes.
  bool can_expand = false;
  bool has_placeholders = false;
  bool is_builtin = true;  // not a function, whose name says nothing of its outputs
};

// Sets the attributes that `attrs` lacks and that the inputs imply. `argument_lengths` says how
// many inputs each argument takes. If it is empty, the attributes must give all lengths but one.
// An input's dtype may be invalid, for unknown.
absl::Status InferAttrs(const OpDef& op, absl::Span<const DType> input_dtypes,
                        absl::Span<const int> argument_lengths, AttrMap& attrs);

absl::Status AddDefaults(const OpDef& op, AttrMap& attrs);

// Unlike Bind, accepts what only a run must refuse: placeholders, and dtypes without a kernel. An
// unknown input dtype becomes the one expected. Every fault is INVALID_ARGUMENT.
absl::StatusOr<Binding> BindNode(const OpDef& op, const AttrMap& attrs,
                                 absl::Span<const DType> input_dtypes);

// How many tensors `argument` stands for; nothing if `attrs` does not say.
std::optional<int> LengthOf(const OpDef& op, const ArgDef& argument, const AttrMap& attrs);

}  // namespace keen::graph

#endif  // KEEN_LIB_GRAPH_BINDING_H_
