// Sums, reductions and softmax of sparse tensors. The host only works out which elements meet. The
// arithmetic is that of dense ops on the vectors of values, which are compiled and which a tape
// follows.
#include <cmath>

#include "lib/host_ops/sparse/families.h"
#include "lib/host_ops/sparse/sparse_tensor.h"
#include "lib/ops/families.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/support/elements.h"

namespace keen::host_ops {
namespace {

// A composite call that rejects with Require.
class SparseCall {
 public:
  explicit SparseCall(CompositeCall& call) : call_(call) {}

  const Signature& signature() const { return call_.signature; }
  const Ref<Handle>& input(int position) const { return call_.inputs[position]; }
  const Tensor& Await(int position) const { return *Unwrap(input(position)->Await()); }
  SparseTensor Sparse(int first) const {
    return {Await(first), Await(first + 1), Await(first + 2)};
  }

  Ref<Handle> operator()(absl::string_view op, HandleSpan inputs, AttrList attrs = {}) const {
    return Unwrap(Compute(call_.site, op, inputs, attrs));
  }
  Ref<Handle> Ints(DimSpan values) const { return Hold(IntegerVector(DType::kI64, values)); }
  Ref<Handle> Int(int64_t value) const {
    return Hold(Unwrap(HostTensor::FromValues<int64_t>({DType::kI64, {}}, {value})));
  }
  Ref<Handle> Take(const Ref<Handle>& values, DimSpan positions) const {
    return (*this)("GatherV2", {values, Ints(positions), Int(0)});
  }
  // A vector of `count` zeros, with each value added at its place.
  Ref<Handle> Spread(const Ref<Handle>& values, DimSpan places, int64_t count) const {
    return (*this)("UnsortedSegmentSum", {values, Ints(places), Int(count)});
  }

  void Return(Ref<Handle> result) const { call_.outputs.push_back(std::move(result)); }
  void Return(const Coordinates& indices) const { Return(Hold(indices.matrix())); }

 private:
  Ref<Handle> Hold(HostTensor value) const {
    return HandleFromHost(std::move(value), *call_.site.outer_device);
  }

  CompositeCall& call_;
};

std::function<absl::Status(CompositeCall&)> Composed(std::function<void(const SparseCall&)> body) {
  return [body = std::move(body)](CompositeCall& call) {
    try {
      body(SparseCall(call));
      return absl::OkStatus();
    } catch (const ops::Failure& failure) {
      return failure.status;
    }
  };
}

// The elements of the two tensors that are the call's first inputs, each in row-major order.
struct Union {
  explicit Union(const SparseCall& op) : a(op.Sparse(0)), b(op.Sparse(3)) {
    Require(a.shape() == b.shape() && a.rank() > 0, "the shapes are ", a.shape(), " and ",
            b.shape(), "; expected the same, with at least one axis");
    for (int64_t i = 0, j = 0; i < a.count() || j < b.count(); ++count) {
      const auto order = i == a.count()   ? std::strong_ordering::greater
                         : j == b.count() ? std::strong_ordering::less
                                          : CompareCoordinates(a.indices()[i], b.indices()[j]);
      if (std::is_lteq(order)) a_places[i++] = count;
      if (std::is_gteq(order)) b_places[j++] = count;
      if (std::is_eq(order)) shared.push_back(count);
    }
  }

  Coordinates Indices() const {
    Coordinates indices(count, a.rank());
    for (int64_t i = 0; i < a.count(); ++i) indices.Set(a_places[i], a.indices()[i]);
    for (int64_t i = 0; i < b.count(); ++i) indices.Set(b_places[i], b.indices()[i]);
    return indices;
  }

  // An element that only one tensor has is 0 in the other.
  Ref<Handle> Values(const SparseCall& op, absl::string_view combiner) const {
    return op(combiner,
              {op.Spread(op.input(1), a_places, count), op.Spread(op.input(4), b_places, count)});
  }

