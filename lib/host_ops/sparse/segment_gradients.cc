// The gradients of SparseSegmentSum, Mean and SqrtN, as ops of their own.
#include <string>

#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/ops/array/segment.h"
#include "lib/ops/value_checks.h"

namespace keen::host_ops {
namespace {

using ops::Value;

// What divides the sum of a segment, from its number of rows. Null for a plain sum.
using Divisor = Value (*)(Value);

void Spread(OpContext& op, Divisor divisor) {
  Value gradient = Widen(op.input(0));
  const Value ids = op.input(2);
  ops::RequireRank("grad", gradient.shape(), 1, kMaxRank);
  ops::RequireRank("indices", op.input(1).shape(), 1, 1);
  ops::RequireSameShape(op, 2, 1);
  const int64_t rows = op.constant(3).OfRank(0).Int();
  Require(rows >= 0, op.input_name(3), " is ", rows, "; expected at least 0");
  if (rows > 0 && !ids.is_empty()) {
    Require(gradient.size(0) > 0, "grad ", gradient.shape(), " has no segments");
    ops::CheckIndices(op, 1, rows);
    ops::CheckIndices(op, 2, gradient.size(0));
  }
  if (divisor != nullptr) {
    const Value sizes = ops::SegmentSizes(ids, gradient.size(0), gradient.rank());
    gradient = gradient / divisor(Convert(Maximum(sizes, 1), gradient.dtype()));
  }
  op.Return(
      ops::ReduceSegments(ops::TakeRows(gradient, ids), op.input(1), rows, ops::Combiner::kAdd, 0));
}

// Gives only the rows that `indices` names, in rising order.
void SpreadToUsedRows(HostCall& call, const std::string& dense_op) {
  Dims indices = IntegerList("indices", *call.inputs[1]);
  const int64_t rows = Unwrap(call.IntegerInput(3));
  Dims used = indices;
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  if (!used.empty()) {
    Require(used.front() >= 0 && used.back() < rows, "indices are from ", used.front(), " to ",
            used.back(), "; expected [0, ", rows, ")");
  }
  for (int64_t& index : indices) index = std::ranges::lower_bound(used, index) - used.begin();
  const DType dtype = call.signature.output_dtypes[1];
  const Tensor places = Tensor::FromHost(IntegerVector(dtype, indices), call.device);
  const Tensor count = Tensor::FromHost(
      Unwrap(HostTensor::FromValues<int64_t>({DType::kI32, {}}, {std::ssize(used)})), call.device);
  RequireOk(call.Return(call.Apply(dense_op, {call.inputs[0], &places, call.inputs[2], &count})));
  call.Return(IntegerVector(dtype, used));
}

void DefineGradients(OpRegistry& registry, const std::string& name, Divisor divisor) {
  const auto define = [&](absl::string_view full_name) {
    return registry.Define(full_name)
        .Type("T", kFloatTypes)
        .Type("Tidx", kIndexTypes, DType::kI32)
        .Type("Tsegmentids", kIndexTypes, DType::kI32)
        .Input("grad: T [?, ...row]")
        .Input("indices: Tidx [n]")
        .Input("segment_ids: Tsegmentids [n]");
  };
  define(name)
      .ConstantInput("output_dim0: i32 []")
      .Output("output: T [output_dim0, ...row]")
      .Expand([divisor](OpContext& op) { Spread(op, divisor); });
  define(name + "V2")
      .Input("dense_output_dim0: i32 []")
      .Output("output: T [?, ...row]")
      .Output("sorted_unique_indices: Tidx [?]")
      .RunOnHost(Checked([name](HostCall& call) { SpreadToUsedRows(call, name); }));
}

}  // namespace

void DefineSegmentGradientOps(OpRegistry& registry) {
  DefineGradients(registry, "SparseSegmentSumGrad", nullptr);
  DefineGradients(registry, "SparseSegmentMeanGrad", [](Value size) { return size; });
  DefineGradients(registry, "SparseSegmentSqrtNGrad", ops::Sqrt);
}

}  // namespace keen::host_ops
