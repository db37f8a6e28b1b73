// Ops on the order of the elements in each row.
#include <algorithm>
#include <array>
#include <bit>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/data/top_k.h"
#include "lib/host_ops/families.h"
#include "lib/ops/families.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

// The result is sorted even where the call does not ask for that.
void TopK(HostCall& call, int64_t k) {
  const HostTensor input = Input(call, 0, 1);
  const int64_t size = input.type.shape.back();
  const DType index_type = call.signature.output_dtypes[1];
  Require(k >= 0 && k <= size, "k is ", k, "; expected 0 to ", size, " for input ",
          input.type.shape);
  RequireCountFits(size, index_type);
  Dims shape = input.type.shape;
  shape.back() = k;
  const HostTensor values = Allocate(input.type.dtype, shape);
  const HostTensor indices = Allocate(index_type, shape);
  if (values.type.element_count() > 0) FindTopK(call, input, values, indices);
  call.Return(values);
  call.Return(indices);
}

void TopKGradient(BackwardCall& call) {
  if (!call.output_gradients[0]) return;
  const GradientOps op(call);
  const Ref<Handle> shape = op("Shape", {call.inputs[0]});
  const Ref<Handle> count = op("Size", {call.inputs[0]});
  const Ref<Handle> row_size = op.Last(shape);
  const Ref<Handle> rows_shape =
      op("StridedSlice", {shape, op.Ints({0}), op.Ints({-1}), op.Ints({1})});
  const Ref<Handle> rows = op("Range", {op.Int(0), op("Prod", {rows_shape, op.Int(0)}), op.Int(1)});
  const Ref<Handle> starts = op("Mul", {op("Reshape", {rows, rows_shape}), row_size});
  const Ref<Handle> places =
      op("AddV2", {op("ExpandDims", {starts, op.Int(-1)}), op.Cast(call.outputs[1], DType::kI32)});
  call.input_gradients[0] =
      op("Reshape", {op("UnsortedSegmentSum", {call.output_gradients[0], places, count}), shape});
}

// The exact answer, along the last axis, which is all that TensorFlow has on a CPU.
void ApproxTopK(HostCall& call) {
  const int64_t axis = call.signature.attr<int64_t>("reduction_dimension");
  if (axis != -1 || !call.signature.attr<bool>("is_max_k")) {
    ops::Fail(absl::StatusCode::kNotFound, "no kernel for the least elements, or for axis ", axis,
              "; expected is_max_k, and a reduction_dimension of -1");
  }
  TopK(call, call.signature.attr<int64_t>("k"));
}

// NaN is above everything.
void NthElement(HostCall& call) {
  const HostTensor rows = Unwrap(Input(call, 0, 1).Clone());
  const int64_t size = rows.type.shape.back();
  const int64_t n = Unwrap(call.IntegerInput(1));
  Require(n >= 0 && n < size, "n is ", n, "; expected 0 to ", size - 1, " for input ",
          rows.type.shape);
  const int64_t place = call.signature.attr<bool>("reverse") ? size - 1 - n : n;
  const HostTensor values =
      Allocate(rows.type.dtype, DimSpan(rows.type.shape).first(rows.type.rank() - 1));
  const int64_t count = values.type.element_count();
  const double cost = 8.0 * size;
  ParallelFor(
      count, GrainFor(cost), ThreadsFor(call, cost * count, count),
      [&](int64_t begin, int64_t end, int) {
        VisitMachineType(rows.type.dtype, [&]<typename T>(T) {
          using A = Arithmetic<T>;
          for (int64_t i = begin; i < end; ++i) {
            T* row = rows.data<T>() + i * size;
            T* nans = std::partition(row, row + size, [](T x) { return !std::isnan(A(x) + 0.0); });
            if (row + place < nans)
              std::nth_element(row, row + place, nans, [](T a, T b) { return A(a) < A(b); });
            values.data<T>()[i] = row[place];
          }
        });
      });
  call.Return(values);
}

// Equal elements share it.
void NthElementGradient(BackwardCall& call) {
  const GradientOps op(call);
  const Ref<Handle> last = op.Int(-1);
  const Ref<Handle> is_chosen =
      op("Equal", {call.inputs[0], op("ExpandDims", {call.outputs[0], last})});
  const Ref<Handle> chosen = op.Cast(is_chosen, call.inputs[0]->dtype());
  const Ref<Handle> share = op("RealDiv", {call.output_gradients[0], op("Sum", {chosen, last})});
  call.input_gradients[0] = op("Mul", {chosen, op("ExpandDims", {share, last})});
}

