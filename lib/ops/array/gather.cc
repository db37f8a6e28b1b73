// Ops that read elements at computed indices.
#include "lib/ops/array/indexing.h"
#include "lib/ops/families.h"

namespace keen::ops {

void DefineGatherOps(OpRegistry& registry) {
  const auto gathering = [](OpDefBuilder op, DTypeSet index_dtypes) {
    return op.Type("Tparams")
        .Lacks("Tparams", kHandleTypes)
        .Type("Tindices", index_dtypes)
        .Input("params: Tparams")
        .Input("indices: Tindices")
        .Output("output: Tparams");
  };
  gathering(registry.Define("Gather").Attr("validate_indices", true), kIndexTypes)
      .Shapes([](ShapeContext& op) { op.Return(GatheredShape(op.shape(0), op.shape(1), 0, 0)); })
      .Expand([](OpContext& op) { GatherAlong(op, 0, 0); });
  gathering(registry.Define("GatherV2").Attr("batch_dims", int64_t{0}), kIndexTypes | DType::kI16)
      .Type("Taxis", kIndexTypes)
      .ConstantInput("axis: Taxis")
      .Shapes([](ShapeContext& op) {
        op.Return(
            GatheredShape(op.shape(0), op.shape(1), op.Int(2), op.attr<int64_t>("batch_dims")));
      })
      .Expand([](OpContext& op) {
        GatherAlong(op, op.constant(2).OfRank(0).Int(), op.attr<int64_t>("batch_dims"));
      });
  gathering(registry.Define("GatherNd"), kIndexTypes | DType::kI16)
      .Attr("bad_indices_policy", std::string())
      .Shapes([](ShapeContext& op) { op.Return(GatheredNdShape(op.shape(0), op.shape(1))); })
      .Expand(GatherNd);
}

}  // namespace keen::ops
