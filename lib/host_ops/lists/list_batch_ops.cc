// TensorList ops on tensors of lists, which treat each list on its own.
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/tensor_list.h"
#include "lib/host_ops/lists/variant_array.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen {
namespace {

// Copies of the lists in an input, which must hold the op's element_dtype.
absl::StatusOr<std::vector<TensorList>> ListsIn(const CompositeCall& call, int input) {
  const std::string& name = call.signature.op->inputs[input].name;
  const auto dtype = call.signature.attr<DType>("element_dtype");
  KEEN_ASSIGN_OR_RETURN(const HostTensor tensor, call.inputs[input]->Evaluate());
  KEEN_ASSIGN_OR_RETURN(const Objects objects, ObjectsIn(tensor));
  std::vector<TensorList> lists;
  for (const std::shared_ptr<HostObject>& object : objects) {
    const auto* list = dynamic_cast<const TensorList*>(object.get());
    if (list == nullptr || list->dtype() != dtype)
      return InvalidArgument("element ", lists.size(), " of ", name, " is not a list of ",
                             Name(dtype));
    lists.push_back(*list);
  }
  return lists;
}

void ReturnLists(CompositeCall& call, Dims shape, std::vector<TensorList> lists) {
  Objects objects;
  for (TensorList& list : lists) objects.push_back(std::make_shared<TensorList>(std::move(list)));
  call.outputs.push_back(
      HandleFromHost(ObjectArray(std::move(shape), std::move(objects)), *call.site.outer_device));
}

absl::Status Append(const CallSite& site, const TensorList& tail, TensorList& list) {
  const PartialShape& shape = list.element_shape();
  if (shape.has_rank != tail.element_shape().has_rank ||
      shape.sizes != tail.element_shape().sizes) {
    return InvalidArgument("the element shapes are ", ToString(shape), " and ",
                           ToString(tail.element_shape()), "; expected the same");
  }
  const int64_t start = list.size();
  KEEN_RETURN_IF_ERROR(list.Resize(start + tail.size()));
  for (int64_t i = 0; i < tail.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> element, tail.Get(site, i));
    if (element) KEEN_RETURN_IF_ERROR(list.Set(site, start + i, element));
  }
  return absl::OkStatus();
}

absl::Status ConcatLists(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(Dims shape, ShapeOf(*call.inputs[0]));
  KEEN_ASSIGN_OR_RETURN(const Dims other, ShapeOf(*call.inputs[1]));
  if (shape != other) {
    return InvalidArgument("the inputs have shapes ", ToString(shape), " and ", ToString(other),
                           "; expected the same");
  }
  KEEN_ASSIGN_OR_RETURN(std::vector<TensorList> lists, ListsIn(call, 0));
  KEEN_ASSIGN_OR_RETURN(const std::vector<TensorList> tails, ListsIn(call, 1));
  for (size_t i = 0; i < lists.size(); ++i)
    KEEN_RETURN_IF_ERROR(Append(call.site, tails[i], lists[i]));
  ReturnLists(call, std::move(shape), std::move(lists));
  return absl::OkStatus();
}

absl::Status PushBackBatch(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(Dims shape, ShapeOf(*call.inputs[0]));
  KEEN_ASSIGN_OR_RETURN(const Dims rows, ShapeOf(*call.inputs[1]));
  if (shape.size() != 1 || rows.empty() || rows[0] != shape[0]) {
    return InvalidArgument("input_handles has shape ", ToString(shape), " and tensor ",
                           ToString(rows), "; expected a vector, and a row for each of its lists");
  }
  KEEN_ASSIGN_OR_RETURN(std::vector<TensorList> lists, ListsIn(call, 0));
  for (int64_t i = 0; i < shape[0]; ++i) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> row,
                          SliceRows(call.site, call.inputs[1], i, i + 1, /*drop_axis=*/true));
    KEEN_RETURN_IF_ERROR(lists[i].Resize(lists[i].size() + 1));
    KEEN_RETURN_IF_ERROR(lists[i].Set(call.site, lists[i].size() - 1, row));
  }
  ReturnLists(call, std::move(shape), std::move(lists));
  return absl::OkStatus();
}

void LikeInputLists(ShapeContext& op) { op.outputs()[0].contents = op.input(0).contents; }

}  // namespace

void DefineListBatchOps(OpRegistry& registry) {
  registry.Define("TensorListConcatLists")
      .Type("element_dtype")
      .Input("input_a: variant [...s]")
      .Input("input_b: variant [...s]")
      .Output("output: variant [...s]")
      .Shapes(LikeInputLists)
      .Compose(ConcatLists);
  registry.Define("TensorListPushBackBatch")
      .Type("element_dtype")
      .Input("input_handles: variant [n]")
      .Input("tensor: element_dtype [n, ...]")
      .Output("output_handles: variant [n]")
      .Shapes(LikeInputLists)
      .Compose(PushBackBatch);
}

}  // namespace keen
