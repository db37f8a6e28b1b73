// TensorList ops that take a tensor apart into elements, or join elements into one.
#include <algorithm>

#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/list_shapes.h"
#include "lib/host_ops/lists/tensor_list.h"
#include "lib/host_ops/lists/variant_array.h"

namespace keen {
namespace {

// Longer lists are joined in a tree, so that no kernel grows with the list.
constexpr size_t kMaxJoinWidth = 32;

// The rows of input 0, at `indices` of a new list with at least `size` elements.
absl::Status ReturnRows(CompositeCall& call, DimSpan indices, int shape_input, int64_t size) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, ReadShape(call, shape_input));
  TensorList list(call.inputs[0]->dtype(), std::move(shape));
  KEEN_RETURN_IF_ERROR(list.Resize(size));
  KEEN_RETURN_IF_ERROR(list.SetRows(call.site, indices, call.inputs[0]));
  return std::move(list).ReturnFrom(call);
}

absl::StatusOr<Dims> ShapeWithRows(const Handle& tensor) {
  KEEN_ASSIGN_OR_RETURN(Dims shape, ShapeOf(tensor));
  if (shape.empty()) return InvalidArgument("tensor is a scalar; expected at least a vector");
  return shape;
}

absl::Status FromTensor(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Dims shape, ShapeWithRows(*call.inputs[0]));
  // Too many rows fail as the list is sized.
  return ReturnRows(call, Sequence(shape[0] <= TensorList::kMaxSize ? shape[0] : 0), 1, shape[0]);
}

absl::Status Scatter(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const Dims indices, ReadInts(call, 1, 1));
  KEEN_ASSIGN_OR_RETURN(const int64_t size, call.inputs.size() > 3 ? ReadInt(call, 3) : -1);
  if (size == -1) return ReturnRows(call, indices, 2, 0);
  for (int64_t index : indices) {
    if (index >= size) return InvalidArgument("index is ", index, ", but num_elements is ", size);
  }
  return ReturnRows(call, indices, 2, size);
}

absl::Status ScatterIntoExisting(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(TensorList list, TensorList::Of(call));
  KEEN_ASSIGN_OR_RETURN(const Dims indices, ReadInts(call, 2, 1));
  KEEN_RETURN_IF_ERROR(list.SetRows(call.site, indices, call.inputs[1]));
  return std::move(list).ReturnFrom(call);
}

absl::Status Split(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(Dims shape, ShapeWithRows(*call.inputs[0]));
  KEEN_ASSIGN_OR_RETURN(PartialShape element_shape, ReadShape(call, 1));
  KEEN_ASSIGN_OR_RETURN(const Dims lengths, ReadInts(call, 2, 1));
  const int64_t rows = std::exchange(shape[0], -1);
  PartialShape piece{true, std::move(shape)};
  KEEN_RETURN_IF_ERROR(MergeShape(piece, element_shape));
  TensorList list(call.inputs[0]->dtype(), std::move(element_shape));
  KEEN_RETURN_IF_ERROR(list.Resize(std::ssize(lengths)));
  int64_t start = 0;
  for (int64_t i = 0; i < list.size(); ++i) {
    if (lengths[i] < 0 || lengths[i] > rows - start)
      return InvalidArgument("length ", i, " is ", lengths[i], "; expected 0 to ", rows - start);
    KEEN_ASSIGN_OR_RETURN(
        const Ref<Handle> element,
        SliceRows(call.site, call.inputs[0], start, start + lengths[i], /*drop_axis=*/false));
    KEEN_RETURN_IF_ERROR(list.Set(call.site, i, element));
    start += lengths[i];
  }
  if (start != rows) return InvalidArgument("lengths add up to ", start, "; expected ", rows);
  return std::move(list).ReturnFrom(call);
}

// Appends to the outputs the concatenation of `pieces`, of which there is at least one.
absl::Status ReturnJoined(CompositeCall& call, Handles pieces) {
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> axis, IntTensor(DType::kI32, {}, {0}));
  while (pieces.size() > 1) {
    Handles joined;
    for (size_t start = 0; start < pieces.size(); start += kMaxJoinWidth) {
      Handles group;
      for (Ref<Handle>& piece : absl::MakeSpan(pieces).subspan(start, kMaxJoinWidth))
        group.push_back(std::move(piece));
      group.push_back(axis);
      KEEN_ASSIGN_OR_RETURN(joined.emplace_back(),
                            group.size() == 2 ? group[0] : Compute(call.site, "ConcatV2", group));
    }
    pieces = std::move(joined);
  }
  call.outputs.push_back(std::move(pieces[0]));
  return absl::OkStatus();
}

