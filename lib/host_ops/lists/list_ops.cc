// TensorList ops that make a list, or touch one element of it.
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/list_shapes.h"
#include "lib/host_ops/lists/tensor_list.h"

namespace keen {
namespace {

absl::StatusOr<TensorList> NewList(const CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, ReadShape(call, 0));
  return TensorList(call.signature.attr<DType>("element_dtype"), std::move(shape));
}

absl::Status Empty(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(TensorList list, NewList(call));
  KEEN_ASSIGN_OR_RETURN(const int64_t max_size, ReadInt(call, 1));
  list.set_max_size(max_size);
  return std::move(list).ReturnFrom(call);
}

absl::Status ReturnResized(CompositeCall& call, absl::StatusOr<TensorList> list) {
  KEEN_RETURN_IF_ERROR(list.status());
  KEEN_ASSIGN_OR_RETURN(const int64_t size, ReadInt(call, 1));
  KEEN_RETURN_IF_ERROR(list->Resize(size));
  return std::move(*list).ReturnFrom(call);
}

// An unset element is zeros, in the shape that the last input, the list and its elements imply.
absl::StatusOr<Ref<Handle>> ElementOrZeros(const CompositeCall& call, const TensorList& list,
                                           int64_t index, bool asks_other_elements) {
  KEEN_RETURN_IF_ERROR(list.CheckIndex(index));
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> element, list.Get(call.site, index));
  if (element) return element;
  KEEN_ASSIGN_OR_RETURN(PartialShape shape,
                        ReadShape(call, static_cast<int>(call.inputs.size()) - 1));
  KEEN_RETURN_IF_ERROR(MergeShape(shape, list.element_shape()));
  if (asks_other_elements && !IsStatic(shape)) {
    for (int64_t i = 0; i < list.size(); ++i) {
      KEEN_ASSIGN_OR_RETURN(const PartialShape other, list.ShapeAt(i));
      KEEN_RETURN_IF_ERROR(MergeShape(shape, other));
    }
  }
  return Zeros(call.site, list.dtype(), shape);
}

absl::Status GetItem(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList list, TensorList::Of(call));
  KEEN_ASSIGN_OR_RETURN(const int64_t index, ReadInt(call, 1));
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(),
                        ElementOrZeros(call, list, index, /*asks_other_elements=*/true));
  return absl::OkStatus();
}

absl::Status SetItem(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(TensorList list, TensorList::Of(call));
  KEEN_ASSIGN_OR_RETURN(const int64_t index, ReadInt(call, 1));
  if (index >= list.size() && call.signature.attr<bool>("resize_if_index_out_of_bounds"))
    KEEN_RETURN_IF_ERROR(list.Resize(index + 1));
  KEEN_RETURN_IF_ERROR(list.Set(call.site, index, call.inputs[2]));
  return std::move(list).ReturnFrom(call);
}

absl::Status PushBack(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(TensorList list, TensorList::Of(call));
  if (list.max_size() != -1 && list.size() >= list.max_size())
    return InvalidArgument("the list is full: max_num_elements is ", list.max_size());
  KEEN_RETURN_IF_ERROR(list.Resize(list.size() + 1));
  KEEN_RETURN_IF_ERROR(list.Set(call.site, list.size() - 1, call.inputs[1]));
  return std::move(list).ReturnFrom(call);
}

absl::Status PopBack(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(TensorList list, TensorList::Of(call));
  if (list.size() == 0) return InvalidArgument("the list is empty");
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> last,
                        ElementOrZeros(call, list, list.size() - 1, /*asks_other_elements=*/false));
  KEEN_RETURN_IF_ERROR(list.Resize(list.size() - 1));
  KEEN_RETURN_IF_ERROR(std::move(list).ReturnFrom(call));
  call.outputs.push_back(std::move(last));
  return absl::OkStatus();
}

absl::Status Length(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList list, TensorList::Of(call));
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), IntTensor(DType::kI32, {}, {list.size()}));
  return absl::OkStatus();
}

absl::Status ElementShape(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList list, TensorList::Of(call));
  const auto& [has_rank, sizes] = list.element_shape();
  const DType dtype = call.signature.output_dtypes[0];
  KEEN_ASSIGN_OR_RETURN(
      call.outputs.emplace_back(),
      has_rank ? IntTensor(dtype, {std::ssize(sizes)}, sizes) : IntTensor(dtype, {}, {-1}));
  return absl::OkStatus();
}

}  // namespace

void DefineListOps(OpRegistry& registry) {
  const auto making = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("element_dtype")
        .Type("shape_type", kIndexTypes)
        .Input("element_shape: shape_type")
        .Output("handle: variant")
        .Shapes(NewListShape);
  };
  making("EmptyTensorList").Input("max_num_elements: i32").Compose(Empty);
  making("TensorListReserve").Input("num_elements: i32").Compose([](CompositeCall& call) {
    return ReturnResized(call, NewList(call));
  });

  const auto reading = [&](absl::string_view name) {
    return registry.Define(name).Input("input_handle: variant");
  };
  const auto changing = [&](absl::string_view name) {
    return reading(name).Output("output_handle: variant").Shapes(ChangedListShape);
  };
  reading("TensorListLength").Output("length: i32 []").Compose(Length);
  reading("TensorListElementShape")
      .Type("shape_type", kIndexTypes)
      .Output("element_shape: shape_type")
      .Shapes([](ShapeContext& op) {
        op.Return(op.held_shape(0).has_rank ? OfSizes({RankOf(op.held_shape(0))}) : PartialShape{});
      })
      .Compose(ElementShape);
  reading("TensorListGetItem")
      .Type("element_dtype")
      .Input("index: i32")
      .Input("element_shape: i32")
      .Output("item: element_dtype")
      .Shapes([](ShapeContext& op) { op.Return(ElementShapeOf(op)); })
      .Compose(GetItem);
  changing("TensorListSetItem")
      .Type("element_dtype")
      .Attr("resize_if_index_out_of_bounds", false)
      .Input("index: i32")
      .Input("item: element_dtype")
      .Compose(SetItem);
  changing("TensorListPushBack")
      .Type("element_dtype")
      .Input("tensor: element_dtype")
      .Compose(PushBack);
  changing("TensorListPopBack")
      .Type("element_dtype")
      .Input("element_shape: i32")
      .Output("tensor: element_dtype")
      .Compose(PopBack);
  changing("TensorListResize").Input("size: i32").Compose([](CompositeCall& call) {
    return ReturnResized(call, TensorList::Of(call));
  });
}

}  // namespace keen
