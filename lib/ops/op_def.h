// Everything about one TensorFlow op: its signature, and how it runs.
#ifndef KEEN_LIB_OPS_OP_DEF_H_
#define KEEN_LIB_OPS_OP_DEF_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "lib/ops/attr_value.h"

namespace keen {

class GradientContext;  // what a gradient rule sees: lib/ops/gradient_context.h
class OpContext;        // what an expansion sees: lib/ops/op_context.h
class ShapeContext;     // what a shape rule sees: lib/ops/shapes/shape_context.h
// What the other kinds of function see. The runtime defines them.
class BackwardCall;
class CompositeCall;
class HostCall;

inline constexpr int kNoAttr = -1;

// An input or output. Attributes are named by their index in OpDef::attrs.
struct ArgDef {
  bool is_list() const { return count_attr != kNoAttr || type_list_attr != kNoAttr; }

  std::string name;
  DType dtype = DType::kInvalid;  // if fixed
  int type_attr = kNoAttr;
  int count_attr = kNoAttr;
  int type_list_attr = kNoAttr;
  // The expansion reads this input's values (axes, a shape), so they are part of the recipe.
  bool is_constant = false;
  std::string shape;  // a pattern (lib/ops/shapes/shape_pattern.h), or empty
};

struct AttrDef {
  std::string name;
  AttrKind kind = AttrKind::kInt;
  bool is_list = false;
  AttrValue default_value;  // unset if the attribute is required
  DTypeSet allowed_dtypes = DTypeSet::All();
  DTypeSet lacking_dtypes;                   // allowed, but with nothing to compute them
  std::vector<std::string> allowed_strings;  // empty: any
  std::optional<int64_t> minimum;            // of an int, or of a list's length
};

struct OpDef {
  int FindAttr(absl::string_view attr_name) const {
    for (size_t i = 0; i < attrs.size(); ++i) {
      if (attrs[i].name == attr_name) return static_cast<int>(i);
    }
    return kNoAttr;
  }

  std::string name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;
  bool is_stateful = false;
  // Running it a second time would change something, or give other values from the same state.
  bool has_effects = false;
  // It may take any time, or wait for another thread. An asynchronous executor queues it.
  bool may_block = false;

  // An op has exactly one of these. An expansion builds primitives, and depends on nothing but
  // attributes, operand types and constant inputs. A host function runs at every call, on
  // tensors. A composite function does too, on handles, by calling other ops.
  std::function<void(OpContext&)> expand;
  std::function<absl::Status(HostCall&)> host_function;
  std::function<absl::Status(CompositeCall&)> composite_function;

  // What is known of the outputs in a graph, beyond what the arguments' patterns say.
  std::function<void(ShapeContext&)> infer_shapes;

  // A gradient that is made of calls of other ops, as that of a host function has to be.
  std::function<absl::Status(BackwardCall&)> host_gradient;

  bool has_gradient = true;  // If not, no gradient passes through the op.
  // Without this, the expansion is differentiated.
  std::function<void(GradientContext&)> gradient;
};

}  // namespace keen

#endif  // KEEN_LIB_OPS_OP_DEF_H_