// For each value, where a binary search of its row of `sorted` finds the first element that is not
// before it. Several searches go in step and without branches, so that their loads overlap. Each
// takes the path of std::partition_point, which shows where a row has NaNs.
template <typename Element, typename T, typename IsBefore>
void Search(const HostCall& call, const Element* sorted, int64_t size, const T* values,
            int64_t values_per_row, const HostTensor& result, IsBefore is_before) {
  constexpr int64_t kAtOnce = 16;
  const int64_t count = result.type.element_count();
  const int steps = std::bit_width<uint64_t>(size);
  const int64_t cost = int64_t{4} * (steps + 1);
  const auto search = [&](const Element* row, int64_t begin, int64_t searches) {
    std::array<int64_t, kAtOnce> firsts{};
    std::array<int64_t, kAtOnce> lengths;
    lengths.fill(size);
    for (int step = 0; step < steps; ++step) {
      for (int64_t i = 0; i < searches; ++i) {
        const int64_t half = lengths[i] >> 1;
        const int64_t is_open = lengths[i] != 0;
        // A search that has ended may be past the row, and looks at the row's start instead.
        const int64_t passes =
            is_open & is_before(row[(firsts[i] + half) & -is_open], values[begin + i]);
        firsts[i] += (half + 1) * passes;
        lengths[i] = (lengths[i] - passes) >> 1;
      }
    }
    for (int64_t i = 0; i < searches; ++i) SetIndex(result, begin + i, firsts[i]);
  };
  const int threads = ThreadsFor(call, 1.0 * cost * count, count);
  ParallelFor(count, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int) {
    for (int64_t row = begin / values_per_row; begin < end; ++row) {
      const int64_t row_end = std::min(end, (row + 1) * values_per_row);
      for (; begin < row_end; begin = std::min(begin + kAtOnce, row_end))
        search(sorted + row * size, begin, std::min(kAtOnce, row_end - begin));
    }
  });
}

void SearchSorted(HostCall& call, bool passes_equal) {
  const HostTensor sorted = Input(call, 0, 2, 2);
  const HostTensor values = Input(call, 1, 2, 2);
  Require(sorted.type.shape[0] == values.type.shape[0], "sorted_inputs ", sorted.type.shape,
          " and values ", values.type.shape, " differ in their number of rows");
  const int64_t size = sorted.type.shape[1];
  RequireCountFits(size, call.signature.output_dtypes[0]);
  const HostTensor result = Allocate(call.signature.output_dtypes[0], values.type.shape);
  VisitMachineType(values.type.dtype, [&]<typename T>(T) {
    using A = Arithmetic<T>;
    const auto search = [&](auto is_before) {
      Search(call, sorted.data<T>(), size, values.data<T>(), values.type.shape[1], result,
             is_before);
    };
    if (passes_equal) return search([](T x, T value) { return !(A(value) < A(x)); });
    search([](T x, T value) { return A(x) < A(value); });
  });
  call.Return(result);
}

void Bucketize(HostCall& call) {
  const HostTensor input = Input(call, 0);
  const auto& boundaries = call.signature.attr<std::vector<float>>("boundaries");
  Require(std::ranges::is_sorted(boundaries), "boundaries are not sorted");
  const HostTensor buckets = Allocate(DType::kI32, input.type.shape);
  VisitMachineType(input.type.dtype, [&]<typename T>(T) {
    // As C++ compares them: an integer with a float as two floats.
    using Common = std::conditional_t<std::is_same_v<T, double>, double, float>;
    if constexpr (sizeof(T) >= 4 && std::is_signed_v<T>) {
      Search(call, boundaries.data(), std::ssize(boundaries), input.data<T>(),
             input.type.element_count(), buckets,
             [](float boundary, T value) { return !(static_cast<Common>(value) < boundary); });
    }
  });
  call.Return(buckets);
}

