#include "lib/host_ops/variables/reference_ops.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/eager/dispatch.h"

namespace keen {
namespace {

struct OnlyInSessions {
  absl::Status operator()(HostCall& /*call*/) const {
    return Error(absl::StatusCode::kUnimplemented, "runs only in a session's graph; use ",
                 resource_form->name);
  }

  const OpDef* resource_form;
};

// "ApplyAdam" from "ResourceApplyAdam": the variables are of the dtype T, and the first is passed
// on.
void Derive(OpRegistry& registry, const OpDef& form, absl::string_view name) {
  OpDefBuilder op = registry.Define(name);
  const bool locks_by_default = absl::EndsWith(name, "Update");
  for (AttrDef attr : form.attrs) {
    if (attr.name == "dtype") attr.name = "T";
    if (attr.name == "use_locking") attr.default_value = locks_by_default;
    op.Attr(std::move(attr));
  }
  if (form.FindAttr("use_locking") == kNoAttr && form.FindAttr("Index") == kNoAttr)
    op.Attr("use_locking", locks_by_default);
  for (const ArgDef& input : form.inputs) {
    const std::string type =
        input.type_attr != kNoAttr ? form.attrs[input.type_attr].name : Name(input.dtype);
    op.Input(absl::StrCat(input.name == "resource" ? "ref" : input.name, ": ",
                          type == "dtype" || type == "resource" ? "T" : type));
  }
  op.Output(absl::StrContains(name, "Apply") ? "out: T" : "output_ref: T")
      .Shapes(LikeFirstInput)
      .NoGradient()
      .RunOnHost(OnlyInSessions{&form});
}

void DefineTemporaries(OpRegistry& registry) {
  registry.Define("TemporaryVariable")
      .Attr({.name = "shape", .kind = AttrKind::kShape})
      .Type("dtype")
      .Attr("var_name", std::string())
      .Output("ref: dtype [...shape]")
      .Stateful()
      .NoGradient()
      .RunOnHost(OnlyInSessions{registry.Find("_TemporaryVariable")});
  // The variable goes with its last reference.
  registry.Define("DestroyTemporaryVariable")
      .Type("T")
      .Attr({.name = "var_name", .kind = AttrKind::kString})
      .Input("ref: T [...s]")
      .Output("value: T [...s]")
      .NoGradient()
      .RunOnHost(OnlyInSessions{registry.Find("ReadVariableOp")});
}

// The result has the value's shape, which need not be the one that the variable had.
void AssignShape(ShapeContext& op) {
  const PartialShape& value = op.shape(1);
  op.Return(op.attr<bool>("validate_shape") ? Merge(op.shape(0), value).value_or(value) : value);
}

// The older op writes a shape of unknown rank as a scalar's.
void VariableShape(ShapeContext& op) {
  const auto& shape = op.attr<PartialShape>("shape");
  if (!shape.sizes.empty() || op.signature().op->name != "Variable") op.Return(shape);
}

}  // namespace

void DefineReferenceOps(OpRegistry& registry) {
  for (size_t i = 0, count = registry.ops().size(); i < count; ++i) {
    const OpDef& form = registry.ops()[i];
    const bool has_twin =
        (form.name.starts_with("ResourceApply") || form.name.starts_with("ResourceScatter") ||
         form.name.starts_with("ResourceSparseApply") ||
         form.name == "ResourceStridedSliceAssign") &&
        !form.name.ends_with("KerasMomentum") && !form.name.ends_with("Amsgrad");
    if (has_twin) Derive(registry, form, absl::StripPrefix(form.name, "Resource"));
  }
  for (const std::string name : {"AssignAdd", "AssignSub"})
    Derive(registry, *registry.Find(name + "VariableOp"), name);
  DefineTemporaries(registry);
  registry.Define("CountUpTo")
      .Attr({.name = "limit"})
      .Type("T", kIndexTypes)
      .Input("ref: T []")
      .Output("output: T []")
      .NoGradient()
      .RunOnHost(OnlyInSessions{registry.Find("ResourceCountUpTo")});
  registry.Define("Assign")
      .Type("T")
      .Attr("validate_shape", true)
      .Attr("use_locking", true)
      .Input("ref: T")
      .Input("value: T")
      .Output("output_ref: T")
      .Shapes(AssignShape)
      .NoGradient()
      .RunOnHost(OnlyInSessions{registry.Find("AssignVariableOp")});
  registry.Define("IsVariableInitialized")
      .Type("dtype")
      .Input("ref: dtype")
      .Output("is_initialized: bool []")
      .NoGradient()
      .RunOnHost(OnlyInSessions{registry.Find("VarIsInitializedOp")});
  for (const char* name : {"Variable", "VariableV2"}) {
    registry.Define(name)
        .Attr({.name = "shape", .kind = AttrKind::kShape})
        .Type("dtype")
        .Attr("container", std::string())
        .Attr("shared_name", std::string())
        .Output("ref: dtype")
        .Shapes(VariableShape)
        .Stateful()
        .NoGradient()
        .RunOnHost(OnlyInSessions{registry.Find("VarHandleOp")});
  }
}

const OpDef* ResourceFormOf(const OpDef& op) {
  const auto* function = op.host_function.target<OnlyInSessions>();
  return function != nullptr ? function->resource_form : nullptr;
}

}  // namespace keen
