// What the gradients of If and While need when TensorFlow has put them in a graph: optional values,
// and zeros and sums of variants.
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/tensor_list.h"
#include "lib/host_ops/lists/variant_array.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen {
namespace {

absl::Status MakeOptional(CompositeCall& call) {
  TensorList components(DType::kInvalid, {});
  KEEN_RETURN_IF_ERROR(components.Resize(std::ssize(call.inputs)));
  for (int64_t i = 0; i < components.size(); ++i)
    KEEN_RETURN_IF_ERROR(components.Set(call.site, i, call.inputs[i]));
  return std::move(components).ReturnFrom(call);
}

absl::StatusOr<const TensorList*> OptionalOf(const CompositeCall& call) {
  const TensorList* components = TensorList::In(*call.inputs[0]);
  if (components != nullptr && components->is_optional()) return components;
  return InvalidArgument("input 0 is not an optional");
}

absl::Status HasValue(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList* components, OptionalOf(call));
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(),
                        IntTensor(DType::kBool, {}, {components->size() != 0 ? 1 : 0}));
  return absl::OkStatus();
}

absl::Status GetValue(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList* components, OptionalOf(call));
  if (components->size() == 0) return InvalidArgument("the optional has no value");
  for (int64_t i = 0; i < components->size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), components->Get(call.site, i));
  }
  if (DTypesOf(call.outputs) == call.signature.output_dtypes) return absl::OkStatus();
  return InvalidArgument("the optional's ", components->size(), " values are not of output_types");
}

// Stands for a value that only the other branch of an If computes.
absl::Status FakeParam(CompositeCall& call) {
  Dims sizes = call.signature.attr<PartialShape>("shape").sizes;
  for (int64_t& size : sizes) size = std::max<int64_t>(size, 0);
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(),
                        Zeros(call.site, call.signature.output_dtypes[0], {true, sizes}));
  return absl::OkStatus();
}

// Applies the op of the call's name to the inputs' elements. Unset ones, and variants that hold
// nothing, count as zeros.
absl::StatusOr<Ref<Handle>> ApplyToElements(const CompositeCall& call, HandleSpan elements) {
  const OpDef& op = *call.signature.op;
  if (elements[0]->dtype() != DType::kVariant) return Compute(call.site, op.name, elements);
  AttrValues attrs = call.signature.attrs;
  if (const int count = op.inputs[0].count_attr; count != kNoAttr)
    attrs[count] = std::ssize(elements);
  Handles results;
  KEEN_RETURN_IF_ERROR(Call(call.site, {BuiltinRef(op), attrs, elements}, results));
  return std::move(results[0]);
}

// The same for the values of the ragged tensors in arrays of variants.
absl::Status ApplyToArrays(CompositeCall& call) {
  const Dims& shape = call.inputs[0]->direct()->type.shape;
  std::vector<Variants> arrays;
  for (const Ref<Handle>& input : call.inputs) {
    if (input->direct()->type.shape != shape) {
      return InvalidArgument("the inputs have shapes ", ToString(shape), " and ",
                             ToString(input->direct()->type.shape), "; expected the same");
    }
    KEEN_ASSIGN_OR_RETURN(arrays.emplace_back(), VariantsIn(*input->direct()));
  }
  Variants results(arrays[0].size());
  for (size_t i = 0; i < results.size(); ++i) {
    Handles values;
    for (const Variants& array : arrays) {
      if (!array[i]) continue;
      values.push_back(HandleFromHost(array[i]->values));
      if (!results[i]) results[i] = std::make_shared<HeldTensor>(*array[i]);
    }
    if (values.empty()) continue;
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> value, ApplyToElements(call, values));
    KEEN_ASSIGN_OR_RETURN(results[i]->values, value->Evaluate());
  }
  call.outputs.push_back(
      HandleFromHost(VariantArray(shape, std::move(results)), *call.site.outer_device));
  return absl::OkStatus();
}

absl::Status Elementwise(CompositeCall& call) {
  if (std::ranges::all_of(call.inputs, [](const auto& input) { return IsVariantArray(*input); }))
    return ApplyToArrays(call);
  std::vector<const TensorList*> lists;
  for (const Ref<Handle>& input : call.inputs) {
    if (const TensorList* list = TensorList::In(*input)) lists.push_back(list);
  }
  if (lists.empty()) {
    call.outputs.push_back(call.inputs[0]);
    return absl::OkStatus();
  }
  TensorList result = *lists[0];
  for (const TensorList* list : lists) {
    if (list->dtype() == result.dtype() && list->size() == result.size()) continue;
    return InvalidArgument("the inputs hold ", result.size(), " of ", Name(result.dtype()), " and ",
                           list->size(), " of ", Name(list->dtype()), "; expected the same");
  }
  for (int64_t i = 0; i < result.size(); ++i) {
    Handles elements;
    for (const TensorList* list : lists) {
      KEEN_ASSIGN_OR_RETURN(Ref<Handle> element, list->Get(call.site, i));
      if (element) elements.push_back(std::move(element));
    }
    if (elements.empty()) continue;
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> value, ApplyToElements(call, elements));
    KEEN_RETURN_IF_ERROR(result.Set(call.site, i, value));
  }
  return std::move(result).ReturnFrom(call);
}

}  // namespace

const OpDef* FindVariantForm(const OpDef& op) {
  static const OpRegistry* const forms = [] {
    auto* registry = new OpRegistry;
    registry->Define("ZerosLike").Type("T").Input("x: T").Output("y: T").Compose(Elementwise);
    registry->Define("AddN")
        .Count("N", 1)
        .Type("T")
        .Input("inputs: N * T")
        .Output("sum: T")
        .Compose(Elementwise);
    return registry;
  }();
  const OpDef* form = forms->Find(op.name);
  return form != nullptr ? form : FindMovingForm(op);
}

void DefineVariantOps(OpRegistry& registry) {
  const auto list_of = [](AttrKind kind, const char* name) {
    return AttrDef{.name = name, .kind = kind, .is_list = true, .minimum = 1};
  };
  registry.Define("OptionalNone").Output("optional: variant []").Compose(MakeOptional);
  registry.Define("OptionalFromValue")
      .Attr(list_of(AttrKind::kType, "Toutput_types"))
      .Input("components: Toutput_types")
      .Output("optional: variant []")
      .Compose(MakeOptional);
  registry.Define("OptionalHasValue")
      .Input("optional: variant")
      .Output("has_value: bool []")
      .Compose(HasValue);
  registry.Define("OptionalGetValue")
      .Attr(list_of(AttrKind::kType, "output_types"))
      .Attr(list_of(AttrKind::kShape, "output_shapes"))
      .Input("optional: variant")
      .Output("components: output_types")
      .Shapes(DeclaredShapes)
      .Compose(GetValue);
  registry.Define("FakeParam")
      .Type("dtype")
      .Attr({.name = "shape", .kind = AttrKind::kShape})
      .Output("output: dtype [...shape]")
      .Compose(FakeParam);
}

}  // namespace keen