// False for a target that is out of range, and for a row that is not all finite.
void InTopK(OpContext& op, ops::Value k) {
  using namespace ops;
  const Value predictions = op.input(0);
  const Value targets = Convert(op.input(1), DType::kI64);
  RequireRank("predictions", predictions.shape(), 2, 2);
  RequireShape("targets", targets.shape(), {predictions.size(0)});
  RequireShape("k", k.shape(), {});
  if (predictions.is_empty()) return op.Return(FullLike(targets, 0));
  const Value own = TakeAlongAxis(predictions, ExpandDims(targets, 1), 1);
  const Value better = Sum(Convert(predictions > own, IndexTypeFor(predictions.size(1))), 1);
  op.Return((targets >= 0) & (targets < predictions.size(1)) & Min(IsFinite(predictions), 1) &
            (Convert(better, DType::kI64) < Convert(k, DType::kI64)));
}

}  // namespace

void DefineOrderingOps(OpRegistry& registry) {
  registry.Define("TopK")
      .Count("k", 0)
      .Attr("sorted", true)
      .Type("T", kRealTypes)
      .Input("input: T [...batch, ?]")
      .Output("values: T [...batch, k]")
      .Output("indices: i32 [...batch, k]")
      .HostGradient(CheckedGradient(TopKGradient))
      .RunOnHost(Checked([](HostCall& call) { TopK(call, call.signature.attr<int64_t>("k")); }));
  registry.Define("TopKV2")
      .Attr("sorted", true)
      .Type("T", kRealTypes)
      .Type("Tk", kIndexTypes | DType::kI16, DType::kI32)
      .Type("index_type", kIndexTypes | DType::kI16, DType::kI32)
      .Input("input: T [...batch, ?]")
      .Input("k: Tk")
      .Output("values: T [...batch, k]")
      .Output("indices: index_type [...batch, k]")
      .HostGradient(CheckedGradient(TopKGradient))
      .RunOnHost(Checked([](HostCall& call) { TopK(call, Unwrap(call.IntegerInput(1))); }));
  registry.Define("ApproxTopK")
      .Count("k", 0)
      .Attr("reduction_dimension", int64_t{-1})
      .Attr("recall_target", 0.95F)
      .Attr("is_max_k", true)
      .Attr("reduction_input_size_override", int64_t{-1})
      .Attr("aggregate_to_topk", true)
      .Type("T", kFloatTypes - DType::kF64)
      .Input("input: T [...batch, ?]")
      .Output("values: T [...batch, k]")
      .Output("indices: i32 [...batch, k]")
      .HostGradient(CheckedGradient(TopKGradient))
      .RunOnHost(Checked(ApproxTopK));
  registry.Define("NthElement")
      .Attr("reverse", false)
      .Type("T", kRealTypes)
      .Input("input: T [...batch, ?]")
      .Input("n: i32 []")
      .Output("values: T [...batch]")
      .HostGradient(CheckedGradient(NthElementGradient))
      .RunOnHost(Checked(NthElement));

  const auto in_top_k = [](OpDefBuilder op) {
    return op.Type("T", kIndexTypes, DType::kI32)
        .Input("predictions: f32 [n, ?]")
        .Input("targets: T [n]")
        .Output("precision: bool [n]")
        .NoGradient();
  };
  in_top_k(registry.Define("InTopK").Attr({.name = "k"})).Expand([](OpContext& op) {
    InTopK(op, op.builder().Literal({DType::kI64, {}}, {op.attr<int64_t>("k")}));
  });
  in_top_k(registry.Define("InTopKV2")).Input("k: T").Expand([](OpContext& op) {
    InTopK(op, op.input(2));
  });

  for (const bool is_upper : {false, true}) {
    registry.Define(is_upper ? "UpperBound" : "LowerBound")
        .Type("T")
        .Lacks("T", DTypeSet::All() - kRealTypes)
        .Type("out_type", kIndexTypes, DType::kI32)
        .Input("sorted_inputs: T [n, ?]")
        .Input("values: T [n, m]")
        .Output("output: out_type [n, m]")
        .NoGradient()
        .RunOnHost(Checked([=](HostCall& call) { SearchSorted(call, is_upper); }));
  }
  registry.Define("Bucketize")
      .Type("T", kIndexTypes | DType::kF32 | DType::kF64)
      .Attr({.name = "boundaries", .kind = AttrKind::kFloat, .is_list = true})
      .Input("input: T [...s]")
      .Output("output: i32 [...s]")
      .NoGradient()
      .RunOnHost(Checked(Bucketize));
}

}  // namespace keen
