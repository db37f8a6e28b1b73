// The TensorArray ops. Their `flow` tensors only put them in order.
#include "lib/host_ops/function_ops.h"
#include "lib/host_ops/lists/tensor_array.h"
#include "lib/ops/shapes/shape_context.h"

namespace keen {
namespace {

// The handle, and then a flow if the op gives one.
absl::Status ReturnHandle(CompositeCall& call, absl::StatusOr<HostTensor> handle) {
  KEEN_RETURN_IF_ERROR(handle.status());
  call.outputs.push_back(HandleFromHost(*std::move(handle), *call.site.outer_device));
  if (call.signature.output_dtypes.size() == 1) return absl::OkStatus();
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), IntTensor(DType::kF32, {}, {0}));
  return absl::OkStatus();
}

absl::Status MakeArray(CompositeCall& call) {
  const Signature& signature = call.signature;
  KEEN_ASSIGN_OR_RETURN(const int64_t size, ReadInt(call, 0));
  TensorList elements(signature.attr<DType>("dtype"),
                      signature.attr<PartialShape>("element_shape"));
  KEEN_RETURN_IF_ERROR(elements.Resize(size));
  const TensorArray::Options options{
      .grows = signature.attr<bool>("dynamic_size"),
      .clears_after_read = signature.attr<bool>("clear_after_read"),
      .has_identical_shapes = signature.op->FindAttr("identical_element_shapes") != kNoAttr &&
                              signature.attr<bool>("identical_element_shapes")};
  const auto& name = signature.attr<std::string>("tensor_array_name");
  auto array = std::make_shared<TensorArray>(
      name.empty() ? "the TensorArray" : absl::StrCat("TensorArray \"", name, "\""),
      std::move(elements), options);
  return ReturnHandle(call,
                      AddToStep(*call.site.context, std::move(array), signature.output_dtypes[0]));
}

// A composite function that runs `function` on the array in input 0, holding its lock.
auto WithArray(absl::Status (*function)(CompositeCall&, TensorArray&)) {
  return [function](CompositeCall& call) -> absl::Status {
    KEEN_ASSIGN_OR_RETURN(const Tensor* handle, call.inputs[0]->Await());
    KEEN_ASSIGN_OR_RETURN(const auto object, FindInStep(*call.site.context, *handle));
    auto* array = dynamic_cast<TensorArray*>(object.get());
    if (array == nullptr) return InvalidArgument("input 0 is not the handle of a TensorArray");
    const std::scoped_lock lock(array->mutex);
    // An array may be closed twice.
    if (!call.signature.output_dtypes.empty()) KEEN_RETURN_IF_ERROR(array->state);
    return function(call, *array);
  };
}

absl::Status CheckDType(const CompositeCall& call, const TensorArray& array) {
  const DType dtype = call.signature.output_dtypes[0];
  if (dtype == array.elements().dtype()) return absl::OkStatus();
  return InvalidArgument("dtype is ", Name(dtype), ", but ", array.description, " holds ",
                         Name(array.elements().dtype()));
}

absl::Status ReturnFlow(CompositeCall& call, const absl::Status& written) {
  call.outputs.push_back(call.inputs.back());
  return written;
}

absl::Status Write(CompositeCall& call, TensorArray& array) {
  KEEN_ASSIGN_OR_RETURN(const int64_t index, ReadInt(call, 1));
  return ReturnFlow(call, array.Write(call.site, index, call.inputs[2]));
}

absl::Status Scatter(CompositeCall& call, TensorArray& array) {
  KEEN_ASSIGN_OR_RETURN(const Dims indices, ReadInts(call, 1, 1));
  return ReturnFlow(call, array.WriteRows(call.site, indices, call.inputs[2]));
}

absl::Status Split(CompositeCall& call, TensorArray& array) {
  KEEN_ASSIGN_OR_RETURN(const Ref<Handle> any_shape, IntTensor(DType::kI32, {}, {-1}));
  KEEN_ASSIGN_OR_RETURN(
      const Ref<Handle> pieces,
      Compute(call.site, "TensorListSplit", {call.inputs[1], any_shape, call.inputs[2]}));
  return ReturnFlow(call, array.WriteAll(call.site, *TensorList::In(*pieces)));
}

absl::Status Read(CompositeCall& call, TensorArray& array) {
  KEEN_RETURN_IF_ERROR(CheckDType(call, array));
  KEEN_ASSIGN_OR_RETURN(const int64_t index, ReadInt(call, 1));
  KEEN_RETURN_IF_ERROR(array.Read(call.site, index));
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(), array.elements().Get(call.site, index));
  return absl::OkStatus();
}

absl::Status CheckShapeOfNothing(const PartialShape& shape) {
  if (IsStatic(shape)) return absl::OkStatus();
  return Error(absl::StatusCode::kUnimplemented,
               "there are no elements, and their shape is not fully known");
}

absl::Status Gather(CompositeCall& call, TensorArray& array) {
  KEEN_RETURN_IF_ERROR(CheckDType(call, array));
  KEEN_RETURN_IF_ERROR(
      array.RefineElementShape(call.signature.attr<PartialShape>("element_shape")));
  KEEN_ASSIGN_OR_RETURN(const Dims indices, ReadInts(call, 1, 1));
  if (indices.empty()) KEEN_RETURN_IF_ERROR(CheckShapeOfNothing(array.elements().element_shape()));
  for (const int64_t index : indices) KEEN_RETURN_IF_ERROR(array.Read(call.site, index));
  return ReturnStacked(call, array.elements(), indices, {});
}