// Zeros of `count` rows, each of `shape`.
absl::StatusOr<Ref<Handle>> ZeroRows(const CallSite& site, DType dtype, int64_t count,
                                     PartialShape shape) {
  shape.sizes.insert(shape.sizes.begin(), count);
  return Zeros(site, dtype, shape);
}

// Each element has `shape`, or is unset.
absl::Status ReturnStackedVariants(CompositeCall& call, const TensorList& list, DimSpan indices,
                                   Dims shape) {
  const int64_t length = ElementCount(shape);
  shape.insert(shape.begin(), std::ssize(indices));
  KEEN_RETURN_IF_ERROR(CheckShape(shape));
  KEEN_RETURN_IF_ERROR(CheckVariantCount(ElementCount(shape)));
  Variants all(ElementCount(shape));
  for (int64_t i = 0; i < shape[0]; ++i) {
    KEEN_ASSIGN_OR_RETURN(const Ref<Handle> element, list.Get(call.site, indices[i]));
    if (!element) continue;
    KEEN_ASSIGN_OR_RETURN(const Tensor* tensor, element->Await());
    KEEN_ASSIGN_OR_RETURN(const Variants row, VariantsIn(*tensor));
    std::ranges::copy(row, all.begin() + i * length);
  }
  call.outputs.push_back(
      HandleFromHost(VariantArray(std::move(shape), std::move(all)), *call.site.outer_device));
  return absl::OkStatus();
}

// The last input is the elements' shape.
absl::Status StackAt(CompositeCall& call, const TensorList& list, DimSpan indices) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape,
                        ReadShape(call, static_cast<int>(call.inputs.size()) - 1));
  return ReturnStacked(call, list, indices, std::move(shape));
}

absl::Status Stack(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList list, TensorList::Of(call));
  const auto expected = call.signature.attr<int64_t>("num_elements");
  if (expected != -1 && expected != list.size())
    return InvalidArgument("the list has ", list.size(), " elements; expected ", expected);
  return StackAt(call, list, Sequence(list.size()));
}

absl::Status Gather(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(const TensorList list, TensorList::Of(call));
  KEEN_ASSIGN_OR_RETURN(const Dims indices, ReadInts(call, 1, 1));
  return StackAt(call, list, indices);
}

// Adds to `row` what `element` knows about its axes after the first.
absl::Status MergeRowShape(PartialShape& row, PartialShape element) {
  if (!element.has_rank) return absl::OkStatus();
  if (element.sizes.empty())
    return InvalidArgument("the elements are scalars; expected at least vectors");
  element.sizes.erase(element.sizes.begin());
  return MergeShape(row, element);
}

absl::Status Concat(CompositeCall& call, PartialShape shape, DimSpan leading_dims) {
  KEEN_ASSIGN_OR_RETURN(const TensorList list, TensorList::Of(call));
  return ReturnConcatenated(call, list, std::move(shape), leading_dims);
}

absl::Status ConcatV2(CompositeCall& call) {
  KEEN_ASSIGN_OR_RETURN(PartialShape shape, ReadShape(call, 1));
  KEEN_ASSIGN_OR_RETURN(const Dims leading_dims, ReadInts(call, 2, 1));
  return Concat(call, std::move(shape), leading_dims);
}

void DefineSplittingOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("element_dtype")
        .Type("shape_type", kIndexTypes)
        .Input("tensor: element_dtype")
        .Output("output_handle: variant")
        .Shapes(NewListShape);
  };
  const auto scatter = [&](absl::string_view name) {
    return define(name).Input("indices: i32").Input("element_shape: shape_type");
  };
  define("TensorListFromTensor").Input("element_shape: shape_type").Compose(FromTensor);
  define("TensorListSplit").Input("element_shape: shape_type").Input("lengths: i64").Compose(Split);
  scatter("TensorListScatter").Compose(Scatter);
  scatter("TensorListScatterV2").Input("num_elements: i32").Compose(Scatter);
}

}  // namespace

