// Ops that join tensors along an axis, or take one apart.
#include "lib/ops/families.h"
#include "lib/primitives/verifier.h"

namespace keen::ops {
namespace {

void Split(OpContext& op) {
  const int64_t axis = op.constant(0).OfRank(0).Int();
  const Value x = op.input(1);
  const int64_t count = op.attr<int64_t>("num_split");
  Require(x.size(axis) % count == 0, "axis ", axis, " of ", x.shape(), " does not divide into ",
          count, " equal parts");
  const int64_t size = x.size(axis) / count;
  for (int64_t i = 0; i < count; ++i) op.Return(SliceAxis(x, axis, i * size, size));
}

void Unpack(OpContext& op) {
  const Value x = op.input(0);
  const int axis = NormalizeAxis(op.attr<int64_t>("axis"), x.rank());
  const int64_t count = op.attr<int64_t>("num");
  Require(x.size(axis) == count, "axis ", axis, " of ", x.shape(), " does not have size ", count);
  const Dims shape = ReducedShape(x.shape(), {axis});
  for (int64_t i = 0; i < count; ++i) op.Return(Reshape(SliceAxis(x, axis, i, 1), shape));
}

}  // namespace

void DefineJoinOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, absl::string_view count_attr, int64_t minimum) {
    return registry.Define(name).Count(count_attr, minimum).Type("T").Lacks("T", kHandleTypes);
  };
  define("ConcatV2", "N", 2)
      .Type("Tidx", kIndexTypes, DType::kI32)
      .Input("values: N * T")
      .ConstantInput("axis: Tidx")
      .Output("output: T")
      .Expand([](OpContext& op) {
        op.Return(Concatenate(op.input_list(0), op.constant(1).OfRank(0, 1).Int()));
      });
  define("Pack", "N", 1)
      .Attr("axis", int64_t{0})
      .Input("values: N * T")
      .Output("output: T")
      .Expand([](OpContext& op) { op.Return(Stack(op.input_list(0), op.attr<int64_t>("axis"))); });
  define("Split", "num_split", 1)
      .ConstantInput("split_dim: i32")
      .Input("value: T")
      .Output("output: num_split * T")
      .Expand(Split);
  define("Unpack", "num", 0)
      .Attr("axis", int64_t{0})
      .Input("value: T")
      .Output("output: num * T")
      .Expand(Unpack);
}

}  // namespace keen::ops
