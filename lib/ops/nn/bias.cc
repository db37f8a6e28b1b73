// Adding one number to each channel.
#include "lib/ir/verifier.h"
#include "lib/ops/families.h"

namespace keen::ops {
namespace {

// It counts from the end if the channels are last.
int ChannelAxis(const Signature& op) {
  return op.op->FindAttr("data_format") != kNoAttr && op.attr<std::string>("data_format") == "NCHW"
             ? 1
             : -1;
}

int ChannelAxis(const OpContext& op) {
  RequireRank(op.input_name(0), op.input(0).shape(), 2, kMaxRank);
  return NormalizeAxis(ChannelAxis(op.signature()), op.input(0).rank());
}

void BiasAddShape(ShapeContext& op) {
  const PartialShape implied =
      WithSize(OfRank(op.rank(0)), ChannelAxis(op.signature()), op.size(1, 0));
  op.Return(Unwrap(Merge(op.shape(0), implied)));
}

void BiasAdd(OpContext& op) {
  const Value x = op.input(0);
  const Value bias = op.input(1);
  const int axis = ChannelAxis(op);
  RequireShape("bias", bias.shape(), {x.size(axis)});
  op.Return(x + Reshape(bias, Join({bias.shape(), Dims(x.rank() - 1 - axis, 1)})));
}

void BiasAddGrad(OpContext& op) {
  const Value gradients = op.input(0);
  op.Return(Sum(gradients, ReducedShape(Sequence(gradients.rank()), {ChannelAxis(op)})));
}

}  // namespace

void DefineBiasOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(name)
        .Type("T", kNumberTypes | kQuantizedTypes)
        .Lacks("T", kQuantizedTypes)
        .Output("output: T");
  };
  const auto with_format = [&](absl::string_view name) {
    return define(name).Choice("data_format", {"NHWC", "NCHW"});
  };
  for (OpDefBuilder op : {with_format("BiasAdd"), define("BiasAddV1")})
    op.Input("value: T").Input("bias: T [?]").Shapes(BiasAddShape).Expand(BiasAdd);
  with_format("BiasAddGrad")
      .Input("out_backprop: T")
      .Shapes(
          [](ShapeContext& op) { op.Return(OfSizes({op.size(0, ChannelAxis(op.signature()))})); })
      .Expand(BiasAddGrad);
}

}  // namespace keen::ops
