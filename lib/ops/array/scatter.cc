// Ops that write elements at computed indices.
#include <algorithm>
#include <cmath>

#include "lib/ops/array/indexing.h"
#include "lib/ops/families.h"
#include "lib/ops/value_checks.h"

namespace keen::ops {
namespace {

void ScatterIntoZeros(OpContext& op) {
  RequireRank("indices", op.input(0).shape(), 2, kMaxRank);
  const Value updates = op.input(1);
  const Value zeros = op.builder().Constant({updates.dtype(), op.constant(2).OfRank(1).Ints()}, 0);
  const bool can_add = (kNumberTypes | DType::kBool | DType::kString).Contains(updates.dtype());
  op.Return(ScatterNd(op, zeros, 0, updates, can_add ? Combiner::kAdd : Combiner::kReplace));
}

template <typename Index>
absl::Status CheckRowsIncrease(const HostTensor& indices, int64_t depth) {
  const auto* row = indices.data<Index>();
  for (int64_t i = 1; i < indices.type.shape[0]; ++i, row += depth) {
    if (std::lexicographical_compare(row, row + depth, row + depth, row + 2 * depth)) continue;
    return InvalidArgument("sparse_indices[", i,
                           "] is repeated or out of order; expected increasing indices");
  }
  return absl::OkStatus();
}

void SparseToDense(OpContext& op) {
  const Value indices = op.input(0);
  const Value values = op.input(2);
  RequireRank("sparse_indices", indices.shape(), 0, 2);
  const int64_t count = indices.rank() > 0 ? indices.size(0) : 1;
  const int64_t depth = indices.rank() > 1 ? indices.size(1) : 1;
  const Dims shape = op.constant(1).OfShape({depth}).Ints();
  if (values.rank() != 0) RequireShape("sparse_values", values.shape(), {count});
  RequireRank("default_value", op.input(3).shape(), 0, 0);
  CheckCoordinates(op, 0, shape);
  if (op.attr<bool>("validate_indices") && count > 1) {
    op.Check(0, [depth](const HostTensor& tensor) {
      return tensor.type.dtype == DType::kI32 ? CheckRowsIncrease<int32_t>(tensor, depth)
                                              : CheckRowsIncrease<int64_t>(tensor, depth);
    });
  }
  const Value places = Reshape(RowNumbers(Reshape(indices, {count, depth}), shape), {count});
  const Value defaults = Broadcast(op.input(3), {ProductOfSizes(shape)});
  op.Return(Reshape(ScatterAlongAxis(defaults, places, values, 0, Combiner::kReplace), shape));
}

void InvertPermutation(OpContext& op) {
  const Value x = op.input(0);
  RequireRank("x", x.shape(), 1, 1);
  CheckPermutation(op, 0);
  op.Return(
      ScatterAlongAxis(FullLike(x, 0), x, op.builder().Iota(x.type(), 0), 0, Combiner::kReplace));
}

// Counts along the last axis of `values`, which is input 0 reshaped. Those past the last bin are
// dropped.
Value CountIntoBins(OpContext& op, Value values, bool is_binary) {
  const int64_t size = op.constant(1).OfRank(0).Int();
  Require(size >= 0, "size is ", size, "; expected at least 0");
  CheckNonNegative(op, 0, "a value is negative");
  const Value weights = op.input(2);
  Require(weights.is_empty() || weights.element_count() == values.element_count(),
          "weights has shape ", weights.shape(),
          "; expected no weights, or one for each element of ", op.input(0).shape());
  const bool is_weighted = !weights.is_empty() && !is_binary;
  TensorType bins{is_weighted ? weights.dtype() : IndexTypeFor(values.size(-1)),
                  values.type().shape};
  bins.shape.back() = size;
  const Value terms =
      is_weighted ? Reshape(weights, values.shape()) : op.builder().Constant({bins.dtype, {}}, 1);
  return ScatterAlongAxis(op.builder().Constant(bins, 0), values, terms, -1,
                          is_binary ? Combiner::kReplace : Combiner::kAdd);
}

// Numbers outside the range go into the bins at its ends.
void HistogramFixedWidth(OpContext& op) {
  RequireShape("value_range", op.input(1).shape(), {2});
  const int64_t count = op.constant(2).OfRank(0).Int();
  Require(count > 0, "nbins is ", count, "; expected 1 or more");
  if (IsFloat(op.input(0).dtype())) CheckWithin(op, 0, "a value is NaN", -INFINITY, INFINITY);
  op.Check(1, [](const HostTensor& range) {
    if (range.At<double>(0) < range.At<double>(1)) return absl::OkStatus();
    return InvalidArgument("value_range is [", range.At<double>(0), ",", range.At<double>(1),
                           "]; expected it to increase");
  });
  const Value values = Convert(Reshape(op.input(0), {op.input(0).element_count()}), DType::kF64);
  const Value range = Convert(op.input(1), DType::kF64);
  const Value low = SliceAxis(range, 0, 0, 1);
  const Value width = SliceAxis(range, 0, 1, 1) / count - low / count;
  const Value bins = Convert(Minimum((Maximum(values, low) - low) / width, count - 1), DType::kI32);
  const DType dtype = op.output_dtype();
  op.Return(ScatterAlongAxis(op.builder().Constant({dtype, {count}}, 0), bins,
                             op.builder().Constant({dtype, {}}, 1), 0, Combiner::kAdd));
}

// The indices wrap around. The input keeps its value, as that of any other op does.
void UpdateRows(OpContext& op, const Combination& combination) {
  const Value x = op.input(0);
  const Value indices = op.input(1);
  RequireRank("x", x.shape(), 1, kMaxRank);
  RequireRank("i", indices.shape(), 1, 1);
  RequireShape("v", op.input(2).shape(), Join({indices.shape(), x.shape().subspan(1)}));
  if (x.is_empty() || indices.is_empty()) return op.Return(x);
  const Value rest = Rem(Convert(indices, IndexTypeFor(x.size(0))), x.size(0));
  const Value rows = ExpandDims(Select(rest < 0, rest + x.size(0), rest), 1);
  op.Return(Reshape(ScatterAlongAxis(AsRows(x, 1), rows, AsRows(combination.Updates(op), 1), 0,
                                     combination.combiner),
                    x.shape()));
}

void DefineInplaceOps(OpRegistry& registry) {
  for (const Combination& combination : kCombinations) {
    const bool replaces = combination.combiner == Combiner::kReplace;
    if (!replaces && combination.combiner != Combiner::kAdd) continue;
    registry.Define(absl::StrCat("Inplace", combination.name))
        .Type("T")
        .Lacks("T", DTypeSet::All() - (replaces ? kMovableTypes : kNumberTypes))
        .Input("x: T [...s]")
        .Input("i: i32 [?]")
        .Input("v: T")
        .Output("y: T [...s]")
        .Expand([&combination](OpContext& op) { UpdateRows(op, combination); });
  }
}

void DefineCountingOps(OpRegistry& registry) {
  constexpr DTypeSet kWeightTypes = kIndexTypes | DType::kF32 | DType::kF64;
  registry.Define("HistogramFixedWidth")
      .Type("T", kWeightTypes)
      .Type("dtype", kIndexTypes, DType::kI32)
      .Input("values: T")
      .Input("value_range: T [2]")
      .ConstantInput("nbins: i32 []")
      .Output("out: dtype [nbins]")
      .NoGradient()
      .Expand(HistogramFixedWidth);
  registry.Define("Bincount")
      .Type("T", kWeightTypes)
      .Input("arr: i32")
      .ConstantInput("size: i32")
      .Input("weights: T")
      .Output("bins: T [size]")
      .NoGradient()
      .Expand([](OpContext& op) {
        op.Return(CountIntoBins(op, Reshape(op.input(0), {op.input(0).element_count()}), false));
      });
  registry.Define("DenseBincount")
      .Type("Tidx", kIndexTypes)
      .Type("T", kWeightTypes)
      .Attr("binary_output", false)
      .Input("input: Tidx")
      .ConstantInput("size: Tidx")
      .Input("weights: T")
      .Output("output: T")
      .NoGradient()
      .Shapes([](ShapeContext& op) {
        op.Return(Concatenated({Subshape(op.shape(0), 0, -1), OfSizes({op.Int(1)})}));
      })
      .Expand([](OpContext& op) {
        const Value x = op.input(0);
        RequireRank("input", x.shape(), 0, 2);
        if (!op.input(2).is_empty()) RequireSameShape(op, 2, 0);
        op.Return(
            CountIntoBins(op, x.rank() == 0 ? Reshape(x, {1}) : x, op.attr<bool>("binary_output")));
      });
}

}  // namespace

void DefineScatterOps(OpRegistry& registry) {
  DefineCountingOps(registry);
  DefineInplaceOps(registry);
  const auto define = [&](absl::string_view name, DTypeSet dtypes, DTypeSet index_dtypes) {
    return registry.Define(name)
        .Type("T")
        .Lacks("T", DTypeSet::All() - dtypes)
        .Type("Tindices", index_dtypes)
        .Attr("bad_indices_policy", std::string());
  };
  define("ScatterNd", kMovableTypes, kIndexTypes | DType::kI16)
      .Input("indices: Tindices")
      .Input("updates: T")
      .ConstantInput("shape: Tindices")
      .Output("output: T [...shape]")
      .Expand(ScatterIntoZeros);
  for (const Combination& combination : kCombinations) {
    const bool replaces = combination.combiner == Combiner::kReplace;
    define(absl::StrCat("TensorScatter", combination.name), combination.dtypes,
           replaces ? kIndexTypes | DType::kI16 | DType::kU16 : kIndexTypes)
        .Input("tensor: T [...s]")
        .Input("indices: Tindices")
        .Input("updates: T")
        .Output("output: T [...s]")
        .Expand([scatter = combination.AtCoordinates()](OpContext& op) {
          RequireRank("indices", op.input(1).shape(), 2, kMaxRank);
          scatter(op);
        });
  }
  registry.Define("ScatterNdNonAliasingAdd")
      .Type("T", kNumberTypes | kQuantizedTypes | DType::kBool)
      .Lacks("T", kQuantizedTypes)
      .Type("Tindices", kIndexTypes)
      .Attr("bad_indices_policy", std::string())
      .Input("input: T [...s]")
      .Input("indices: Tindices")
      .Input("updates: T")
      .Output("output: T [...s]")
      .Expand([](OpContext& op) {
        op.Return(ScatterNd(op, op.input(0), 1, op.input(2), Combiner::kAdd));
      });
  registry.Define("SparseToDense")
      .Attr("validate_indices", true)
      .Type("T")
      .Lacks("T", kHandleTypes)
      .Type("Tindices", kIndexTypes)
      .Input("sparse_indices: Tindices")
      .ConstantInput("output_shape: Tindices")
      .Input("sparse_values: T")
      .Input("default_value: T")
      .Output("dense: T [...output_shape]")
      .Expand(SparseToDense);
  registry.Define("InvertPermutation")
      .Type("T", kIndexTypes, DType::kI32)
      .Input("x: T [n]")
      .Output("y: T [n]")
      .NoGradient()
      .Expand(InvertPermutation);
}

}  // namespace keen::ops
