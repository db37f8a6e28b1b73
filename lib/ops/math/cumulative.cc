// Running sums and products.
#include "lib/ops/builder/scan.h"
#include "lib/ops/families.h"

namespace keen::ops {

void DefineCumulativeOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, DTypeSet dtypes,
                          Value (*scan)(Value, ScanOrder)) {
    registry.Define(name)
        .Attr("exclusive", false)
        .Attr("reverse", false)
        .Type("T", dtypes)
        .Lacks("T", dtypes - kNumberTypes)
        .Type("Tidx", kIndexTypes, DType::kI32)
        .Input("x: T [...s]")
        .ConstantInput("axis: Tidx")
        .Output("out: T [...s]")
        .Expand([scan](OpContext& op) {
          op.Return(scan(op.input(0), {op.constant(1).OfRank(0).Int(), op.attr<bool>("exclusive"),
                                       op.attr<bool>("reverse")}));
        });
  };
  define("Cumsum", kNumberTypes | kQuantizedTypes, CumulativeSum);
  define("Cumprod", kNumberTypes | kQuantizedTypes, CumulativeProd);
  define("CumulativeLogsumexp", kFloatTypes, CumulativeLogSumExp);
}

}  // namespace keen::ops