  SparseTensor a;
  SparseTensor b;
  Dims a_places = Dims(a.count());
  Dims b_places = Dims(b.count());
  Dims shared;  // the places that both have
  int64_t count = 0;
};

// The threshold drops only elements that both tensors have.
void Add(const SparseCall& op) {
  const Union both(op);
  ops::RequireRank("thresh", op.Await(6).type.shape, 0, 0);
  const auto threshold = Unwrap(op.input(6)->Evaluate()).At<double>(0);
  const Ref<Handle> sums = both.Values(op, "AddV2");
  const HostTensor host_sums = Unwrap(sums->Evaluate());
  const HostTensor parts{ops::StoredType(host_sums.type), host_sums.buffer};
  const auto magnitude = [&](int64_t i) {
    return IsComplex(sums->dtype())
               ? std::hypot(parts.At<double>(2 * i), parts.At<double>(2 * i + 1))
               : std::fabs(parts.At<double>(i));
  };
  Dims kept = Sequence(both.count);
  for (const int64_t place : both.shared) kept[place] = magnitude(place) >= threshold ? place : -1;
  kept.erase(std::ranges::remove(kept, -1).begin(), kept.end());
  op.Return(both.Indices().Take(kept));
  op.Return(std::ssize(kept) == both.count ? sums : op.Take(sums, kept));
  op.Return(op.Ints(both.a.shape()));
}

// An element that is not in the sum gets 0.
void AddGrad(HostCall& call) {
  const HostTensor gradient = Input(call, 0, 1, 1);
  const Coordinates sum(*call.inputs[3]);
  for (const int position : {1, 2}) {
    const Coordinates term(*call.inputs[position]);
    Require(term.rank() == sum.rank() && sum.count() == gradient.type.shape[0], "the gradient ",
            gradient.type, " at indices ", sum.matrix().type, " does not fit indices ",
            term.matrix().type);
    const HostTensor result = Zeros(gradient.type.dtype, {term.count()});
    for (int64_t i = 0, j = 0; i < term.count() && j < sum.count();) {
      const auto order = CompareCoordinates(term[i], sum[j]);
      if (std::is_eq(order)) SetElement(result, i, ElementAt(gradient, j));
      if (std::is_lteq(order)) ++i;
      if (std::is_gteq(order)) ++j;
    }
    call.Return(result);
  }
}

// The runs of elements that agree along some axes, once they are sorted by those.
struct Groups {
  Groups(const Coordinates& indices, DimSpan axes, Dims sorted) : order(std::move(sorted)) {
    for (const int64_t i : order) {
      const auto differs = [&](int64_t axis) {
        return indices[i][axis] != indices[firsts.back()][axis];
      };
      if (firsts.empty() || std::ranges::any_of(axes, differs)) firsts.push_back(i);
      ids.push_back(std::ssize(firsts) - 1);
    }
  }

  Dims order;
  Dims ids;     // the group of each element of `order`
  Dims firsts;  // an element of each group
};

// 1 for each axis that `axes` names, once or more often, and 0 for the others.
Dims ReducedAxes(DimSpan axes, int64_t rank) {
  Dims is_reduced(rank, 0);
  for (const int64_t axis : axes) is_reduced[ops::NormalizeAxis(axis, static_cast<int>(rank))] = 1;
  return is_reduced;
}

// The coordinates and the shape of a reduction's result.
struct Reduction {
  explicit Reduction(const SparseCall& op) : input(op.Sparse(0)) {
    input.RequireRank(1);
    input.RequireInBounds();
    const Dims is_reduced = ReducedAxes(IntegersOf(Unwrap(op.input(3)->Evaluate())), input.rank());
    const bool keeps_dims = op.signature().attr<bool>("keep_dims");
    for (int64_t axis = 0; axis < input.rank(); ++axis) {
      if (is_reduced[axis] == 0) {
        kept_axes.push_back(axis);
        result_axes.push_back(std::ssize(shape));
        shape.push_back(input.shape()[axis]);
      } else if (keeps_dims) {
        shape.push_back(1);
      }
    }
  }

