// Shape inference for an eager op, and the lists that it takes and gives.
#include <algorithm>

#include "lib/c_api/attr_arguments.h"
#include "lib/c_api/graph/objects.h"
#include "lib/catalog/builtin_ops.h"
#include "lib/graph/inference.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace keen;
using namespace keen::c_api;

namespace {

using OwnedList = std::unique_ptr<TF_ShapeAndTypeList, decltype(&TF_DeleteShapeAndTypeList)>;

// Null if there is none.
TF_ShapeAndType* ItemAt(TF_ShapeAndTypeList* list, int index) {
  const bool exists =
      list != nullptr && list->items != nullptr && index >= 0 && index < list->num_items;
  return exists ? list->items + index : nullptr;
}

absl::StatusOr<PartialShape> ShapeOf(const TF_ShapeAndType& item) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, ReadShape(item.dims, item.num_dims));
  for (int64_t& size : shape.sizes) size = std::max<int64_t>(size, -1);
  return shape;
}

void SetShape(TF_ShapeAndType& item, const PartialShape& shape) {
  auto* dims = shape.sizes.empty() ? nullptr : new int64_t[shape.sizes.size()];
  std::ranges::copy(shape.sizes, dims);
  delete[] std::exchange(item.dims, dims);
  item.num_dims = shape.has_rank ? static_cast<int>(shape.sizes.size()) : -1;
}

template <typename WithShape>
OwnedList NewList(const std::vector<WithShape>& values) {
  OwnedList list(TF_NewShapeAndTypeList(static_cast<int>(values.size())),
                 TF_DeleteShapeAndTypeList);
  if (list == nullptr) throw std::bad_alloc();
  for (size_t i = 0; i < values.size(); ++i) SetShape(list->items[i], values[i].shape);
  return list;
}

absl::Status ReadContents(TF_ShapeAndTypeList* list, ValueInfo& input) {
  for (int i = 0; const TF_ShapeAndType* item = ItemAt(list, i); ++i) {
    KEEN_ASSIGN_OR_RETURN(PartialShape shape, ShapeOf(*item));
    input.contents.push_back({ToDType(item->dtype), std::move(shape)});
  }
  return absl::OkStatus();
}

OwnedList NewContentsList(const ValueInfo& output) {
  OwnedList list = NewList(output.contents);
  for (size_t i = 0; i < output.contents.size(); ++i) {
    std::memcpy(&list->items[i].dtype, &output.contents[i].dtype, sizeof(DType));
  }
  return list;
}

// Makes `input` the list of sizes that `item` stands for, if it could be that.
absl::Status ReadSizes(const TF_ShapeAndType& item, ValueInfo& input) {
  KEEN_ASSIGN_OR_RETURN(const PartialShape sizes, ShapeOf(item));
  const PartialShape vector{true, {std::ssize(sizes.sizes)}};
  if (sizes.sizes.empty() || input.value || !kIndexTypes.Contains(input.dtype) ||
      !Merge(input.shape, vector).ok()) {
    return absl::OkStatus();
  }
  input.shape = vector;
  KEEN_ASSIGN_OR_RETURN(input.value,
                        HostTensor::FromValues<int64_t>({input.dtype, vector.sizes}, sizes.sizes));
  if (std::ranges::count(sizes.sizes, -1) == 0) return absl::OkStatus();
  for (int64_t size : sizes.sizes) input.unknown_elements.push_back(size < 0);
  return absl::OkStatus();
}

// Shapes do not depend on dtypes, so a client need not give them: any that the op computes will do.
absl::StatusOr<graph::Binding> BindAnyDTypes(const OpDef& op, absl::Span<const ValueInfo> inputs,
                                             AttrMap& attrs) {
  std::vector<DType> dtypes;
  for (const ValueInfo& input : inputs) dtypes.push_back(input.dtype);
  KEEN_RETURN_IF_ERROR(graph::InferAttrs(op, dtypes, {}, attrs));
  KEEN_RETURN_IF_ERROR(graph::AddDefaults(op, attrs));
  for (const AttrDef& attr : op.attrs) {
    if (attr.kind != AttrKind::kType) continue;
    int any = 1;
    while (any < kDTypeCount && !(attr.allowed_dtypes - attr.lacking_dtypes).Contains(DType{any}))
      ++any;
    if (!attr.is_list && !attrs.contains(attr.name)) attrs[attr.name].set_type(any);
    if (attr.is_list && attrs.contains(attr.name)) {
      std::ranges::replace(*attrs[attr.name].mutable_list()->mutable_type(), 0, any);
    }
  }
  return graph::BindNode(op, attrs, dtypes);
}

}  // namespace

