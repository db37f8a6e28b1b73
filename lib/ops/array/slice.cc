// Ops that read or write a window of a tensor. Where it starts is an argument of the program.
#include <cstdlib>

#include "lib/ops/array/strided_window.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

void DenseSlice(OpContext& op) {
  const Value x = op.input(0);
  const Dims begin = op.constant(1).OfRank(1).Ints();
  const Dims size = op.constant(2).OfRank(1).Ints();
  Require(begin.size() == x.rank() && size.size() == x.rank(), "begin is ", begin, " and size is ",
          size, "; expected each to have a number for every axis of ", x.shape());
  Dims shape = size;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t available = begin[axis] >= 0 ? x.size(axis) - begin[axis] : -1;
    if (size[axis] == -1) shape[axis] = available;
    Require(shape[axis] >= 0 && shape[axis] <= available, "a slice of size ", size, " at ", begin,
            " does not fit in ", x.shape());
  }
  op.Return(DynamicSlice(x, begin, shape));
}

void DenseSliceShape(ShapeContext& op) {
  PartialShape shape = OfRank(op.rank(0).value_or(op.size(2, 0).value_or(op.size(1, 0).stored())));
  for (int axis = 0; axis < shape.sizes.size(); ++axis) {
    const Size size = op.input(2).Element(axis);
    shape.sizes[axis] =
        (size.Is(-1) ? op.size(0, axis) - op.input(1).Element(axis) : size).stored();
  }
  op.Return(shape);
}

// Takes the smallest dense box around the window, and then steps through that.
void StridedSlice(OpContext& op) {
  const Value x = op.input(0);
  const StridedWindow window = ResolveWindow(op, 1, x.shape());
  Dims box_starts;
  Dims box_shape;
  Dims starts_in_box;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t reach = (window.sizes[axis] - 1) * std::abs(window.strides[axis]);
    starts_in_box.push_back(window.strides[axis] < 0 ? reach : 0);
    box_starts.push_back(window.starts[axis] - starts_in_box.back());
    box_shape.push_back(reach + 1);
  }
  const Value box = DynamicSlice(x, box_starts, box_shape);
  op.Return(Reshape(Slice(box, starts_in_box, window.sizes, window.strides), window.result_shape));
}

// Scatters along one axis, which merges all from the first to the last that the window does not
// take whole. `values` has the window's result shape.
Value Overwrite(Value base, const StridedWindow& window, Value values) {
  if (values.is_empty()) return base;
  const DimSpan shape = base.shape();
  const auto is_whole = [&](int axis) {
    return window.sizes[axis] == shape[axis] && window.strides[axis] == 1;
  };
  int first = 0;
  int end = base.rank();
  while (first < end && is_whole(first)) ++first;
  while (first < end && is_whole(end - 1)) --end;
  if (first == end) return Reshape(values, shape);

  const DimSpan cut = shape.subspan(first, end - first);
  const Dims steps = RowMajorStrides(cut);
  const TensorType box{IndexTypeFor(ElementCount(cut)),
                       {&window.sizes[first], window.sizes.data() + end}};
  int64_t origin = 0;
  Value places = base.builder().Constant(box, 0);
  for (int axis = 0; axis < box.rank(); ++axis) {
    origin += window.starts[first + axis] * steps[axis];
    places = places + base.builder().Iota(box, axis) * (window.strides[first + axis] * steps[axis]);
  }
  places = places + base.builder().Literal({box.dtype, {}}, {origin});
  const int64_t outer = ElementCount(shape.first(first));
  const int64_t inner = ElementCount(shape.subspan(end));
  const int64_t count = box.element_count();
  return Reshape(ScatterAlongAxis(Reshape(base, {outer, ElementCount(cut), inner}),
                                  Reshape(places, {count, 1}),
                                  Reshape(values, {outer, count, inner}), 1, Combiner::kReplace),
                 shape);
}

void StridedSliceGrad(OpContext& op) {
  const Value dy = op.input(4);
  const Value zeros = op.builder().Constant({dy.dtype(), op.constant(0).OfRank(1).Ints()}, 0);
  const StridedWindow window = ResolveWindow(op, 1, zeros.shape());
  RequireShape("dy", dy.shape(), window.result_shape);
  op.Return(Overwrite(zeros, window, dy));
}

void StridedSliceUpdate(OpContext& op) {
  const Value x = op.input(0);
  const StridedWindow window = ResolveWindow(op, 1, x.shape());
  if (ElementCount(window.sizes) == 0) return op.Return(x);
  Value value = op.input(4);
  // As in NumPy, the value may have more leading axes of size 1.
  while (value.rank() > std::ssize(window.result_shape) && value.size(0) == 1)
    value = Reshape(value, value.shape().subspan(1));
  op.Return(Overwrite(x, window, Broadcast(value, window.result_shape)));
}

}  // namespace

void DefineSliceOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet index_dtypes = kIndexTypes) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Type("Index", index_dtypes)
        .Output("output: T");
  };
  const auto strided = [](OpDefBuilder op) {
    AddSliceMasks(op);
    return op.ConstantInput("begin: Index")
        .ConstantInput("end: Index")
        .ConstantInput("strides: Index");
  };
  define("Slice")
      .Input("input: T")
      .ConstantInput("begin: Index")
      .ConstantInput("size: Index")
      .Shapes(DenseSliceShape)
      .Expand(DenseSlice);
  strided(define("StridedSlice", kIndexTypes | DType::kI16).Input("input: T"))
      .Shapes(StridedSliceShape)
      .Expand(StridedSlice);
  strided(define("StridedSliceGrad").ConstantInput("shape: Index"))
      .Input("dy: T")
      .Shapes(FirstInputAsShape)
      .Expand(StridedSliceGrad);
  strided(define("TensorStridedSliceUpdate").Input("input: T"))
      .Input("value: T")
      .Shapes(LikeFirstInput)
      .Expand(StridedSliceUpdate);
}

}  // namespace keen::ops