  // Where some elements of the input go.
  Coordinates Indices(DimSpan positions) const {
    Coordinates indices(std::ssize(positions), std::ssize(shape));
    std::fill(indices.row(0), indices.row(indices.count()), 0);
    for (int64_t i = 0; i < indices.count(); ++i) {
      for (size_t k = 0; k < kept_axes.size(); ++k)
        indices.row(i)[result_axes[k]] = input.indices()[positions[i]][kept_axes[k]];
    }
    return indices;
  }

  // The result's elements, each once and in order.
  std::pair<Coordinates, Ref<Handle>> Elements(const SparseCall& op,
                                               absl::string_view segment_op) const {
    const Groups groups(input.indices(), kept_axes, input.indices().OrderBy(kept_axes));
    return {Indices(groups.firsts),
            op(segment_op, {op.Take(op.input(1), groups.order), op.Ints(groups.ids)})};
  }

  // Sums the values that have the same coordinates.
  Ref<Handle> Dense(const SparseCall& op, const Coordinates& indices,
                    const Ref<Handle>& values) const {
    Dims places(indices.count());
    for (int64_t i = 0; i < indices.count(); ++i) places[i] = FlatIndex(indices[i], shape);
    return op("Reshape", {op.Spread(values, places, ops::ProductOfSizes(shape)), op.Ints(shape)});
  }