TF_ShapeAndTypeList* TF_NewShapeAndTypeList(int num_items) {
  return Guard<TF_ShapeAndTypeList*>(
      nullptr, nullptr, [&]() -> absl::StatusOr<TF_ShapeAndTypeList*> {
        if (num_items < 0 || num_items > kMaxArgumentCount) return InvalidArgument("a wild length");
        auto list = std::make_unique<TF_ShapeAndTypeList>(num_items, nullptr);
        if (num_items != 0) list->items = new TF_ShapeAndType[num_items]();
        return list.release();
      });
}

void TF_DeleteShapeAndTypeList(TF_ShapeAndTypeList* list) {
  if (list == nullptr) return;
  for (int i = 0; const TF_ShapeAndType* item = ItemAt(list, i); ++i) delete[] item->dims;
  delete[] list->items;
  delete list;
}

void TF_DeleteShapeAndTypeListArray(TF_ShapeAndTypeList** lists, int num_lists) {
  for (int i = 0; lists != nullptr && i < num_lists; ++i) TF_DeleteShapeAndTypeList(lists[i]);
  delete[] lists;
}

void TF_ShapeAndTypeListSetShape(TF_ShapeAndTypeList* list, int index, const int64_t* dims,
                                 int num_dims) {
  Guard(nullptr, [&]() -> absl::Status {
    TF_ShapeAndType* item = ItemAt(list, index);
    KEEN_REQUIRE_NON_NULL(item);
    SetShape(*item, ReadShape(dims, num_dims).value_or(PartialShape{}));
    return absl::OkStatus();
  });
}

void TF_ShapeAndTypeListSetUnknownShape(TF_ShapeAndTypeList* list, int index) {
  TF_ShapeAndTypeListSetShape(list, index, nullptr, -1);
}

void TF_ShapeAndTypeListSetDtype(TF_ShapeAndTypeList* list, int index, TF_DataType dtype) {
  if (TF_ShapeAndType* item = ItemAt(list, index)) std::memcpy(&item->dtype, &dtype, sizeof dtype);
}

void TFE_InferShapes(TFE_Op* op, TF_ShapeAndTypeList* input_shapes, TF_Tensor** input_tensors,
                     TF_ShapeAndTypeList* input_tensors_as_shapes,
                     TF_ShapeAndTypeList** input_resource_shapes_and_types,
                     TF_ShapeAndTypeList** output_shapes,
                     TF_ShapeAndTypeList*** output_resource_shapes_and_types, TF_Status* status) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(op);
    KEEN_REQUIRE_NON_NULL(input_shapes);
    KEEN_REQUIRE_NON_NULL(output_shapes);
    std::vector<ValueInfo> inputs;
    for (int i = 0; const TF_ShapeAndType* item = ItemAt(input_shapes, i); ++i) {
      ValueInfo& input = inputs.emplace_back(ValueInfo{ToDType(item->dtype)});
      KEEN_ASSIGN_OR_RETURN(input.shape, ShapeOf(*item));
      if (input_tensors != nullptr && input_tensors[i] != nullptr) {
        input = ValueInfo::Of(input_tensors[i]->value);
      }
      if (input_resource_shapes_and_types == nullptr) continue;
      KEEN_RETURN_IF_ERROR(ReadContents(input_resource_shapes_and_types[i], input));
    }

    const OpDef& def = Unwrap(op)->op();
    KEEN_ASSIGN_OR_RETURN(AttrMap attrs, ToProto(def, Unwrap(op)->attrs()));
    KEEN_ASSIGN_OR_RETURN(graph::Binding binding, BindAnyDTypes(def, inputs, attrs));
    binding.is_builtin = BuiltinOps().Find(def.name) == &def;
    for (int i = 0; i < inputs.size(); ++i) {
      inputs[i].dtype = binding.input_dtypes[i];
      if (const TF_ShapeAndType* sizes = ItemAt(input_tensors_as_shapes, i)) {
        KEEN_RETURN_IF_ERROR(ReadSizes(*sizes, inputs[i]));
      }
    }
    KEEN_ASSIGN_OR_RETURN(const auto outputs, InferOutputs(binding, attrs, std::move(inputs)));

    OwnedList shapes = NewList(outputs);
    if (output_resource_shapes_and_types != nullptr) {
      std::vector<OwnedList> lists;
      lists.reserve(outputs.size());
      for (const ValueInfo& output : outputs) lists.push_back(NewContentsList(output));
      auto* next = *output_resource_shapes_and_types = new TF_ShapeAndTypeList*[lists.size()];
      for (OwnedList& list : lists) *next++ = list.release();
    }
    *output_shapes = shapes.release();
    return absl::OkStatus();
  });
}