absl::Status Concat(CompositeCall& call, TensorArray& array) {
  KEEN_RETURN_IF_ERROR(CheckDType(call, array));
  KEEN_ASSIGN_OR_RETURN(const TensorList pieces, array.ReadAll(call.site));
  PartialShape shape = call.signature.attr<PartialShape>("element_shape_except0");
  if (pieces.size() == 0) KEEN_RETURN_IF_ERROR(CheckShapeOfNothing(shape));
  if (shape.has_rank) shape.sizes.insert(shape.sizes.begin(), -1);
  return ReturnConcatenated(call, pieces, std::move(shape), {});
}

absl::Status Size(CompositeCall& call, TensorArray& array) {
  KEEN_ASSIGN_OR_RETURN(call.outputs.emplace_back(),
                        IntTensor(DType::kI32, {}, {array.elements().size()}));
  return absl::OkStatus();
}

absl::Status Gradient(CompositeCall& call, TensorArray& array) {
  PartialShape prefix;
  if (call.inputs.size() > 2) {
    KEEN_ASSIGN_OR_RETURN(prefix, ReadShape(call, 2));
  }
  return ReturnHandle(call,
                      array.Gradient(*call.site.context, call.signature.attr<std::string>("source"),
                                     prefix.sizes, call.signature.output_dtypes[0]));
}

absl::Status Close(CompositeCall& /*call*/, TensorArray& array) { return array.Close(); }

absl::Status ToList(CompositeCall& call, TensorArray& array) {
  return TensorList(array.elements()).ReturnFrom(call);
}

void ArrayShapes(ShapeContext& op) {
  op.Return({}).contents = {{op.attr<DType>("dtype"), op.attr<PartialShape>("element_shape")}};
}

void GradientShapes(ShapeContext& op) {
  std::vector<HeldType>& contents = op.Return({}).contents = op.input(0).contents;
  if (op.inputs().size() > 2 && !contents.empty())
    contents[0].shape = Concatenated({op.input(2).AsShape(), contents[0].shape});
}

void ReadShapes(ShapeContext& op) { op.Return(op.held_shape(0)); }

void GatherShapes(ShapeContext& op) {
  const auto& given = op.attr<PartialShape>("element_shape");
  op.Return(
      Concatenated({OfSizes({op.size(1, 0)}), Merge(op.held_shape(0), given).value_or(given)}));
}

AttrDef SourceAttr() { return {.name = "source", .kind = AttrKind::kString}; }

// A handle is a resource in the third version, and two strings in the second.
void DefineVersion(OpRegistry& registry, int version) {
  const bool is_third = version == 3;
  const std::string handle = is_third ? "handle: resource" : "handle: string";
  // As in TensorFlow, where a graph gives a resource the shape of the two strings too.
  const std::string new_handle = handle + " [2]";
  const auto define = [&](absl::string_view name) {
    return registry.Define(absl::StrCat("TensorArray", name, "V", version)).Stateful();
  };
  OpDefBuilder make = define("")
                          .Type("dtype")
                          .Attr("element_shape", PartialShape())
                          .Attr("dynamic_size", false)
                          .Attr("clear_after_read", true);
  if (is_third) make.Attr("identical_element_shapes", false);
  make.Attr("tensor_array_name", std::string()).Input("size: i32").Output(new_handle);
  if (is_third) make.Output("flow: f32 []");
  make.Shapes(ArrayShapes).Compose(MakeArray);

  const auto writing = [&](absl::string_view name, const char* second, const char* third) {
    return define(name)
        .Type("T")
        .Input(handle)
        .Input(second)
        .Input(third)
        .Input("flow_in: f32")
        .Output("flow_out: f32 []");
  };
  writing("Write", "index: i32", "value: T").Compose(WithArray(Write));
  writing("Scatter", "indices: i32", "value: T").Compose(WithArray(Scatter));
  writing("Split", "value: T", "lengths: i64").Compose(WithArray(Split));

  const auto reading = [&](absl::string_view name) {
    return define(name).Type("dtype").Input(handle);
  };
  reading("Read")
      .Output("value: dtype")
      .Input("index: i32")
      .Input("flow_in: f32")
      .Shapes(ReadShapes)
      .Compose(WithArray(Read));
  reading("Gather")
      .Output("value: dtype")
      .Attr("element_shape", PartialShape())
      .Input("indices: i32")
      .Input("flow_in: f32")
      .Shapes(GatherShapes)
      .Compose(WithArray(Gather));
  reading("Concat")
      .Attr("element_shape_except0", PartialShape())
      .Input("flow_in: f32")
      .Output("value: dtype [?, ...element_shape_except0]")
      .Output("lengths: i64 [?]")
      .Compose(WithArray(Concat));

  define("Size")
      .Input(handle)
      .Input("flow_in: f32")
      .Output("size: i32 []")
      .Compose(WithArray(Size));
  define("Close").Input(handle).Compose(WithArray(Close));
  OpDefBuilder gradient = define("Grad")
                              .Attr(SourceAttr())
                              .Input(handle)
                              .Input("flow_in: f32")
                              .Output("grad_" + new_handle);
  if (is_third) gradient.Output("flow_out: f32 []");
  gradient.Shapes(GradientShapes).Compose(WithArray(Gradient));
}

}  // namespace

void DefineTensorArrayOps(OpRegistry& registry) {
  DefineVersion(registry, 2);
  DefineVersion(registry, 3);
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Stateful().Input("handle: resource").Input("flow_in: f32");
  };
  define("TensorArrayGradWithShape")
      .Attr(SourceAttr())
      .Input("shape_to_prepend: i32")
      .Output("grad_handle: resource [2]")
      .Shapes(GradientShapes)
      .Output("flow_out: f32 []")
      .Compose(WithArray(Gradient));
  define("_TensorArrayToList").Output("list: variant []").Compose(WithArray(ToList));
}

}  // namespace keen
