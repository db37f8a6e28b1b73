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
      .Expand([](OpContext& op) { GatherAlong(op, 0, 0); });
  gathering(registry.Define("GatherV2").Attr("batch_dims", int64_t{0}), kIndexTypes | DType::kI16)
      .Type("Taxis", kIndexTypes)
      .ConstantInput("axis: Taxis")
      .Expand([](OpContext& op) {
        GatherAlong(op, op.constant(2).OfRank(0).Int(), op.attr<int64_t>("batch_dims"));
      });
  gathering(registry.Define("GatherNd"), kIndexTypes | DType::kI16)
      .Attr("bad_indices_policy", std::string())
      .Expand(GatherNd);
}

}  // namespace keen::ops
