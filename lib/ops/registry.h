// Op definitions by name, and the notation they are written in.
#ifndef KEEN_LIB_OPS_REGISTRY_H_
#define KEEN_LIB_OPS_REGISTRY_H_

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "lib/ops/op_def.h"

namespace keen {

// Arguments are written "name: T", "name: i32", "name: N * T" or "name: Tlist", after the
// attributes that they mention. A pattern of their shape may follow (shapes/shape_pattern.h).
//
//   registry.Define("Sum").Type("T", kNumberTypes).Type("Tidx", kIndexTypes, DType::kI32)
//       .Attr("keep_dims", false).Input("input: T").ConstantInput("reduction_indices: Tidx")
//       .Output("output: T").Expand(...);
class OpDefBuilder {
 public:
  explicit OpDefBuilder(OpDef& op) : op_(op) {}

  OpDefBuilder& Type(absl::string_view name, DTypeSet allowed = DTypeSet::All(),
                     DType default_dtype = DType::kInvalid);
  // An attribute whose kind is that of its default.
  OpDefBuilder& Attr(absl::string_view name, AttrValue default_value);
  OpDefBuilder& Attr(AttrDef attr);
  // A required int that gives the length of a list argument.
  OpDefBuilder& Count(absl::string_view name, int64_t minimum);
  // A string from a fixed set, of which the first is the default.
  OpDefBuilder& Choice(absl::string_view name, std::vector<std::string> choices);
  // Dtypes that the signature allows for a type attribute, but that the op does not compute.
  OpDefBuilder& Lacks(absl::string_view type_attr, DTypeSet dtypes);

  OpDefBuilder& Input(absl::string_view spec);
  OpDefBuilder& ConstantInput(absl::string_view spec);
  OpDefBuilder& Output(absl::string_view spec);
  // A stateful op has effects, unless it then says otherwise.
  OpDefBuilder& Stateful();
  OpDefBuilder& WithoutEffects();
  OpDefBuilder& MayBlock();
  // See lib/ops/shapes/shape_context.h.
  OpDefBuilder& Shapes(std::function<void(ShapeContext&)> rule);
  OpDefBuilder& HostGradient(std::function<absl::Status(BackwardCall&)> gradient);
  // See lib/ops/gradient_context.h.
  OpDefBuilder& Gradient(std::function<void(GradientContext&)> rule);
  OpDefBuilder& NoGradient();

  void Expand(std::function<void(OpContext&)> expand);
  void RunOnHost(std::function<absl::Status(HostCall&)> function);
  void Compose(std::function<absl::Status(CompositeCall&)> function);

 private:
  OpDef& op_;
};

class OpRegistry {
 public:
  OpDefBuilder Define(absl::string_view name);

  // Null if there is no such op.
  const OpDef* Find(absl::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }
  const std::deque<OpDef>& ops() const { return ops_; }

 private:
  std::deque<OpDef> ops_;
  absl::flat_hash_map<absl::string_view, const OpDef*> by_name_;
};

// Defines every op that needs no runtime state.
void DefineTensorOps(OpRegistry& registry);

}  // namespace keen

#endif  // KEEN_LIB_OPS_REGISTRY_H_