  SparseTensor input;
  Dims kept_axes;
  Dims result_axes;  // what those become
  Dims shape;
};

void SumToDense(const SparseCall& op) {
  const Reduction sum(op);
  op.Return(sum.Dense(op, sum.Indices(Sequence(sum.input.count())), op.input(1)));
}

void MaxToDense(const SparseCall& op) {
  const Reduction max(op);
  const auto [indices, values] = max.Elements(op, "SegmentMax");
  op.Return(max.Dense(op, indices, values));
}

// The result is in row-major order, whatever the order of the input.
void Softmax(const SparseCall& op) {
  const SparseTensor input = op.Sparse(0);
  input.RequireRank(2);
  const Groups groups(input.indices(), Sequence(input.rank() - 1), input.indices().Order());
  const Ref<Handle> ids = op.Ints(groups.ids);
  const auto over_group = [&](absl::string_view segment_op, const Ref<Handle>& x) {
    return op("GatherV2", {op(segment_op, {x, ids}), ids, op.Int(0)});
  };
  const DType dtype = op.input(1)->dtype();
  const Ref<Handle> x = op("Cast", {op.Take(op.input(1), groups.order)},
                           {{"DstT", IsHalf(dtype) ? DType::kF32 : dtype}});
  const Ref<Handle> powers =
      op("Exp", {op("Sub", {x, op("StopGradient", {over_group("SegmentMax", x)})})});
  op.Return(
      op("Cast", {op("RealDiv", {powers, over_group("SegmentSum", powers)})}, {{"DstT", dtype}}));
}

void DenseReductionShapes(ShapeContext& op) {
  const PartialShape input = op.input(2).AsShape();
  const std::optional<Dims> axes = op.Ints(3);
  const bool keeps_dims = op.attr<bool>("keep_dims");
  if (!input.has_rank || !axes) {
    if (keeps_dims) op.Return(OfRank(RankOf(input)));
    return;
  }
  const Dims is_reduced = ReducedAxes(*axes, std::ssize(input.sizes));
  Dims sizes;
  for (size_t axis = 0; axis < is_reduced.size(); ++axis) {
    if (is_reduced[axis] == 0 || keeps_dims)
      sizes.push_back(is_reduced[axis] == 0 ? input.sizes[axis] : 1);
  }
  op.Return({true, sizes});
}

constexpr DTypeSet kSummedTypes = kNumberTypes | ops::kQuantizedTypes;

OpDefBuilder WithTwoTensors(OpDefBuilder op, DTypeSet dtypes) {
  return op.Type("T", dtypes)
      .Input("a_indices: i64 [n, r]")
      .Input("a_values: T [n]")
      .Input("a_shape: i64 [r]")
      .Input("b_indices: i64 [m, r]")
      .Input("b_values: T [m]")
      .Input("b_shape: i64 [r]");
}

void DefineExtreme(OpRegistry& registry, const char* name, DTypeSet dtypes, const char* combiner) {
  WithTwoTensors(registry.Define(name), dtypes)
      .Lacks("T", dtypes - kRealTypes)
      .Output("output_indices: i64 [?, r]")
      .Output("output_values: T [?]")
      .Compose(Composed([combiner](const SparseCall& op) {
        const Union both(op);
        op.Return(both.Indices());
        op.Return(both.Values(op, combiner));
      }));
}

void DefineReductions(OpRegistry& registry, const std::string& name, DTypeSet dtypes,
                      void (*to_dense)(const SparseCall&), const char* segment_op) {
  const auto define = [&](absl::string_view full_name) {
    return registry.Define(full_name)
        .Attr("keep_dims", false)
        .Type("T", dtypes)
        .Lacks("T", dtypes - kNumberTypes)
        .Input("input_indices: i64 [n, r]")
        .Input("input_values: T [n]")
        .Input("input_shape: i64 [r]")
        .Input("reduction_axes: i32");
  };
  define(name)
      .Output("output: T")
      .Shapes([](ShapeContext& op) { ReturnReduced(op, op.input(2).AsShape(), 3); })
      .Shapes(DenseReductionShapes)
      .Compose(Composed(to_dense));
  define(name + "Sparse")
      .Output("output_indices: i64 [?, ?]")
      .Output("output_values: T [?]")
      .Output("output_shape: i64 [?]")
      .Compose(Composed([segment_op](const SparseCall& op) {
        const Reduction reduction(op);
        const auto [indices, values] = reduction.Elements(op, segment_op);
        op.Return(indices);
        op.Return(values);
        op.Return(op.Ints(reduction.shape));
      }));
}

}  // namespace

void DefineSparseArithmeticOps(OpRegistry& registry) {
  WithTwoTensors(registry.Define("SparseAdd"), kSummedTypes)
      .Lacks("T", ops::kQuantizedTypes)
      .Type("Treal", kRealTypes)
      .Input("thresh: Treal")
      .Output("sum_indices: i64 [?, r]")
      .Output("sum_values: T [?]")
      .Output("sum_shape: i64 [r]")
      .Compose(Composed(Add));
  registry.Define("SparseAddGrad")
      .Type("T", kSummedTypes)
      .Lacks("T", ops::kQuantizedTypes)
      .Input("backprop_val_grad: T [k]")
      .Input("a_indices: i64 [n, r]")
      .Input("b_indices: i64 [m, r]")
      .Input("sum_indices: i64 [k, r]")
      .Output("a_val_grad: T [n]")
      .Output("b_val_grad: T [m]")
      .NoGradient()
      .RunOnHost(Checked(AddGrad));
  DefineExtreme(registry, "SparseSparseMaximum", kRealTypes, "Maximum");
  DefineExtreme(registry, "SparseSparseMinimum", kSummedTypes, "Minimum");
  DefineReductions(registry, "SparseReduceSum", kSummedTypes, SumToDense, "SegmentSum");
  DefineReductions(registry, "SparseReduceMax", kRealTypes, MaxToDense, "SegmentMax");
  registry.Define("SparseSoftmax")
      .Type("T", kFloatTypes - DType::kBF16)
      .Input("sp_indices: i64 [n, r]")
      .Input("sp_values: T [n]")
      .Input("sp_shape: i64 [r]")
      .Output("output: T [n]")
      .Compose(Composed(Softmax));
}

}  // namespace keen::host_ops