absl::Status ReturnStacked(CompositeCall& call, const TensorList& list, DimSpan indices,
                           PartialShape shape) {
  KEEN_RETURN_IF_ERROR(MergeShape(shape, list.element_shape()));
  bool is_any_set = false;
  for (int64_t index : indices) {
    KEEN_RETURN_IF_ERROR(list.CheckIndex(index));
    KEEN_ASSIGN_OR_RETURN(const PartialShape actual, list.ShapeAt(index));
    is_any_set = is_any_set || actual.has_rank;
    KEEN_RETURN_IF_ERROR(MergeShape(shape, actual));
  }
  if (!is_any_set) {
    KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(),
                          ZeroRows(call.site, list.dtype(), std::ssize(indices), shape));
    return absl::OkStatus();
  }
  if (list.dtype() == DType::kVariant)
    return ReturnStackedVariants(call, list, indices, shape.sizes);
  KEEN_ASSIGN_OR_RETURN(Ref<Handle> stacked, list.StackOnHost(call.site, indices, shape.sizes));
  if (stacked) {
    call.outputs.push_back(std::move(stacked));
    return absl::OkStatus();
  }
  Ref<Handle> zeros;
  Handles pieces;
  for (size_t start = 0; start < indices.size(); start += kMaxJoinWidth) {
    Handles group;
    for (int64_t index : indices.subspan(start, kMaxJoinWidth)) {
      KEEN_ASSIGN_OR_RETURN(Ref<Handle> element, list.Get(call.site, index));
      if (!element && !zeros) {
        KEEN_ASSIGN_OR_RETURN(zeros, Zeros(call.site, list.dtype(), shape));
      }
      group.push_back(element ? element : zeros);
    }
    KEEN_ASSIGN_OR_RETURN(pieces.emplace_back(), Compute(call.site, "Pack", group));
  }
  return ReturnJoined(call, std::move(pieces));
}

// An unset element is as long as the list's element shape says, or else as all the others are, or
// else as `leading_dims` says.
absl::Status ReturnConcatenated(CompositeCall& call, const TensorList& list, PartialShape shape,
                                DimSpan leading_dims) {
  PartialShape row;
  KEEN_RETURN_IF_ERROR(MergeRowShape(row, std::move(shape)));
  KEEN_RETURN_IF_ERROR(MergeRowShape(row, list.element_shape()));
  int64_t usual_length = list.element_shape().has_rank ? list.element_shape().sizes[0] : -1;
  bool may_infer = usual_length == -1 && !IsStatic(row);
  Dims lengths(list.size(), -1);
  for (int64_t i = 0; i < list.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(const PartialShape actual, list.ShapeAt(i));
    if (!actual.has_rank) continue;
    KEEN_RETURN_IF_ERROR(MergeRowShape(row, actual));
    lengths[i] = actual.sizes.front();
    if (!may_infer) continue;
    may_infer = usual_length == -1 || usual_length == lengths[i];
    usual_length = may_infer ? lengths[i] : -1;
  }

  Handles pieces;
  for (int64_t i = 0; i < list.size(); ++i) {
    KEEN_ASSIGN_OR_RETURN(pieces.emplace_back(), list.Get(call.site, i));
    if (pieces.back()) continue;
    lengths[i] =
        usual_length == -1 && i < std::ssize(leading_dims) ? leading_dims[i] : usual_length;
    if (lengths[i] < 0)
      return InvalidArgument("element ", i, " is unset, and nothing gives its length");
    KEEN_ASSIGN_OR_RETURN(pieces.back(), ZeroRows(call.site, list.dtype(), lengths[i], row));
  }
  if (pieces.empty()) {
    KEEN_ASSIGN_OR_RETURN(pieces.emplace_back(), ZeroRows(call.site, list.dtype(), 0, row));
  }
  KEEN_RETURN_IF_ERROR(ReturnJoined(call, std::move(pieces)));
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(),
                        IntTensor(DType::kI64, {list.size()}, lengths));
  return absl::OkStatus();
}

void DefineListPackingOps(OpRegistry& registry) {
  DefineSplittingOps(registry);
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Type("element_dtype").Input("input_handle: variant");
  };
  define("TensorListScatterIntoExistingList")
      .Input("tensor: element_dtype")
      .Input("indices: i32")
      .Output("output_handle: variant")
      .Shapes(ChangedListShape)
      .Compose(ScatterIntoExisting);
  define("TensorListStack")
      .Attr("num_elements", int64_t{-1})
      .Input("element_shape: i32")
      .Output("tensor: element_dtype")
      .Shapes([](ShapeContext& op) { ReturnStacked(op, op.attr<int64_t>("num_elements")); })
      .Compose(Stack);
  define("TensorListGather")
      .Input("indices: i32")
      .Input("element_shape: i32")
      .Output("values: element_dtype")
      .Shapes([](ShapeContext& op) { ReturnStacked(op, op.size(1, 0)); })
      .Compose(Gather);

  const auto concat = [&](absl::string_view name) {
    return define(name)
        .Output("tensor: element_dtype")
        .Output("lengths: i64 [?]")
        .Shapes([](ShapeContext& op) { op.Return(WithSize(ElementShapeOf(op), 0, {})); });
  };
  concat("TensorListConcat").Attr("element_shape", PartialShape()).Compose([](CompositeCall& call) {
    return Concat(call, call.signature.attr<PartialShape>("element_shape"), {});
  });
  concat("TensorListConcatV2")
      .Type("shape_type", kIndexTypes)
      .Input("element_shape: shape_type")
      .Input("leading_dims: i64")
      .Compose(ConcatV2);
}

}  // namespace keen
