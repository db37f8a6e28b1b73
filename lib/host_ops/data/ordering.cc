// Ops on the order of the elements in each row.
#include <algorithm>
#include <bit>

#include "lib/host_ops/checked_call.h"
#include "lib/host_ops/families.h"
#include "lib/ops/families.h"
#include "lib/support/thread_pool.h"

namespace keen {
namespace {

using namespace host_ops;

// Keys are in the order of their values. The zeros are equal, and NaN is below everything.
template <typename T>
uint64_t OrderKey(T stored) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  if constexpr (std::is_floating_point_v<Arithmetic<T>>) {
    const double value = ConvertScalar<double>(stored) + 0.0;
    const auto bits = std::bit_cast<int64_t>(value);
    return std::isnan(value) ? 0 : bits ^ ((bits >> 63) | kSignBit);
  } else {
    return ConvertScalar<uint64_t>(stored) ^ (std::is_signed_v<T> ? kSignBit : 0);
  }
}

// Finds the best k of a row in linear time. It collects what beats the kth best so far, and drops
// the worse part whenever its buffer is full.
class BestOfRow {
 public:
  BestOfRow(int64_t k, int64_t size) : k_(k), candidates_(std::min(size, 2 * k + kSpareCapacity)) {}

  template <typename T>
  void Find(const T* row, int64_t size) {
    const int64_t capacity = std::ssize(candidates_);
    int64_t count = 0;
    for (; count < capacity; ++count) candidates_[count] = {OrderKey(row[count]), count};
    for (int64_t i = count; i < size;) {
      const uint64_t threshold = KeepBest(count);
      for (count = k_; i < size && count < capacity; ++i) {
        if (const uint64_t key = OrderKey(row[i]); key > threshold) candidates_[count++] = {key, i};
      }
    }
    SortBest(count);
  }

  int64_t index(int64_t place) const { return candidates_[place].index; }

 private:
  static constexpr int64_t kSpareCapacity = 16;

  struct Candidate {
    // The better comes first, and the earlier of two that are equal.
    bool operator<(const Candidate& other) const {
      return key != other.key ? key > other.key : index < other.index;
    }

    uint64_t key;
    int64_t index;
  };

  // Returns the least key that is kept.
  uint64_t KeepBest(int64_t count) {
    const auto first = candidates_.begin();
    std::nth_element(first, first + k_ - 1, first + count);
    return first[k_ - 1].key;
  }

  void SortBest(int64_t count) {
    KeepBest(count);
    std::sort(candidates_.begin(), candidates_.begin() + k_);
  }

  int64_t k_;
  std::vector<Candidate> candidates_;
};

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
  if (values.type.element_count() > 0) {
    const int64_t rows = input.type.element_count() / size;
    const int threads = ThreadsFor(call, 4.0 * input.type.element_count(), rows);
    std::vector finders(threads, BestOfRow(k, size));
    ParallelFor(rows, GrainFor(size), threads, [&](int64_t begin, int64_t end, int thread) {
      BestOfRow& best = finders[thread];
      for (int64_t row = begin; row < end; ++row) {
        VisitMachineType(input.type.dtype, [&]<typename T>(T) {
          const T* elements = input.data<T>() + row * size;
          best.Find(elements, size);
          for (int64_t i = 0; i < k; ++i) values.data<T>()[row * k + i] = elements[best.index(i)];
        });
        for (int64_t i = 0; i < k; ++i) SetIndex(indices, row * k + i, best.index(i));
      }
    });
  }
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

void SearchSorted(HostCall& call, bool passes_equal) {
  const HostTensor sorted = Input(call, 0, 2, 2);
  const HostTensor values = Input(call, 1, 2, 2);
  Require(sorted.type.shape[0] == values.type.shape[0], "sorted_inputs ", sorted.type.shape,
          " and values ", values.type.shape, " differ in their number of rows");
  const int64_t size = sorted.type.shape[1];
  const int64_t count = values.type.element_count();
  RequireCountFits(size, call.signature.output_dtypes[0]);
  const HostTensor result = Allocate(call.signature.output_dtypes[0], values.type.shape);
  const int64_t cost = int64_t{8} * std::bit_width<uint64_t>(size + 1);
  const int threads = ThreadsFor(call, 1.0 * cost * count, count);
  ParallelFor(count, GrainFor(cost), threads, [&](int64_t begin, int64_t end, int) {
    VisitMachineType(values.type.dtype, [&]<typename T>(T) {
      using A = Arithmetic<T>;
      for (int64_t i = begin; i < end; ++i) {
        const T* row = sorted.data<T>() + i / values.type.shape[1] * size;
        const A value = A(values.data<T>()[i]);
        const auto is_before = [&](T x) { return passes_equal ? !(value < A(x)) : A(x) < value; };
        SetIndex(result, i, std::partition_point(row, row + size, is_before) - row);
      }
    });
  });
  call.Return(result);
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
      .Input("input: T")
      .Output("values: T")
      .Output("indices: i32")
      .HostGradient(CheckedGradient(TopKGradient))
      .RunOnHost(Checked([](HostCall& call) { TopK(call, call.signature.attr<int64_t>("k")); }));
  registry.Define("TopKV2")
      .Attr("sorted", true)
      .Type("T", kRealTypes)
      .Type("Tk", kIndexTypes | DType::kI16, DType::kI32)
      .Type("index_type", kIndexTypes | DType::kI16, DType::kI32)
      .Input("input: T")
      .Input("k: Tk")
      .Output("values: T")
      .Output("indices: index_type")
      .HostGradient(CheckedGradient(TopKGradient))
      .RunOnHost(Checked([](HostCall& call) { TopK(call, Unwrap(call.IntegerInput(1))); }));

  const auto in_top_k = [](OpDefBuilder op) {
    return op.Type("T", kIndexTypes, DType::kI32)
        .Input("predictions: f32")
        .Input("targets: T")
        .Output("precision: bool")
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
        .Input("sorted_inputs: T")
        .Input("values: T")
        .Output("output: out_type")
        .NoGradient()
        .RunOnHost(Checked([=](HostCall& call) { SearchSorted(call, is_upper); }));
  }
}

}  // namespace keen
