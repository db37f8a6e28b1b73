// Ops that take a window of a tensor. Where it starts is an argument of the program.
#include <cstdlib>

#include "lib/ops/array/strided_window.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

void DenseSlice(OpContext& op) {
  const Value x = op.input(0);
  const Dims begin = op.constant(1).OfShape({x.rank()}).Ints();
  const Dims size = op.constant(2).OfShape({x.rank()}).Ints();
  Dims shape = size;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const int64_t room = begin[axis] >= 0 ? x.size(axis) - begin[axis] : -1;
    if (size[axis] == -1) shape[axis] = room;
    Require(shape[axis] >= 0 && shape[axis] <= room, "a slice of size ", size, " at ", begin,
            " does not fit in ", x.shape());
  }
  op.Return(DynamicSlice(x, begin, shape));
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

}  // namespace

void DefineSliceOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet index_dtypes) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", kHandleTypes)
        .Type("Index", index_dtypes)
        .Input("input: T")
        .ConstantInput("begin: Index")
        .Output("output: T");
  };
  define("Slice", kIndexTypes).ConstantInput("size: Index").Expand(DenseSlice);
  OpDefBuilder strided = define("StridedSlice", kIndexTypes | DType::kI16);
  AddSliceMasks(strided);
  strided.ConstantInput("end: Index").ConstantInput("strides: Index").Expand(StridedSlice);
}

}  // namespace keen::ops
