// How often each value occurs in each row of a dense, sparse or ragged tensor, as a sparse tensor.
#include "absl/strings/str_cat.h"
#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"

namespace keen::host_ops {
namespace {

// `rows` is empty for a vector of values, and else has the number of rows. The weights are the last
// input.
void Count(HostCall& call, const HostTensor& values, DimSpan rows,
           absl::FunctionRef<int64_t(int64_t)> row_of) {
  Tensor weights = *call.inputs.back();
  const bool is_binary = call.signature.attr<bool>("binary_output");
  const bool is_weighted = weights.type.element_count() != 0;
  Require(!is_weighted || weights.type.shape == values.type.shape, "weights are ", weights.type,
          ", but values are ", values.type);
  const auto limit = call.signature.attr<int64_t>("maxlength");
  const Coordinates all(values.type.element_count(), std::ssize(rows) + 1);
  int64_t width = std::max<int64_t>(call.signature.attr<int64_t>("minlength"), 1);
  for (int64_t i = 0; i < all.count(); ++i) {
    const auto value = values.At<int64_t>(i);
    Require(value >= 0, "values has ", value, "; expected none below 0");
    all.Set(i, DimSpan({row_of(i), value}).last(all.rank()));
    width = std::max(width, ops::AddSizes(value, 1));
  }

  Dims firsts;  // the position of the first value of each bin
  Dims bins(all.count(), -1);
  for (const int64_t i : all.Order()) {
    if (limit >= 0 && all[i].back() >= limit) continue;
    if (firsts.empty() || all[firsts.back()] != all[i]) firsts.push_back(i);
    if (!is_binary || firsts.back() == i) bins[i] = std::ssize(firsts) - 1;
  }
  if (!is_weighted || is_binary)
    weights =
        Tensor::FromHost(IntegerVector(weights.type.dtype, Dims(all.count(), 1)), call.device);
  weights.type.shape = {all.count()};
  const Tensor ids = Tensor::FromHost(IntegerVector(DType::kI64, bins), call.device);
  Tensor count = Tensor::FromHost(IntegerVector(DType::kI64, {std::ssize(firsts)}), call.device);
  count.type.shape = {};
  ReturnSparse(
      call, all.Take(firsts),
      Unwrap(Unwrap(call.Apply("UnsortedSegmentSum", {&weights, &ids, &count})).Evaluate()),
      ops::Join({rows, {limit >= 0 ? limit : width}}));
}

void CountDense(HostCall& call) {
  const HostTensor values = Input(call, 0, 1, 2);
  const DimSpan shape = values.type.shape;
  Count(call, values, shape.first(shape.size() - 1), [&](int64_t i) { return i / shape.back(); });
}

void CountSparse(HostCall& call) {
  const SparseTensor input(call, 0);
  ops::RequireRank("the sparse tensor", input.shape(), 1, 2);
  input.RequireInBounds();
  Count(call, input.Values(), DimSpan(input.shape()).first(input.rank() - 1),
        [&](int64_t i) { return input.indices()[i][0]; });
}

void CountRagged(HostCall& call) {
  const HostTensor values = Input(call, 1, 1, 1);
  const Dims splits = RowSplits(*call.inputs[0], values.type.shape[0]);
  Require(splits.back() == values.type.shape[0], "the row splits end at ", splits.back(),
          ", but values are ", values.type);
  Count(call, values, {std::ssize(splits) - 1},
        [&](int64_t i) { return std::ranges::upper_bound(splits, i) - splits.begin() - 1; });
}

}  // namespace

void DefineCountOps(OpRegistry& registry) {
  const auto define = [&](absl::string_view name, absl::string_view rank) {
    return registry.Define(name)
        .Type("T", kIndexTypes)
        .Attr({.name = "minlength", .default_value = int64_t{-1}, .minimum = -1})
        .Attr({.name = "maxlength", .default_value = int64_t{-1}, .minimum = -1})
        .Attr({.name = "binary_output", .kind = AttrKind::kBool})
        .Type("output_type", kIndexTypes | DType::kF32 | DType::kF64)
        .Output(absl::StrCat("output_indices: i64 [?, ", rank, "]"))
        .Output("output_values: output_type [?]")
        .Output(absl::StrCat("output_dense_shape: i64 [", rank, "]"))
        .NoGradient();
  };
  define("DenseCountSparseOutput", "rank(values)")
      .Input("values: T")
      .Input("weights: output_type")
      .RunOnHost(Checked(CountDense));
  define("SparseCountSparseOutput", "r")
      .Input("indices: i64 [n, r]")
      .Input("values: T [n]")
      .Input("dense_shape: i64 [r]")
      .Input("weights: output_type")
      .RunOnHost(Checked(CountSparse));
  define("RaggedCountSparseOutput", "2")
      .Input("splits: i64")
      .Input("values: T")
      .Input("weights: output_type")
      .RunOnHost(Checked(CountRagged));
}

}  // namespace keen::host_ops
