#include "lib/host_ops/lists/variant_array.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <typeinfo>

namespace keen {
namespace {

constexpr int64_t kMaxVariants = int64_t{1} << 24;

// What a tensor holds unless it has just one element, so that a reshape need not touch it.
struct Array : HostObject {
  explicit Array(Objects elements) : elements(std::move(elements)) {}

  Objects elements;
};

bool IsTensorOrNothing(const HostObject* object) {
  return object == nullptr || typeid(*object) == typeid(HeldTensor) ||
         typeid(*object) == typeid(HostObject);
}

// Runs the op on the variants' serial numbers.
absl::Status Move(const OpDef& op, CompositeCall& call) {
  Objects all(1);  // where the op writes zeros, a variant holds nothing
  Handles inputs(call.inputs.begin(), call.inputs.end());
  for (Ref<Handle>& input : inputs) {
    if (input->dtype() != DType::kVariant) continue;
    KEEN_ASSIGN_OR_RETURN(const HostTensor array, input->Evaluate());
    KEEN_ASSIGN_OR_RETURN(const Objects elements, ObjectsIn(array));
    KEEN_ASSIGN_OR_RETURN(HostTensor serials,
                          HostTensor::Allocate({DType::kI64, array.type.shape}));
    std::iota(serials.data<int64_t>(), serials.data<int64_t>() + elements.size(), std::ssize(all));
    all.insert(all.end(), elements.begin(), elements.end());
    input = HandleFromHost(std::move(serials));
  }
  AttrValues attrs = call.signature.attrs;
  attrs[op.outputs[0].type_attr] = DType::kI64;
  Handles moved;
  KEEN_RETURN_IF_ERROR(Call(call.site, {BuiltinRef(op), attrs, inputs}, moved));
  for (const Ref<Handle>& result : moved) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor serials, result->Evaluate());
    KEEN_RETURN_IF_ERROR(CheckVariantCount(serials.type.element_count()));
    Objects elements(serials.type.element_count());
    for (size_t i = 0; i < elements.size(); ++i) elements[i] = all[serials.data<int64_t>()[i]];
    call.outputs.push_back(HandleFromHost(ObjectArray(serials.type.shape, std::move(elements)),
                                          *call.site.outer_device));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Objects> ObjectsIn(const HostTensor& tensor, int64_t begin, int64_t end) {
  end = std::min(end, tensor.type.element_count());
  KEEN_RETURN_IF_ERROR(CheckVariantCount(end));
  const std::shared_ptr<HostObject>& object = tensor.buffer->object();
  if (const auto* array = dynamic_cast<const Array*>(object.get()))
    return Objects(array->elements.begin() + begin, array->elements.begin() + end);
  return Objects(end - begin, object);
}

HostTensor ObjectArray(Dims shape, Objects elements) {
  std::shared_ptr<HostObject> object;
  if (elements.size() != 1) {
    object = std::make_shared<Array>(std::move(elements));
  } else {
    object = elements[0] ? elements[0] : std::make_shared<HostObject>();
  }
  return {{DType::kVariant, std::move(shape)}, Buffer::Hold(std::move(object))};
}

bool IsVariantArray(const Handle& value) {
  const Tensor* tensor = value.direct();
  if (tensor == nullptr || value.dtype() != DType::kVariant) return false;
  const HostObject* object = tensor->cell->buffer->object().get();
  return IsTensorOrNothing(object) || typeid(*object) == typeid(Array);
}

absl::StatusOr<Variants> VariantsIn(const Tensor& tensor, int64_t begin, int64_t end) {
  KEEN_ASSIGN_OR_RETURN(const Objects objects,
                        ObjectsIn({tensor.type, tensor.cell->buffer}, begin, end));
  Variants variants;
  for (const std::shared_ptr<HostObject>& object : objects) {
    if (!IsTensorOrNothing(object.get())) {
      return Error(absl::StatusCode::kNotFound,
                   "a variant holds a list or another object; expected a sparse or ragged tensor");
    }
    variants.push_back(std::dynamic_pointer_cast<HeldTensor>(object));
  }
  return variants;
}

HostTensor VariantArray(Dims shape, Variants elements) {
  return ObjectArray(std::move(shape), {std::make_move_iterator(elements.begin()),
                                        std::make_move_iterator(elements.end())});
}

absl::Status CheckVariantCount(int64_t count) {
  if (count <= kMaxVariants) return absl::OkStatus();
  return Error(absl::StatusCode::kResourceExhausted, "a tensor of ", count,
               " variants is past the limit of ", kMaxVariants);
}

const OpDef* FindMovingForm(const OpDef& op) {
  static constexpr std::array<absl::string_view, 8> kNames = {
      "GatherV2",         "Pack", "Slice",     "StridedSlice",
      "StridedSliceGrad", "Tile", "Transpose", "Unpack"};
  const auto* const name = std::ranges::find(kNames, op.name);
  if (name == kNames.end() || !op.expand) return nullptr;
  static auto* const forms = new std::array<std::pair<std::once_flag, OpDef>, kNames.size()>;
  auto& [once, form] = (*forms)[name - kNames.begin()];
  std::call_once(once, [&] {
    form = {.name = op.name, .inputs = op.inputs, .outputs = op.outputs, .attrs = op.attrs};
    form.attrs[op.outputs[0].type_attr].lacking_dtypes = {};
    for (ArgDef& input : form.inputs) input.is_constant = false;
    form.composite_function = [&op](CompositeCall& call) { return Move(op, call); };
  });
  return &form;
}

}  // namespace keen
